/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What went on at one path over any run of frames. Ids and tasks hold for one boot and
 * one life of a cgroup, so of several such pieces only the worst keeps its evidence.
 */
#ifndef PSISCOPE_HISTORY_H
#define PSISCOPE_HISTORY_H

#include "digest.h"

/**
 * struct history - start it zeroed
 * @elapsed: the time that is known, ns
 * @now: the end of the latest frame
 * @piece: the latest piece
 * @worst: of those before it, the one with the most stall
 */
struct history {
	u64 elapsed;
	u64 now;
	struct digest piece;
	struct digest worst;
};

/* The first frame only marks the beginning. @top is the cgroup's track in @frame. */
void history_add(struct history *history, const struct frame *frame, const struct track *top);

/* As digest_to_scene(), for the worst piece. With none, the scene's window is a gap. */
void history_to_scene(struct history *history, struct scene *scene);

void history_free(struct history *history);

#endif
