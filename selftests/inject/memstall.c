// SPDX-License-Identifier: GPL-2.0
/*
 * Memory stalls of the task that writes the command. It returns to user space still
 * stalled, so a test decides what happens during the stall, and whether it ever ends.
 */
#include <linux/kprobes.h>
#include <linux/psi.h>
#include <linux/static_call.h>

#include "../../module/kernel/symbols.h"
#include "faults.h"

/* The two functions are not exported, and are macros without CONFIG_KPROBES. */
typedef void busy_function(void);

DECLARE_STATIC_CALL(inject_call_busy_begin, busy_function);
DECLARE_STATIC_CALL(inject_call_busy_end, busy_function);
DEFINE_STATIC_CALL_NULL(inject_call_busy_begin, busy_function);
DEFINE_STATIC_CALL_NULL(inject_call_busy_end, busy_function);

/*
 * After kprobe_busy_begin(), kprobes takes this CPU to be inside a handler. It
 * then skips every probe, and adds one to that probe's nmissed.
 */
static int call_with_probes_missed(void (*function)(void))
{
	busy_function *begin = (busy_function *)psiscope_lookup("kprobe_busy_begin");
	busy_function *end = (busy_function *)psiscope_lookup("kprobe_busy_end");

	if (!begin || !end)
		return -EOPNOTSUPP;
	static_call_update(inject_call_busy_begin, begin);
	static_call_update(inject_call_busy_end, end);

	static_call(inject_call_busy_begin)();
	function();
	static_call(inject_call_busy_end)();
	return 0;
}

static int call(void (*function)(void), const struct inject_fault *fault)
{
	if (fault->missed)
		return call_with_probes_missed(function);
	function();
	return 0;
}

/* Each site stores its own number, or the compiler would merge them into one function. */
static int last_site;

#define DEFINE_SITE(number)					\
static void inject_site_##number(void)				\
{								\
	unsigned long nested;					\
								\
	psi_memstall_enter(&nested);				\
	WRITE_ONCE(last_site, number);				\
}

DEFINE_SITE(0)
DEFINE_SITE(1)
DEFINE_SITE(2)
DEFINE_SITE(3)
DEFINE_SITE(4)
DEFINE_SITE(5)
DEFINE_SITE(6)
DEFINE_SITE(7)
DEFINE_SITE(8)
DEFINE_SITE(9)
DEFINE_SITE(10)
DEFINE_SITE(11)
DEFINE_SITE(12)
DEFINE_SITE(13)
DEFINE_SITE(14)
DEFINE_SITE(15)

static void (*const sites[])(void) = {
	inject_site_0, inject_site_1, inject_site_2, inject_site_3,
	inject_site_4, inject_site_5, inject_site_6, inject_site_7,
	inject_site_8, inject_site_9, inject_site_10, inject_site_11,
	inject_site_12, inject_site_13, inject_site_14, inject_site_15,
};

int inject_enter(const struct inject_fault *fault)
{
	if (fault->number < 0 || fault->number >= ARRAY_SIZE(sites))
		return -EINVAL;
	if (current->in_memstall)
		return -EBUSY;
	return call(sites[fault->number], fault);
}

static noinline void inject_site_of_leave(void)
{
	unsigned long nested = 0;

	psi_memstall_leave(&nested);
}

int inject_leave(const struct inject_fault *fault)
{
	if (!current->in_memstall)
		return -EINVAL;
	return call(inject_site_of_leave, fault);
}
