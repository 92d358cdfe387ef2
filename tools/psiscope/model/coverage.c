// SPDX-License-Identifier: GPL-2.0
#include "coverage.h"
#include "util/util.h"

static void add_gap(struct coverage *c, size_t place, const struct gap *gap)
{
	if (c->nr_gaps < GAPS_KEPT)
		*INSERT(c->gaps, c->nr_gaps, place) = *gap;
	else
		c->unlisted++;
}

static void add_hole(struct coverage *c, const struct frame *frame, const struct track *top)
{
	struct gap gap = {
		.from = frame_start(frame),
		.duration = frame->elapsed,
		.why = "the recorder took no sample",
		.states = top->states,
	};

	memcpy(gap.stall, top->growth, sizeof(gap.stall));
	add_gap(c, c->nr_gaps, &gap);
}

void coverage_add(struct coverage *c, const struct frame *frame, const struct track *top)
{
	struct gap gap = { .from = c->last, .why = "there was no such cgroup" };

	if (c->first.now && frame_start(frame).now > c->last.now) {
		gap.duration = frame_start(frame).now - c->last.now;
		gap.is_absence = !frame->gap;
		if (frame->gap)
			gap.why = frame->gap;
		add_gap(c, c->nr_gaps, &gap);
	}
	if (!c->first.now)
		c->first = frame_start(frame);
	if (frame->hole)
		add_hole(c, frame, top);
	else
		c->sampled += frame->elapsed;
	c->last = frame_end(frame);
}

/* Damage between the first frame and the last is among the gaps already. */
void coverage_add_damage(struct coverage *c, const struct damage *damage)
{
	const struct gap gap = {
		.from = damage->from,
		.duration = less(damage->to.now, damage->from.now),
		.why = "the recording is damaged there",
	};
	size_t place = c->nr_gaps;

	c->damaged = true;
	if (damage->to.now > c->first.now && damage->from.now < c->last.now)
		return;
	while (place && c->gaps[place - 1].from.now > gap.from.now)
		place--;
	add_gap(c, place, &gap);
}
