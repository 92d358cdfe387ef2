/* SPDX-License-Identifier: GPL-2.0 */
/* A stall's site is a return address on its task's stack. The reader finds the name. */
#ifndef PSISCOPE_BPF_SITES_H
#define PSISCOPE_BPF_SITES_H

#include "task.h"

/* The program's frame, the trampoline's, PSI's, and then the scheduler's or one more of PSI's. */
#define SLEEP_FRAMES	16
#define MEMSTALL_FRAMES	8

/* The loader sets these, if it may see the kernel's addresses. Otherwise no stack is walked. */
struct text_range scheduler_text, memstall_enter_text, memstall_leave_text;

/* The first of @frames that follows some within @callee and is not within it; or 0. */
static __always_inline u64 caller_of(const struct text_range *callee, const u64 *frames, int nr)
{
	bool met = false;

	for (int i = 0; i < nr; i++) {
		if (frames[i] - callee->from < callee->until - callee->from)
			met = true;
		else if (met)
			return frames[i];
	}
	return 0;
}

/* Who called @callee, which is psi_memstall_enter() or psi_memstall_leave(). */
static __noinline u64 site_of_memstall(void *ctx, const struct text_range *callee)
{
	u64 frames[MEMSTALL_FRAMES] = {};

	if (!callee->from || bpf_get_stack(ctx, frames, sizeof(frames), 0) < 0)
		return 0;
	return caller_of(callee, frames, MEMSTALL_FRAMES);
}

/* Who called the scheduler, in the current task. */
static __noinline u64 site_of_sleep(void *ctx)
{
	u64 frames[SLEEP_FRAMES] = {};

	if (!scheduler_text.from || bpf_get_stack(ctx, frames, sizeof(frames), 0) < 0)
		return 0;
	return caller_of(&scheduler_text, frames, SLEEP_FRAMES);
}

/* The same in a task that is asleep. */
static __always_inline u64 site_of_sleeper(struct task_struct *task)
{
	u64 frames[SLEEP_FRAMES] = {};

	if (!scheduler_text.from || bpf_get_task_stack(task, frames, sizeof(frames), 0) < 0)
		return 0;
	return caller_of(&scheduler_text, frames, SLEEP_FRAMES);
}

#endif
