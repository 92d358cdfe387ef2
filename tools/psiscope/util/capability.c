// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capability.h"

/* The inode number of the first user namespace. */
#define FIRST_USER_NS	0xeffffffd

bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	struct stat ns;

	if (!stat("/proc/self/ns/user", &ns) && ns.st_ino != FIRST_USER_NS)
		return false;
	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}
