# SPDX-License-Identifier: GPL-2.0
# Included by ../Makefile.

PACKAGES += libelf
