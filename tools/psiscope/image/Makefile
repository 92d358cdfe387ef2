# SPDX-License-Identifier: GPL-2.0
# Included by ../Makefile.

PACKAGES += libelf

$(O)/psiscope-later: $(O)/obj/image/bench/later.o $(filter-out %/main.o,$(objects))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ \
		$(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LDLIBS)
