// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "account.h"
#include "util/units.h"
#include "util/util.h"

void scene_free(struct scene *scene)
{
	free(scene->snap);
	free(scene->suspects);
	window_free(&scene->window);
	evidence_free(&scene->evidence);
	cgroup_table_free(&scene->table);
}

static int by_share(const void *left, const void *right)
{
	const struct contribution *a = left, *b = right;

	if (a->share != b->share)
		return a->share > b->share ? -1 : 1;
	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->id < b->id ? -1 : 1;
}

static void account_cpus(struct account *account, const struct window *window)
{
	long double sum = 0;
	u64 weights = 0;

	for (u32 i = 0; i < window->nr_cpus; i++) {
		sum += (long double)window->cpus[i].time[account->state] * window->cpus[i].weight;
		weights += window->cpus[i].weight;
	}

	account->cpus = xzalloc(window->nr_cpus * sizeof(*account->cpus));
	for_each_of(cpu, window->cpus, window->nr_cpus) {
		u64 stall = cpu->time[account->state];

		if (cpu->weight)
			account->cpus[account->nr_cpus++] = (struct contribution){
				cpu->id, stall, ratio(stall, window->elapsed),
				ratio(cpu->weight, weights),
				stall ? (u32)((long double)stall * cpu->weight * WHOLE / sum) : 0,
			};
	}
	qsort(account->cpus, account->nr_cpus, sizeof(*account->cpus), by_share);
}

/* How much of the pressure a task can answer for: by its CPU, and how often it was seen. */
static u64 blame(const struct account *account, const struct suspect *suspect)
{
	u64 seen = suspect->seen[account->state];

	if (!account->level)
		return seen;
	for (size_t i = 0; seen && i < account->nr_cpus; i++) {
		if (account->cpus[i].id == suspect->task.cpu)
			return seen * account->cpus[i].share;
	}
	return 0;
}

static void account_tasks(struct account *account, const struct scene *scene)
{
	u64 blames[CULPRITS + 1] = {};

	for (size_t i = 0; i < scene->nr_suspects; i++) {
		const struct suspect *suspect = &scene->suspects[i];
		u64 own = blame(account, suspect);
		size_t place = account->nr_tasks;

		if (!own || !cgroup_table_within(&scene->table, suspect->task.cgroup, scene->cgroup))
			continue;
		for (; place && blames[place - 1] < own; place--) {
			blames[place] = blames[place - 1];
			if (place < CULPRITS)
				account->tasks[place] = account->tasks[place - 1];
		}
		blames[place] = own;
		if (place < CULPRITS)
			account->tasks[place] = suspect;
		account->nr_tasks += account->nr_tasks < CULPRITS;
	}

	/* Leave out those that were only passing through. */
	while (account->nr_tasks && blames[account->nr_tasks - 1] * 4 < blames[0])
		account->nr_tasks--;
}

void account_for(struct account *account, const struct scene *scene, enum psiscope_state state)
{
	u32 avg[PSISCOPE_NR_STALLS][PSISCOPE_NR_WINDOWS];

	*account = (struct account){ .state = state };
	account->level = window_level(&scene->window, state);
	current_averages(avg, scene->snap);
	memcpy(account->avg, avg[state], sizeof(account->avg));

	account_cpus(account, &scene->window);
	account_tasks(account, scene);
	account->nr_cgroups = cgroup_table_worst(&scene->table, scene->cgroup, BIT(state),
						 account->cgroups, CULPRITS);
}
