// SPDX-License-Identifier: GPL-2.0
/*
 * One root cause makes many stalls: a limit on memory shows as reclaim, as I/O and as waits for
 * the CPU that reclaims; and whoever fills a disk stalls on it as well. Each story is one such
 * cause, and the reasons that follow from it.
 */
#include "rules.h"

/* Only so many of the largest reasons are told. */
#define TOLD_MAX	256
/* In hundredths of a percent: from this stall on, a limit on memory keeps a CPU and a disk busy. */
#define THRASHING	2000

static bool is_external(const struct reason *reason)
{
	return reason->trouble >= TROUBLE_CULPRIT;
}

/* What others or a setting do to a cgroup comes before what it does to itself. */
enum rank { RANK_SMALL, RANK_ITSELF, RANK_SHARED, RANK_EXTERNAL };

static enum rank rank_of(const struct reason *reason)
{
	if (reason->own_level < SIZEABLE_STALL && reason->limit.file)
		return RANK_SHARED;
	if (reason->own_level < SIZEABLE_STALL)
		return RANK_SMALL;
	if (is_external(reason))
		return RANK_EXTERNAL;
	if (reason->trouble == TROUBLE_SHARED)
		return RANK_SHARED;
	return RANK_ITSELF;
}

static int main_first(const void *left, const void *right)
{
	const struct reason *a = *(const void *const *)left, *b = *(const void *const *)right;

	if (rank_of(a) != rank_of(b))
		return compare(rank_of(b), rank_of(a));
	if (a->own_level != b->own_level)
		return compare(b->own_level, a->own_level);
	return (a > b) - (a < b);
}

static bool is_memory_limit(const struct reason *reason)
{
	return reason->limit.file && begins(reason->limit.file, "memory.");
}

static bool is_for_memory(const struct reason *reason)
{
	return is_memory_limit(reason) || reason->trouble == TROUBLE_SHORTAGE;
}

static bool needs_sysctl(const struct reason *reason)
{
	const struct advice *best = reason->advice.list;

	return reason->advice.nr && best->nr_changes && best->changes->way == BY_SYSCTL;
}

bool has_same_root(const struct reason *a, const struct reason *b)
{
	if (a->limit.file || b->limit.file)
		return a->limit.cgroup == b->limit.cgroup &&
		       (a->limit.file == b->limit.file ||
			(is_memory_limit(a) && is_memory_limit(b)));
	if (a->trouble == TROUBLE_SHORTAGE || b->trouble == TROUBLE_SHORTAGE)
		return a->trouble == b->trouble;
	if (needs_sysctl(a) && needs_sysctl(b))
		return a->kind == b->kind;
	return a->trouble >= TROUBLE_SHARED && b->trouble >= TROUBLE_SHARED &&
	       a->state == b->state && a->culprit.known &&
	       a->culprit.party.cgroup == b->culprit.party.cgroup;
}

/* Whether the culprit of @reason is busy only with the reclaim or the refaults of @cause. */
static bool is_behind_thrashing(const struct reason *reason, const struct reason *cause)
{
	const struct cgroup *culprit = reason->culprit.party.cgroup;

	if (!culprit || !is_for_memory(cause) || cause->own_level < THRASHING ||
	    (reason->state == PSISCOPE_IO_SOME) != (cause->state == PSISCOPE_IO_SOME))
		return false;
	return culprit == cause->cgroup || (culprit->system && cause->trouble == TROUBLE_SHORTAGE);
}

static bool follows_from(const struct reason *reason, const struct reason *cause)
{
	const struct cgroup *culprit = reason->culprit.party.cgroup;
	bool own = reason->cgroup == cause->cgroup;

	/* That the culprit cannot spread out matters less than what it does to its victim. */
	if (reason->kind == CAUSE_CPU_AFFINITY && !own && cause->trouble == TROUBLE_CULPRIT &&
	    cause->state == reason->state && cause->culprit.party.cgroup == reason->cgroup)
		return true;
	if (is_for_memory(reason) || reason->limit.file)
		return false;
	if (own && reason->trouble <= TROUBLE_SHARED && is_for_memory(cause))
		return cause->own_level >= SIZEABLE_STALL || reason->own_level < SIZEABLE_STALL;
	if (is_behind_thrashing(reason, cause))
		return true;
	if (cause->trouble == TROUBLE_KERNEL_STARVED && reason->state == PSISCOPE_IO_SOME)
		return reason->trouble == TROUBLE_UNKNOWN || reason->kind == CAUSE_DIRTY_THROTTLE;
	if (reason->state != cause->state || !is_external(cause))
		return false;
	/* The rest of a wait that is mostly explained; and the culprit's own part in the crowd. */
	if (own)
		return reason->own_level < cause->own_level &&
		       (reason->trouble <= TROUBLE_ITSELF || cause->kind == CAUSE_CPU_AFFINITY);
	return reason->cgroup == cause->culprit.party.cgroup &&
	       (reason->trouble <= TROUBLE_SHARED || culprit == cause->cgroup);
}

static bool belongs_to(const struct story *story, const struct reason *reason)
{
	if (has_same_root(story->reasons[0], reason))
		return true;
	for_each_of(cause, story->reasons, story->nr) {
		if ((cause == story->reasons || has_same_root(story->reasons[0], *cause)) &&
		    follows_from(reason, *cause))
			return true;
	}
	return false;
}

static bool may_follow(const struct story *all, const struct reason *reason)
{
	for_each_of(cause, all->reasons, all->nr) {
		if (*cause != reason && follows_from(reason, *cause) &&
		    !follows_from(*cause, reason))
			return true;
	}
	return false;
}

static void place(struct explanation *ex, const struct reason *reason)
{
	struct story *story = NULL;

	for (size_t i = 0; !story && i < ex->nr_stories; i++) {
		if (belongs_to(&ex->stories[i], reason))
			story = &ex->stories[i];
	}
	if (!story)
		story = APPEND(ex->stories, ex->nr_stories);
	/* A cgroup's reason says more than the system's, which is mostly of kernel threads. */
	if (story->nr && story->reasons[0]->cgroup->system &&
	    has_same_root(story->reasons[0], reason) &&
	    story->reasons[0]->trouble != TROUBLE_KERNEL_STARVED &&
	    rank_of(reason) == RANK_EXTERNAL)
		*INSERT(story->reasons, story->nr, 0) = reason;
	else
		*APPEND(story->reasons, story->nr) = reason;
}

/* A story is as important as the main one of its reasons. */
static const struct reason *const *main_reason(const struct story *story)
{
	const struct reason *const *main = story->reasons;

	for_each_of(reason, story->reasons, story->nr) {
		if (main_first(reason, main) < 0)
			main = reason;
	}
	return main;
}

/* Beside a sizeable stall, the small ones are noise. */
static void mark_minor(struct explanation *ex)
{
	for_each_of(story, ex->stories, ex->nr_stories)
		story->is_minor = rank_of(*main_reason(story)) == RANK_SMALL &&
				  rank_of(*main_reason(ex->stories)) != RANK_SMALL;
}

static int main_story_first(const void *left, const void *right)
{
	return main_first(main_reason(left), main_reason(right));
}

static void relieve(struct remedy *remedy, const struct cgroup *cgroup)
{
	for_each_of(known, remedy->relieves, remedy->nr) {
		if (*known == cgroup)
			return;
	}
	*APPEND(remedy->relieves, remedy->nr) = cgroup;
}

static struct remedy *remedy_for(struct explanation *ex, const struct advice *advice)
{
	for_each_of(known, ex->remedies, ex->nr_remedies) {
		if (advice->nr_changes && advice_is_same(known->advice, advice))
			return known;
	}
	APPEND(ex->remedies, ex->nr_remedies)->advice = advice;
	return &ex->remedies[ex->nr_remedies - 1];
}

/* Raising a limit helps all who are under it. Any other advice is made for its own cgroup. */
static void add_remedy(struct explanation *ex, const struct story *story,
		       const struct reason *reason, const struct advice *advice)
{
	struct remedy *remedy = remedy_for(ex, advice);

	relieve(remedy, reason->cgroup);
	for_each_of(other, story->reasons, story->nr) {
		if (reason->limit.file && advice == reason->advice.list &&
		    has_same_root(reason, *other))
			relieve(remedy, (*other)->cgroup);
	}
}

static void add_notes_remedies(struct explanation *ex)
{
	for_each_of(note, ex->notes, ex->nr_notes) {
		for_each_of(cause, note->causes.list, note->causes.nr) {
			if (cause->advice.nr)
				relieve(remedy_for(ex, cause->advice.list), cause->cgroup);
		}
	}
}

/* The best of each story come first; then the commands for its other victims, and all the rest. */
void remedies_find(struct explanation *ex)
{
	bool has_notes = false;

	for_each_of(story, ex->stories, ex->nr_stories) {
		const struct reason *first = story->reasons[0];

		/* A task that is blocked by another loses more than one that is in its own way. */
		if (!has_notes && rank_of(*main_reason(story)) < RANK_EXTERNAL) {
			add_notes_remedies(ex);
			has_notes = true;
		}
		if (first->advice.nr && !story->is_minor)
			add_remedy(ex, story, first, first->advice.list);
	}
	if (!has_notes)
		add_notes_remedies(ex);
	for_each_of(story, ex->stories, ex->nr_stories) {
		const struct reason *first = story->reasons[0];

		if (story->is_minor)
			continue;
		for_each_of(other, story->reasons + 1, story->nr - 1) {
			if (is_external(*other) && (*other)->advice.nr &&
			    (*other)->advice.list->nr_changes &&
			    (*other)->cgroup != first->culprit.party.cgroup)
				add_remedy(ex, story, *other, (*other)->advice.list);
		}
		for (size_t i = 1; i < first->advice.nr; i++)
			add_remedy(ex, story, first, &first->advice.list[i]);
	}
}

void stories_find(struct explanation *ex)
{
	struct story all = {};
	bool *later;

	for_each_of(reason, ex->reasons.list, ex->reasons.nr) {
		if (!reason->echo && (reason->own_level >= NOTABLE || !all.nr))
			*APPEND(all.reasons, all.nr) = reason;
	}
	SORT(all.reasons, all.nr, main_first);
	all.nr = MIN(all.nr, TOLD_MAX);

	/* The causes begin their stories before anything that may follow from them is placed. */
	later = xzalloc(all.nr);
	for (size_t i = 0; i < all.nr; i++) {
		later[i] = may_follow(&all, all.reasons[i]);
		if (!later[i])
			place(ex, all.reasons[i]);
	}
	for (size_t i = 0; i < all.nr; i++) {
		if (later[i])
			place(ex, all.reasons[i]);
	}
	SORT(ex->stories, ex->nr_stories, main_story_first);
	mark_minor(ex);
	free(later);
	free((void *)all.reasons);
}
