// SPDX-License-Identifier: GPL-2.0
/* An event's advice is made by the rules for a stall's, from a summary of its limit's lineage. */
#include "causes.h"
#include "timeline_parts.h"

/* A limit on tasks is raised so many times. */
#define MORE_TASKS	4

/* What those rules work on. @draft.reason is @reason. */
struct advising {
	struct summary summary;
	struct analysis a;
	struct reason reason;
	struct draft draft;
};

static void begin_advising(struct advising *c, const struct entry *entry, const struct frame *frame,
			 const struct track *near)
{
	struct cgroup *cgroup = entry->cgroup;

	*c = (struct advising){ .summary.host = frame->setting.host, .reason.limit = entry->limit };
	if (entry->limit.cgroup)
		cgroup = entry->limit.cgroup;
	for (; near; near = near->parent) {
		struct series *series = summary_series(&c->summary, near->cgroup);

		if (near->usage.known)
			usage_add(&series->usage, &near->usage, frame->elapsed);
		tuning_copy(&series->tuning, &near->tuning);
	}
	c->summary.top = summary_series(&c->summary, cgroup);
	summary_close(&c->summary);
	analysis_open(&c->a, &c->summary);
	c->draft = (struct draft){ .cause.setter = c->summary.top,
				   .series = c->summary.top,
				   .reason = &c->reason };
}

static void end_advising(struct advising *c, struct entry *entry)
{
	entry->advice = c->reason.advice;
	for_each_of(advice, entry->advice.list, entry->advice.nr) {
		struct remedy *remedy = APPEND(entry->remedies, entry->nr_remedies);

		remedy->advice = advice;
		*APPEND(remedy->relieves, remedy->nr) = entry->cgroup;
	}
	analysis_close(&c->a);
	summary_clear(&c->summary);
}

static void advise_higher_limit(struct advising *c, u64 limit)
{
	struct usage *usage = &c->summary.top->usage;

	/* In cgroup version 1 the limit is in another file, which no command here would reach. */
	if (is_hidden(&c->a, CONTROLLER_MEMORY) && !usage->has_memory) {
		PROPOSE(&c->a, &c->draft, ADVICE_RAISE_HIDDEN_LIMIT, TEXT("memory"));
		return;
	}
	if (!usage->known)
		usage->gauge[MEMORY_HIGH] = NO_LIMIT;
	usage->known = true;
	usage->gauge[MEMORY_MAX] = limit;
	advise_memory_limit(&c->a, &c->draft, limit);
}

/* A memory.max that would have spared the machine could kill too, and so gets no command. */
void advise_kill(struct entry *entry, const struct frame *frame, const struct track *near)
{
	const struct oom_kill *kill = &entry->kill;
	struct advising c;

	begin_advising(&c, entry, frame, near);
	if (entry->limit.file) {
		advise_higher_limit(&c, strtoull(entry->limit.value, NULL, 10));
		if (*kill->victim.comm)
			PROPOSE(&c.a, &c.draft, ADVICE_USE_LESS, TEXT(kill->victim.comm));
	} else if (kill->cause == KILL_FOR_MACHINE) {
		if (kill->growth.cgroup)
			PROPOSE(&c.a, &c.draft, ADVICE_BOUND_MEMORY, CGROUP(kill->growth.cgroup));
		PROPOSE_PLAINLY(&c.a, &c.draft, ADVICE_ADD_MEMORY);
	}
	end_advising(&c, entry);
}

void advise_refusals(struct entry *entry, const struct frame *frame, const struct track *near)
{
	struct change change = { .knob = KNOB_PIDS_MAX,
				 .value = MORE_TASKS * near->tuning.value[PIDS_MAX] };
	struct proposal proposal;
	struct advising c;

	begin_advising(&c, entry, frame, near);
	proposal = propose_to_raise(&c.a, &c.draft);
	propose_change(&proposal, c.draft.series, change);
	PROPOSE_PLAINLY(&c.a, &c.draft, ADVICE_FEWER_TASKS);
	end_advising(&c, entry);
}

/* The place of the same advice among the remedies of @ex, or else their number. */
static size_t place_of(const struct explanation *ex, const struct advice *advice)
{
	size_t i = 0;

	while (i < ex->nr_remedies && !advice_is_same(ex->remedies[i].advice, advice))
		i++;
	return i;
}

/* The best advice against a kill comes before all else. */
void events_advise(struct explanation *ex, const struct timeline *events)
{
	size_t leading = 0;

	for_each_of(each, events->entries, events->nr) {
		const struct entry *entry = *each;
		struct remedy remedy = { .advice = entry->advice.list };
		size_t place;

		if (entry->original || !entry->advice.nr)
			continue;
		place = place_of(ex, remedy.advice);
		if (place == ex->nr_remedies) {
			*APPEND(remedy.relieves, remedy.nr) = entry->cgroup;
			*APPEND(ex->remedies, ex->nr_remedies) = remedy;
		}
		if (entry->kind != ENTRY_OOM_KILL || place < leading)
			continue;
		remedy = ex->remedies[place];
		memmove(&ex->remedies[leading + 1], &ex->remedies[leading],
			(place - leading) * sizeof(remedy));
		ex->remedies[leading++] = remedy;
	}
}
