// SPDX-License-Identifier: GPL-2.0
/*
 * A return probe must be on a function's first instruction, and no probe may be on
 * a static branch. Without CONFIG_FUNCTION_TRACER, psi_memstall_enter() begins with
 * the one for psi_disabled. But where that jumps to, the stack and the registers
 * are still those of the call. So a plain probe there can enter a return probe,
 * which is registered on a function that never runs.
 */
#include "../kernel/symbols.h"
#include "returns.h"

#if PSISCOPE_CAN_PROBE

static noinline void never_called(void)
{
	/* Room for a probe. */
	asm volatile("nop");
}

static int enter(struct kprobe *entry, struct pt_regs *regs)
{
	struct kprobe *start = &container_of(entry, struct psiscope_return, entry)->probe.kp;

	return start->pre_handler(start, regs);
}

static int register_one(struct psiscope_return *ret)
{
	unsigned long body, function = (unsigned long)ret->probe.kp.addr;
	struct kretprobe unused = ret->probe;
	int err = register_kretprobe(&ret->probe);

	body = err == -EINVAL ? psiscope_first_jump(function) : 0;
	if (!body)
		return err;

	ret->probe = unused;
	ret->probe.kp.addr = (kprobe_opcode_t *)never_called;
	err = register_kretprobe(&ret->probe);
	if (err)
		return err;
	ret->entry = (struct kprobe) { .addr = (kprobe_opcode_t *)body, .pre_handler = enter };
	err = register_kprobe(&ret->entry);
	if (err)
		unregister_kretprobe(&ret->probe);
	return err;
}

int psiscope_returns_register(struct psiscope_return *returns, int count)
{
	int i, err;

	for (i = 0; i < count; i++) {
		err = register_one(&returns[i]);
		if (err) {
			psiscope_returns_unregister(returns, i);
			return err;
		}
	}
	return 0;
}

/* Together, since each call waits for a grace period. */
void psiscope_returns_unregister(struct psiscope_return *returns, int count)
{
	struct kretprobe *probes[PSISCOPE_MAX_RETURNS];
	struct kprobe *entries[PSISCOPE_MAX_RETURNS];
	int i, nr_entries = 0;

	for (i = 0; i < count; i++) {
		probes[i] = &returns[i].probe;
		if (returns[i].entry.addr)
			entries[nr_entries++] = &returns[i].entry;
	}
	unregister_kprobes(entries, nr_entries);
	unregister_kretprobes(probes, count);
}

unsigned long psiscope_return_missed(const struct psiscope_return *ret)
{
	return READ_ONCE(ret->probe.nmissed) + READ_ONCE(ret->probe.kp.nmissed) +
	       READ_ONCE(ret->entry.nmissed);
}

#endif
