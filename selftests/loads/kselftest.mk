# SPDX-License-Identifier: GPL-2.0
# psiscope-load, as a part of the collection.

TEST_GEN_FILES += psiscope-load

$(OUTPUT)/psiscope-load: $(wildcard loads/*.[ch])
	$(MAKE) -C loads O=$(abspath $(OUTPUT)) CC="$(CC)"
