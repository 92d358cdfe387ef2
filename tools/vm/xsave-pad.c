// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into UML, this pads the XSAVE area that it gives to ptrace() to the
 * host's size, AREA; see "uml-preload". The padding stands for state that is not in
 * use: the tiles of AMX, which UML never asks the host for.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <linux/ptrace.h>
#include <string.h>
#include <sys/types.h>
#include <sys/uio.h>

static long (*next_ptrace)(int request, pid_t pid, void *address, void *data);

/* Not at first use, where the stack is a kernel's. */
static void __attribute__((constructor)) find_next(void)
{
	next_ptrace = dlsym(RTLD_NEXT, "ptrace");
}

long ptrace(int request, pid_t pid, void *address, void *data)
{
	/* Such a UML has one CPU, and is not preempted here. */
	static char buffer[AREA];
	struct iovec whole = { buffer, AREA }, *part = data;

	if (request == PTRACE_SETREGSET && (long)address == NT_X86_XSTATE && part->iov_len < AREA) {
		memcpy(buffer, part->iov_base, part->iov_len);
		data = &whole;
	}
	return next_ptrace(request, pid, address, data);
}
