// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded, this makes ptrace() answer as on a host with AMX: the XSAVE area is
 * larger, a short read of it is served, and a short write is refused.
 */
#include <elf.h>
#include <errno.h>
#include <linux/ptrace.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define AMX_AREA	11008

long ptrace(int request, pid_t pid, void *address, void *data)
{
	struct iovec *area = data;
	size_t size;
	long word;

	/* The C library returns the word that the system call stores. */
	if (request >= PTRACE_PEEKTEXT && request <= PTRACE_PEEKUSR)
		return syscall(SYS_ptrace, request, pid, address, &word) ?: word;
	if ((request != PTRACE_GETREGSET && request != PTRACE_SETREGSET) ||
	    (long)address != NT_X86_XSTATE)
		return syscall(SYS_ptrace, request, pid, address, data);

	size = area->iov_len < AMX_AREA ? area->iov_len : AMX_AREA;
	if (request == PTRACE_GETREGSET) {
		memset(area->iov_base, 0, size);
	} else if (size < AMX_AREA) {
		errno = EFAULT;
		return -1;
	}
	if (syscall(SYS_ptrace, request, pid, address, area))
		return -1;
	area->iov_len = size;
	return 0;
}
