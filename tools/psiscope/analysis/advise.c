// SPDX-License-Identifier: GPL-2.0
/*
 * How a setting is changed so that it stays. systemd writes the files of its units anew at each
 * reload, so those are set through it. A container runtime overwrites its cgroups too, and there
 * is no one command for all of them, so their advice is in words alone.
 */
#include "model/names.h"
#include "causes.h"

struct proposal propose(const struct analysis *a, const struct draft *draft, enum fact_kind kind,
			const struct value *values, size_t nr)
{
	struct advices *all = &draft->reason->advice;
	struct proposal proposal = { .a = a, .advice = APPEND(all->list, all->nr) };

	facts_add(&proposal.advice->what, kind, values, nr);
	return proposal;
}

struct proposal propose_to_raise(const struct analysis *a, const struct draft *draft)
{
	const struct limit *limit = &draft->reason->limit;

	return PROPOSE(a, draft, ADVICE_RAISE_LIMIT, TEXT(limit->file), CGROUP(limit->cgroup));
}

static void give_up(struct proposal *proposal)
{
	advice_drop_changes(proposal->advice);
	proposal->failed = true;
}

static enum controller controller_of(enum knob knob)
{
	if (knob <= KNOB_CPU_WEIGHT)
		return CONTROLLER_CPU;
	if (knob == KNOB_CPUS)
		return CONTROLLER_CPUSET;
	if (knob == KNOB_PIDS_MAX)
		return CONTROLLER_PIDS;
	if (knob <= KNOB_SWAP_HIGH)
		return CONTROLLER_MEMORY;
	return CONTROLLER_IO;
}

static bool has_controller(const struct series *series, enum controller controller)
{
	return series->tuning.value[CONTROLLERS] & BIT(controller);
}

static void add_write(struct proposal *proposal, const struct cgroup *cgroup, struct change change)
{
	const struct host *host = &proposal->a->summary->host;
	const char *below = cgroup->path + strnlen(cgroup->path, strlen(host->mounted));
	struct string dir;

	if (!*host->mount || !begins(cgroup->path, host->mounted) || (*below && *below != '/') ||
	    begins(below, "/../") || !strcmp(below, "/..")) {
		give_up(proposal);
		return;
	}
	string_open(&dir);
	fputs(host->mount, dir.file);
	if (strcmp(below, "/") != 0)
		fputs(below, dir.file);
	change.way = BY_WRITE;
	change.target = string_close(&dir);
	advice_add_change(proposal->advice, change);
	free(dir.text);
}

static bool is_slice(const struct analysis *a, const struct cgroup *cgroup)
{
	struct names names;

	names_of(&names, cgroup);
	return a->summary->host.has_systemd && !*names.rest && strstr(names.unit, ".slice");
}

/* A cgroup has a controller's files only if every cgroup above it hands that controller down. */
static void enable_controller(struct proposal *proposal, const struct series *series,
			      enum controller controller)
{
	struct change change = { .knob = KNOB_CONTROLLER, .text = controller_names[controller] };
	struct lineage lineage = lineage_of(series);
	size_t first = lineage.nr - 1;

	while (first && !has_controller(lineage.list[first], controller))
		first--;
	for (size_t i = first; i < lineage.nr - 1 && !proposal->failed; i++) {
		if (is_slice(proposal->a, lineage.list[i]->cgroup))
			give_up(proposal);
		else
			add_write(proposal, lineage.list[i]->cgroup, change);
	}
	free((void *)lineage.list);
}

static bool is_runtimes(const struct series *series, const struct names *names)
{
	/* The top of a cgroup namespace is some container's. */
	return names->of_runtime || (!series->cgroup->system && !strcmp(series->cgroup->path, "/"));
}

/* A user's service manager is given the controllers of CPU time and memory, and seldom more. */
static bool is_beyond_user(const struct series *series, const struct names *names,
			   enum controller controller)
{
	return names->of_user && controller != CONTROLLER_CPU && controller != CONTROLLER_MEMORY &&
	       !has_controller(series, controller);
}

bool is_container(const struct series *series)
{
	struct names names;

	names_of(&names, series->cgroup);
	return is_runtimes(series, &names);
}

bool can_be_set(const struct series *series, enum controller controller)
{
	struct names names;

	names_of(&names, series->cgroup);
	return !series->cgroup->system && !is_runtimes(series, &names) &&
	       !is_beyond_user(series, &names, controller);
}

/*
 * systemd has no property for memory.swap.high, and moves a limit on a layer down to the disk
 * below. It leaves alone what is written for those two.
 */
static bool has_property(const struct analysis *a, const struct change *change)
{
	if (change->knob >= KNOB_IO_MAX && change->knob < KNOB_IO_WEIGHT)
		return !*tuning_of_disk(a, change->text)->lower;
	return change->knob != KNOB_SWAP_HIGH;
}

static void add_property(struct proposal *proposal, const struct names *names, struct change change)
{
	change.way = BY_UNIT;
	if (names->of_user)
		change.way = BY_USERS_UNIT;
	change.target = names->unit;
	change.uid = names->uid;
	advice_add_change(proposal->advice, change);
}

static void set(struct proposal *proposal, const struct series *series, struct change change,
		bool is_new)
{
	const struct host *host = &proposal->a->summary->host;
	enum controller controller = controller_of(change.knob);
	struct names names;
	bool is_unit;

	if (proposal->failed)
		return;
	names_of(&names, series->cgroup);
	if (is_runtimes(series, &names))
		ADD_PLAIN_FACT(&proposal->advice->what, ADVICE_THROUGH_RUNTIME);
	if (!can_be_set(series, controller) ||
	    (is_new && host->hidden & BIT(controller) && !has_controller(series, controller))) {
		give_up(proposal);
		return;
	}

	is_unit = host->has_systemd && *names.unit && !*names.rest;
	if (is_unit && has_property(proposal->a, &change)) {
		add_property(proposal, &names, change);
		return;
	}
	if (is_unit && is_new)
		add_property(proposal, &names,
			     (struct change){ .knob = KNOB_IO_ACCOUNTING, .text = "yes" });
	else if (is_new)
		enable_controller(proposal, series, controller);
	if (!proposal->failed)
		add_write(proposal, series->cgroup, change);
}

void propose_change(struct proposal *proposal, const struct series *series, struct change change)
{
	set(proposal, series, change, false);
}

void propose_setting(struct proposal *proposal, const struct series *series, struct change change)
{
	set(proposal, series, change, true);
}

void propose_for_machine(struct proposal *proposal, struct change change)
{
	if (change.knob == KNOB_IO_COST) {
		add_write(proposal, proposal->a->root->cgroup, change);
		return;
	}
	change.way = BY_SYSCTL;
	advice_add_change(proposal->advice, change);
}

static u64 weight_of(const struct series *series, enum tunable weight)
{
	if (!series || !series->tuning.value[weight])
		return USUAL_WEIGHT;
	return series->tuning.value[weight];
}

/* The victim's side is to have ten times the weight of each rival. No weight is above 10,000. */
void advise_weights(const struct analysis *a, struct draft *draft, const struct rivals *rivals,
		    enum knob knob)
{
	const struct rival *first = rivals->list;
	enum tunable tunable = CPU_WEIGHT;
	const char *file = "cpu.weight";
	struct proposal proposal;
	u64 weight;

	if (knob == KNOB_IO_WEIGHT) {
		tunable = IO_WEIGHT;
		file = "io.weight";
	}
	weight = weight_of(first->victims_side, tunable);
	if (first->victims_side &&
	    (!first->side || !can_be_set(first->side, controller_of(knob)) ||
	     rivals->are_many || weight < USUAL_WEIGHT)) {
		weight = MIN(10 * MAX(weight_of(first->side, tunable), weight), 10000);
		proposal = PROPOSE(a, draft, ADVICE_RAISE_WEIGHT, TEXT(file),
				   CGROUP(first->victims_side->cgroup));
		propose_setting(&proposal, first->victims_side,
				(struct change){ .knob = knob, .value = weight });
		if (!first->side || !can_be_set(first->side, controller_of(knob)) ||
		    weight >= 10 * weight_of(first->side, tunable))
			return;
		propose_setting(&proposal, first->side,
				(struct change){ .knob = knob, .value = weight / 10 });
		return;
	}
	if (!first->side)
		return;

	proposal = PROPOSE(a, draft, ADVICE_LOWER_WEIGHT, TEXT(file), CGROUP(first->side->cgroup));
	for_each_of(rival, rivals->list, rivals->nr) {
		weight = MAX(weight_of(rival->victims_side, tunable) / 10, 1);
		if (rival->side && weight < weight_of(rival->side, tunable))
			propose_setting(&proposal, rival->side,
					(struct change){ .knob = knob, .value = weight });
	}
}
