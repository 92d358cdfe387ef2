// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/units.h"
#include "util/util.h"
#include "window.h"

void window_add(struct window *window, const struct interval *interval)
{
	const struct psiscope_snapshot *snap = interval->snap;
	bool measured = window->exact && !window->gap;

	if (measured && (interval->gap || !interval->exact || snap->nr_cpus != window->nr_cpus))
		return;
	if (!measured) {
		window_free(window);
		window->gap = interval->gap;
		window->exact = interval->exact;
		window->nr_cpus = snap->nr_cpus;
		window->cpus = xzalloc(snap->nr_cpus * sizeof(*window->cpus));
	}

	window->elapsed += interval->elapsed;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		window->growth[s] += interval->growth[s];
	for (u32 i = 0; i < snap->nr_cpus; i++) {
		window->cpus[i].id = snap->cpu[i].id;
		window->cpus[i].weight += interval_weight(interval, i);
		for (int s = 0; s < PSISCOPE_NR_STATES; s++)
			window->cpus[i].time[s] += interval_stall(interval, i, s);
	}
}

void window_copy(struct window *to, const struct window *from)
{
	window_free(to);
	*to = *from;
	to->cpus = xzalloc(from->nr_cpus * sizeof(*to->cpus));
	for (u32 i = 0; i < from->nr_cpus; i++)
		to->cpus[i] = from->cpus[i];
}

void window_free(struct window *window)
{
	free(window->cpus);
	*window = (struct window){};
}

u32 window_level(const struct window *window, enum psiscope_state state)
{
	return ratio(window->growth[state], window->elapsed);
}

const struct window_cpu *window_worst_cpu(const struct window *window, enum psiscope_state state)
{
	const struct window_cpu *worst = NULL;

	for (u32 i = 0; i < window->nr_cpus; i++) {
		if (!worst || window->cpus[i].time[state] > worst->time[state])
			worst = &window->cpus[i];
	}
	return worst;
}
