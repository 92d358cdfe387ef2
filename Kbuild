# SPDX-License-Identifier: GPL-2.0

# Here too, so that a parallel build refuses a kernel only once.
include $(dir $(lastword $(MAKEFILE_LIST)))module/compat.mk

obj-m += module/ kunit/
