/* SPDX-License-Identifier: GPL-2.0 */
/* Return probes, even on a function whose first instruction is a static branch. */
#ifndef PSISCOPE_RETURNS_H
#define PSISCOPE_RETURNS_H

#include <linux/kprobes.h>

/**
 * struct psiscope_return - fill in @probe as for register_kretprobe(), and zero the rest
 * @probe: the return probe, with the function in kp.addr
 * @entry: if it has an address, the probe that enters @probe
 */
struct psiscope_return {
	struct kretprobe probe;
	struct kprobe entry;
};

#define PSISCOPE_MAX_RETURNS	8

/* All or none. Returns 0 or a negative errno. */
int psiscope_returns_register(struct psiscope_return *returns, int count);
void psiscope_returns_unregister(struct psiscope_return *returns, int count);

/* The calls that were not reported. */
unsigned long psiscope_return_missed(const struct psiscope_return *ret);

#endif
