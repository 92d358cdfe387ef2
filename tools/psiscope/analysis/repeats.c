// SPDX-License-Identifier: GPL-2.0
/* The order of a timeline's entries, and which of them are only the same thing again. */
#include "timeline_parts.h"

/* An entry repeats an earlier one that has come back this shortly before. */
#define REPEAT_NS	(5 * NSEC_PER_MINUTE)
/* But not if it lost so many times as much, and a few seconds more. */
#define WORSE		4
/* The journal gets so many entries at once, and then one in so long. */
#define NEWS_BURST	10
#define NEWS_EVERY_NS	NSEC_PER_MINUTE

static bool is_repeated_by(const struct entry *original, const struct entry *later)
{
	if (original->kind != later->kind || original->kind == ENTRY_GAP ||
	    later->stall > WORSE * (original->stall + NSEC_PER_SEC))
		return false;
	if (original->kind == ENTRY_INCIDENT)
		return (original->is_severe || !later->is_severe) &&
		       is_same_trouble(entry_root(original), entry_root(later));
	return original->cgroup == later->cgroup && original->kill.cause == later->kill.cause &&
	       original->limit.file == later->limit.file;
}

static bool is_stale(const struct entry *original, u64 now)
{
	return original->repeats.end + REPEAT_NS < now;
}

/* Returns whether @entry repeats one of the @nr @originals, which then counts it. */
static bool count_repeat(struct entry **originals, size_t nr, struct entry *entry)
{
	entry->repeats.end = entry->start.now + entry->duration;
	for (size_t i = nr; i--;) {
		struct repeats *repeats = &originals[i]->repeats;

		if (!is_repeated_by(originals[i], entry))
			continue;
		entry->original = originals[i];
		repeats->nr++;
		repeats->stall += entry->stall;
		repeats->last = entry->start;
		repeats->end = MAX(repeats->end, entry->repeats.end);
		return true;
	}
	return false;
}

static void find_repeats(struct timeline *timeline)
{
	struct entry **recent = NULL;
	size_t nr = 0;

	for_each_of(entry, timeline->entries, timeline->nr) {
		size_t kept = 0;

		for (size_t i = 0; i < nr; i++) {
			if (!is_stale(recent[i], (*entry)->start.now))
				recent[kept++] = recent[i];
		}
		nr = kept;
		if (!count_repeat(recent, nr, *entry))
			*APPEND(recent, nr) = *entry;
	}
	free((void *)recent);
}

static int oldest_first(const void *left, const void *right)
{
	const struct entry *a = *(const void *const *)left, *b = *(const void *const *)right;

	if (a->start.now != b->start.now)
		return compare(a->start.now, b->start.now);
	if (a->kind != b->kind)
		return compare(a->kind, b->kind);
	if (a->stall != b->stall)
		return compare(b->stall, a->stall);
	return compare(a->serial, b->serial);
}

static bool began_before(const void *entry, const void *gap)
{
	return (*(const struct entry *const *)entry)->start.now <
	       ((const struct gap *)gap)->from.now;
}

/* A hole that holds a stall has its entry already. The entries so far are sorted. */
static void add_gaps(struct timeline *timeline, const struct coverage *coverage)
{
	size_t nr = timeline->nr;

	for_each_of(gap, coverage->gaps, coverage->nr_gaps) {
		size_t i = lower_bound(gap, (const void *)timeline->entries, nr,
				       sizeof(struct entry *), began_before);

		if (gap->is_absence)
			continue;
		if (i == nr || timeline->entries[i]->kind != ENTRY_GAP ||
		    timeline->entries[i]->start.now != gap->from.now) {
			i = timeline->nr;
			timeline_append(timeline, entry_make(ENTRY_GAP, NULL, gap->from));
		}
		timeline->entries[i]->duration = gap->duration;
		timeline->entries[i]->gap = gap;
	}
}

void timeline_arrange(struct timeline *timeline, const struct coverage *coverage)
{
	SORT(timeline->entries, timeline->nr, oldest_first);
	if (coverage) {
		add_gaps(timeline, coverage);
		SORT(timeline->entries, timeline->nr, oldest_first);
	}
	find_repeats(timeline);
}

static void forget_stale(struct timeline *told, u64 now)
{
	size_t kept = 0;

	for_each_of(entry, told->entries, told->nr) {
		if (is_stale(*entry, now))
			entry_free(*entry);
		else
			told->entries[kept++] = *entry;
	}
	told->nr = kept;
}

static bool is_news(struct news *news, struct entry *entry, u64 now)
{
	if ((!entry->is_severe && entry->kind != ENTRY_OOM_KILL) ||
	    count_repeat(news->told.entries, news->told.nr, entry))
		return false;
	if (news->busy_until > now + (NEWS_BURST - 1) * NEWS_EVERY_NS) {
		news->suppressed++;
		return false;
	}
	news->busy_until = MAX(news->busy_until, now) + NEWS_EVERY_NS;
	return true;
}

/* Where there is room for only some, kills and large incidents go first. */
static int gravest_first(const void *left, const void *right)
{
	const struct entry *a = *(const void *const *)left, *b = *(const void *const *)right;

	if (a->kind != b->kind)
		return compare(b->kind, a->kind);
	if (a->stall != b->stall)
		return compare(b->stall, a->stall);
	return compare(a->serial, b->serial);
}

void news_choose(struct news *news, struct timeline *timeline, u64 now, news_fn *fn, void *arg)
{
	forget_stale(&news->told, now);
	SORT(timeline->entries, timeline->nr, gravest_first);
	for_each_of(entry, timeline->entries, timeline->nr) {
		if (!is_news(news, *entry, now)) {
			entry_free(*entry);
			continue;
		}
		if (fn(*entry, news->suppressed, arg))
			news->suppressed = 0;
		else
			news->suppressed++;
		timeline_append(&news->told, *entry);
	}
	timeline->nr = 0;
}
