// SPDX-License-Identifier: GPL-2.0
/* Print the size of the XSAVE area that ptrace() exchanges, or 0 if it has none. */
#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	static char buffer[1 << 16];
	struct iovec area = { buffer, sizeof(buffer) };
	pid_t child = fork();

	if (child < 0) {
		perror("xsave-size: fork");
		return 1;
	}
	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		raise(SIGSTOP);
		_exit(0);
	}
	waitpid(child, NULL, WUNTRACED);
	if (ptrace(PTRACE_GETREGSET, child, (void *)NT_X86_XSTATE, &area))
		area.iov_len = 0;
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	printf("%zu\n", area.iov_len);
	return 0;
}
