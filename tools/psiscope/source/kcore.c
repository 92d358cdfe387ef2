// SPDX-License-Identifier: GPL-2.0
#include "kcore.h"
#include "open.h"

struct source *kcore_source_open(const char *vmlinux)
{
	static const char *const path = "/proc/kcore";

	return source_open(&path, 1, vmlinux);
}
