// SPDX-License-Identifier: GPL-2.0
/* Events are found by holding each frame against what is remembered of its cgroups. */
#include "timeline_parts.h"

/* A cgroup that is made anew this soon has been restarted; after an OOM kill, this soon. */
#define RESTART_NS		(30ULL * NSEC_PER_SEC)
#define RESTART_KILLED_NS	(10 * NSEC_PER_MINUTE)
/* Refused forks are one entry until there has been none for this long. */
#define REFUSALS_PAUSE_NS	(30ULL * NSEC_PER_SEC)
#define SWEEP_NS		(10ULL * NSEC_PER_SEC)

#define EVENT_PARTS	(PART_NAME | PART_GONE | PART_COUNTERS | PART_GAUGES | PART_LIMITS | \
			 PART_DEVICES | PART_TUNING)

struct entry *event_make(enum entry_kind kind, struct cgroup *cgroup, const struct frame *frame)
{
	struct entry *entry = entry_make(kind, cgroup, frame_start(frame));

	entry->is_in_gap = frame->hole;
	return entry;
}

struct history *history_find(const struct event_search *search, const struct cgroup *cgroup)
{
	size_t i = cgroup_place((const void *)search->histories, search->nr, cgroup);

	if (i < search->nr && search->histories[i]->cgroup == cgroup)
		return search->histories[i];
	return NULL;
}

static struct history *history_of(struct event_search *search, struct cgroup *cgroup)
{
	struct history *history = history_find(search, cgroup);
	size_t place;

	if (history)
		return history;
	place = cgroup_place((const void *)search->histories, search->nr, cgroup);
	history = xzalloc(sizeof(*history));
	history->cgroup = cgroup_hold(cgroup);
	*INSERT(search->histories, search->nr, place) = history;
	return history;
}

static void history_free(struct history *history)
{
	cgroup_put(history->cgroup);
	for_each_of(text, history->texts, NR_TEXT_LIMITS)
		free(*text);
	free(history->marks);
	free(history);
}

bool is_chosen(const struct event_search *search, const struct cgroup *cgroup)
{
	return search->chosen->id == PSISCOPE_ROOT_CGROUP ||
	       path_within(cgroup->path, search->chosen->path);
}

/* The limits of the cgroups above the chosen one are its limits too. */
static bool bears_on_chosen(const struct event_search *search, const struct cgroup *cgroup)
{
	return is_chosen(search, cgroup) || path_within(search->chosen->path, cgroup->path);
}

static bool may_be_restarted(const struct history *history, u64 now)
{
	if (history->killed_at && abs_diff(history->gone_at, history->killed_at) <= RESTART_NS)
		return less(now, history->gone_at) <= RESTART_KILLED_NS;
	return less(now, history->gone_at) <= RESTART_NS;
}

/* With @now at U64_MAX, all of them go. */
static void sweep(struct event_search *search, struct timeline *timeline, u64 now)
{
	size_t kept = 0;

	for (size_t i = 0; i < search->nr; i++) {
		struct history *history = search->histories[i];
		struct entry *refusals = history->refusals;

		if (refusals &&
		    refusals->start.now + refusals->duration + REFUSALS_PAUSE_NS < now) {
			timeline_append(timeline, refusals);
			history->refusals = NULL;
		}
		if (now == U64_MAX ||
		    (history->gone_at && !history->refusals && !may_be_restarted(history, now)))
			history_free(history);
		else
			search->histories[kept++] = history;
	}
	search->nr = kept;
}

static bool is_slice(const struct cgroup *cgroup)
{
	return !strcmp(text_or(strrchr(cgroup->path, '.'), ""), ".slice");
}

/* A slice comes and goes with its units, and the cgroups within a unit with that. */
static bool follows_another(const struct frame *frame, const struct track *track)
{
	return is_slice(track->cgroup) ||
	       (track_is_new(frame, track->parent) && !is_slice(track->parent->cgroup));
}

static void begin_life(const struct event_search *search, struct timeline *timeline,
		       struct history *history, const struct frame *frame,
		       const struct track *track)
{
	if (history->id && history->gone_at && may_be_restarted(history, frame_start(frame).now) &&
	    is_chosen(search, track->cgroup) && !follows_another(frame, track)) {
		struct entry *entry = event_make(ENTRY_RESTART, track->cgroup, frame);

		entry->duration = frame->now - history->gone_at;
		timeline_append(timeline, entry);
	}
	history->id = track->group.id;
	history->gone_at = 0;
	history->killed_at = 0;
	history->known = 0;
	history->nr_marks = 0;
	/* A frame may fall between the making of a cgroup and the writing of its limits. */
	if (track_is_new(frame, track))
		history->settled_at = frame->now + NSEC_PER_SEC + NSEC_PER_SEC / 2;
}

/* Before Linux 6.11 a refusal is counted where the fork was, whichever limit above refused it. */
static const struct track *tightest_for_tasks(const struct track *track)
{
	const struct track *tightest = NULL;

	for (; track; track = track->parent) {
		u64 limit = track->tuning.value[PIDS_MAX];

		if (limit && limit != TUNED_TO_MAX &&
		    (!tightest || limit < tightest->tuning.value[PIDS_MAX]))
			tightest = track;
	}
	return tightest;
}

/* @track is that of the cgroup of @history, or NULL if no frame has seen it. */
static void add_refusals(struct history *history, const struct frame *frame,
			 const struct track *track, u64 count)
{
	const struct track *limited = tightest_for_tasks(track);
	struct entry *entry = history->refusals;

	if (!entry)
		entry = event_make(ENTRY_PIDS_LIMIT, history->cgroup, frame);
	history->refusals = entry;
	entry->count += count;
	entry->duration = frame->now - entry->start.now;
	if (entry->limit.file || !limited || !track->tuning.known)
		return;
	entry_set_limit(entry, "pids.max", limited->cgroup, limited->tuning.value[PIDS_MAX]);
	advise_refusals(entry, frame, limited);
}

/* A unit may fail at its first refusal, and take its counter along before that is read. */
static void add_logged_refusal(struct event_search *search, const struct frame *frame,
			       const char *path)
{
	const struct track *track = frame_above(frame, path);
	struct history *history;
	struct cgroup *cgroup;

	if (!track || *path != '/')
		return;
	cgroup = cgroup_below(track->cgroup, path);
	if (is_chosen(search, cgroup)) {
		history = history_of(search, cgroup);
		if (cgroup != track->cgroup) {
			history->gone_at = frame->now;
			track = NULL;
		}
		add_refusals(history, frame, track, 0);
	}
	cgroup_put(cgroup);
}

static void add_track(struct event_search *search, struct timeline *timeline,
		      const struct frame *frame, const struct track *track)
{
	struct history *history = history_of(search, track->cgroup);

	if (track->parts & PART_GONE) {
		if (!history->id)
			history->id = track->group.id;
		if (history->id == track->group.id)
			history->gone_at = frame->now;
		return;
	}
	if (history->id != track->group.id)
		begin_life(search, timeline, history, frame, track);
	growth_note(history, frame, track);
	if (!bears_on_chosen(search, track->cgroup))
		return;
	limits_compare(history, timeline, frame, track);
	if (track->usage.counter[PIDS_HITS])
		add_refusals(history, frame, track, track->usage.counter[PIDS_HITS]);
}

void events_add(struct event_search *search, struct timeline *timeline, const struct frame *frame)
{
	bool is_first = !frame->elapsed || frame_start(frame).now != search->now;
	struct track **tracks = frame->changed;
	size_t nr = frame->nr_changed;

	search->now = frame->now;
	timeline->lacks_kills |= !(frame->setting.has & HAS_KILLS);
	if (is_first) {
		sweep(search, timeline, U64_MAX);
		tracks = frame->tracks;
		nr = frame->nr_tracks;
	} else if (frame->now - search->swept_at >= SWEEP_NS) {
		sweep(search, timeline, frame_start(frame).now);
		search->swept_at = frame->now;
	}

	kills_add(search, timeline, frame);
	for_each_of(track, tracks, nr) {
		if (!(*track)->cgroup->system && (is_first || (*track)->parts & EVENT_PARTS))
			add_track(search, timeline, frame, *track);
	}
	for_each_of(path, frame->logged.refusals, frame->logged.nr_refusals)
		add_logged_refusal(search, frame, *path);
}

void events_end(struct event_search *search, struct timeline *timeline)
{
	sweep(search, timeline, U64_MAX);
	free((void *)search->histories);
}
