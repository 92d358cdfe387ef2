// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "kcore.h"
#include "open.h"
#include "util/util.h"

struct source *kcore_source_open(const char *vmlinux)
{
	static const char *const path = "/proc/kcore";

	if (access(path, R_OK) && errno == EACCES) {
		set_failure("only root can read %s", path);
		return NULL;
	}
	return source_open(&path, 1, vmlinux);
}
