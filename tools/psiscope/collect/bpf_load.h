/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs of bpf/, in the running kernel. All that return an int give 0, or the result
 * of fail().
 */
#ifndef PSISCOPE_BPF_LOAD_H
#define PSISCOPE_BPF_LOAD_H

#include "bpf/maps.h"
#include "host/functions.h"
#include "programs.skel.h"

/* The process that has attached the programs. It writes the result of that to @pipe. */
struct keeper {
	pid_t pid;
	int pipe;
};

/* Start it zeroed. @functions name the sites. */
struct hooks {
	struct programs *programs;
	struct keeper keeper;
	struct functions functions;
};

/* bpf_load.c: load and attach those that suit the kernel. End them after a failure too. */
int hooks_start(struct hooks *hooks);
void hooks_end(struct hooks *hooks);

static inline bool hooks_see_io(const struct hooks *hooks)
{
	return bpf_program__autoload(hooks->programs->progs.on_dirty);
}

/* bpf_keeper.c. After the start, await the attaching; and then check that it still holds. */
int keeper_start(struct keeper *keeper, const struct programs *programs);
int keeper_await(const struct keeper *keeper);
int keeper_check(const struct keeper *keeper);
void keeper_end(const struct keeper *keeper);

#endif
