// SPDX-License-Identifier: GPL-2.0
/*
 * Write anything to a pressure file. The first byte of an input chooses the file and
 * the user. The build of the tree is in $HOSTED_BUILD.
 */
#include <err.h>
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../kernel/files.h"

#define SPACE	"[[:space:]\xa0]"

static const struct cred nobody = { .user_ns = &init_user_ns };
static regex_t documented, tolerated;
static struct group *group;
static struct task *task;

struct request {
	enum resource resource;
	bool privileged;
	const char *text;
};

void kernel_fault(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vwarnx(format, args);
	va_end(args);
	abort();
}

void unsupplied(const char *symbol)
{
	errx(2, "cannot judge: PSI calls %s, which is not supplied", symbol);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	regcomp(&documented, "^(some|full) ([0-9]{1,9}) ([0-9]{1,9})\n?$", REG_EXTENDED);
	regcomp(&tolerated, "^" SPACE "*(some|full)" SPACE "*[0-9]+" SPACE "+[0-9]", REG_EXTENDED);
	kernel_boot(load_build(getenv("HOSTED_BUILD")), &(struct machine){ .cpus = 1 });
	group = cgroup_mkdir(&root_group, "a");
	task = task_create(group, 0, "task");
	return 0;
}

/* 0 or -EINVAL where the manual says which, and 1 where it leaves that open. */
static int wanted_result(const struct request *request, size_t size)
{
	const char *text = request->text;
	unsigned int threshold, window;
	size_t length = strlen(text);

	if (regexec(&tolerated, text, 0, NULL, 0))
		return -EINVAL;
	/* Without a newline or NUL, stock kernels drop the last digit. */
	if (regexec(&documented, text, 0, NULL, 0) || size != length + (text[length - 1] != '\n') ||
	    sscanf(text + 4, "%u %u", &threshold, &window) != 2)
		return 1;
	if (!threshold || threshold > window || window > 10000000 ||
	    (request->resource == RES_IRQ && *text == 's'))
		return -EINVAL;
	if (!request->privileged && tree->unprivileged && window % 2000000)
		return -EINVAL;
	return window < 500000;
}

/* Make the trigger's arithmetic run, whatever its numbers are. */
static void stall_briefly(void)
{
	sched_wake(task, 0);
	sched_switch(0, task);
	sched_memstall(task, true);
	sched_block(task, (struct sleep){ .iowait = true });
	sched_switch(0, NULL);
	advance(4 * jiffy, false);
	sched_wake(task, 0);
	advance(4 * jiffy, false);
	sched_switch(0, task);
	sched_memstall(task, false);
	sched_block(task, (struct sleep){ });
	sched_switch(0, NULL);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int allocations = live_allocations(), wanted;
	struct request request;
	struct handle *handle;
	ssize_t result;

	if (!size--)
		return 0;
	request = (struct request){ *data & 3, *data & 4, strndup((const char *)data + 1, size) };
	wanted = wanted_result(&request, size);
	handle = file_open(*data & 8 ? group : NULL, request.resource,
			   request.privileged ? &all_capabilities : &nobody);
	result = file_write(handle, (const char *)data + 1, size);
	if (result != (wanted < 0 ? wanted : (ssize_t)size) && (wanted != 1 || result != -EINVAL))
		kernel_fault("%zu bytes of \"%s\" give %zd", size, request.text, result);
	if (result > 0)
		stall_briefly();
	file_close(handle);
	settle();
	if (live_allocations() != allocations || psi_thread(0))
		kernel_fault("\"%s\" leaves memory or a thread behind", request.text);
	free((void *)request.text);
	return 0;
}
