// SPDX-License-Identifier: GPL-2.0
#include "history.h"

static void end_piece(struct history *history)
{
	if (history->piece.elapsed &&
	    digest_stall(&history->piece) >= digest_stall(&history->worst)) {
		digest_free(&history->worst);
		history->worst = history->piece;
		history->piece = (struct digest){};
	}
	digest_free(&history->piece);
}

void history_add(struct history *history, const struct frame *frame, const struct track *top)
{
	u64 before = history->now ?: (track_is_new(frame, top) ? top->since : 0);

	history->now = frame->now;
	if (!before)
		return;
	if (frame->new_boot || top->group.id != history->piece.cgroup)
		end_piece(history);
	history->piece.waits = ALL_WAITS;
	digest_add(&history->piece, frame, top);
	history->elapsed += top->states ? frame->elapsed : 0;
}

void history_to_scene(struct history *history, struct scene *scene)
{
	end_piece(history);
	if (history->worst.elapsed)
		digest_to_scene(&history->worst, scene);
	else
		scene->window.gap = "it takes two samples in a row to tell a pressure";
}

void history_free(struct history *history)
{
	digest_free(&history->piece);
	digest_free(&history->worst);
}
