// SPDX-License-Identifier: GPL-2.0
/*
 * An incident is one story of stories.c, followed from slice to slice for as long as its root
 * cause comes back within a few seconds. A severe stall is kept apart from a mild one of the
 * same cause, which may have gone on for hours around it.
 */
#include "timeline_parts.h"

/* Five samples, however they jitter. */
#define PAUSE_NS	(5500ULL * NSEC_PER_MSEC)
/* A culprit is found within this time, if at all. */
#define FINDING_NS	(2 * PAUSE_NS)
/* In hundredths of a percent. */
#define SEVERE		1000

/**
 * struct part - one reason, over all the slices of an incident
 * @worst: as it was in the slice in which it lost most
 * @stall: the sum of its stalls
 * @own_stall: and of their own parts
 * @leads: whether it has been the root of a story
 */
struct part {
	struct reason worst;
	u64 stall;
	u64 own_stall;
	bool leads;
};

/* Its times and its highest @level are those of its root cause. @stall is that of all parts. */
struct incident {
	struct part *parts;
	size_t nr;
	struct instant start;
	u64 end;
	u64 stall;
	u32 level;
};

/* Where very many want a CPU, none may have enough of it to be named. */
static bool is_behind_crowd(const struct reason *reason)
{
	return reason_has_crowd(reason) ||
	       (reason->kind == CAUSE_CPU_CONTENTION && !reason->culprit.known);
}

/* In a crowd, whoever is the culprit changes by chance from slice to slice. */
static bool are_behind_crowd(const struct reason *a, const struct reason *b)
{
	return a->state == b->state && is_behind_crowd(a) && is_behind_crowd(b);
}

static bool is_same_reason(const struct reason *a, const struct reason *b)
{
	return a->cgroup == b->cgroup && a->state == b->state && a->kind == b->kind &&
	       a->limit.cgroup == b->limit.cgroup && a->limit.file == b->limit.file &&
	       (a->culprit.party.cgroup == b->culprit.party.cgroup || are_behind_crowd(a, b));
}

bool is_same_trouble(const struct reason *a, const struct reason *b)
{
	return is_same_reason(a, b) || has_same_root(a, b) || are_behind_crowd(a, b);
}

/* Whether no limit and no other cgroup is known, or likely, to be behind it. */
static bool is_own_doing(const struct reason *root)
{
	const struct cgroup *culprit = root->culprit.party.cgroup;

	if (root->trouble >= TROUBLE_SHARED || (culprit && culprit != root->cgroup))
		return false;
	return root->kind != CAUSE_CPU_CONTENTION || culprit;
}

/* The times, the stall and the level of @story, as an incident without parts. */
static struct incident measure(const struct slice *slice, const struct story *story)
{
	struct incident measured = { .start.now = U64_MAX };

	for_each_of(reason, story->reasons, story->nr) {
		const struct burst *burst = slice_burst(slice, *reason);

		measured.stall += (*reason)->own_stall;
		if (!is_same_trouble(story->reasons[0], *reason) || !burst->to)
			continue;
		measured.start.now = MIN(measured.start.now, burst->from);
		measured.end = MAX(measured.end, burst->to);
		measured.level = MAX(measured.level, (*reason)->own_level);
	}
	if (slice->start.wall)
		measured.start.wall = slice->start.wall + (measured.start.now - slice->start.now);
	return measured;
}

static bool is_brief(const struct incident *incident)
{
	return incident->end - incident->start.now <= PAUSE_NS;
}

static bool is_severe(const struct incident *incident)
{
	return incident->level >= SEVERE;
}

/* Whether @high is severe and @low is mild, and not only by a hair. */
static bool stands_out(const struct incident *high, const struct incident *low)
{
	return is_severe(high) && !is_severe(low) && high->level >= 2 * low->level;
}

/* A severe stall may have a brief mild start and end. What is too small by itself joins too. */
static bool goes_on_with(const struct incident *incident, const struct incident *next)
{
	if (next->start.now > incident->end + PAUSE_NS)
		return false;
	if (stands_out(incident, next))
		return next->end <= incident->end + PAUSE_NS;
	if (stands_out(next, incident))
		return is_brief(incident) || next->stall < USUAL_THRESHOLD;
	return true;
}

static bool has_root(const struct incident *incident, const struct reason *root)
{
	for_each_of(part, incident->parts, incident->nr) {
		if (part->leads && is_same_trouble(&part->worst, root))
			return true;
	}
	return false;
}

/* The part that leads @incident and is of the same cgroup and state as @reason, or NULL. */
static struct part *same_wait_in(const struct incident *incident, const struct reason *reason)
{
	for_each_of(part, incident->parts, incident->nr) {
		if (part->leads && part->worst.cgroup == reason->cgroup &&
		    part->worst.state == reason->state)
			return part;
	}
	return NULL;
}

/*
 * The evidence against a culprit may lapse for a few frames, in which its victim stalls as before.
 * Returns the incident of which @next is such a lapse, or NULL.
 */
static struct incident *lapse_of(const struct timeline_search *search, const struct reason *root,
				 const struct incident *next)
{
	if (!is_own_doing(root))
		return NULL;
	for_each_of(incident, search->incidents, search->nr_incidents) {
		const struct part *part = same_wait_in(incident, root);

		if (part && is_severe(incident) && !is_own_doing(&part->worst) && is_brief(next) &&
		    next->end <= incident->end + PAUSE_NS)
			return incident;
	}
	return NULL;
}

/*
 * The collector may need two searches to find a culprit. Until then the stall has no known cause,
 * or seems the victim's own doing. If @incident is that beginning, @root takes over its lead.
 */
static bool take_over(struct incident *incident, const struct reason *root)
{
	struct part *part = same_wait_in(incident, root);

	if (!part || !is_own_doing(&part->worst) || is_own_doing(root) ||
	    incident->end - incident->start.now > FINDING_NS)
		return false;
	if (part->worst.kind != CAUSE_UNKNOWN && !is_severe(incident))
		return false;
	part->leads = false;
	return true;
}

/* The latest comes first, so that a severe stall stays with its own kind. */
static struct incident *incident_for(struct timeline_search *search, const struct reason *root,
				     const struct incident *next)
{
	for (size_t i = search->nr_incidents; i--;) {
		struct incident *incident = &search->incidents[i];

		if (!goes_on_with(incident, next) ||
		    !(has_root(incident, root) || take_over(incident, root)))
			continue;
		if (!stands_out(next, incident) || is_brief(incident))
			incident->level = MAX(incident->level, next->level);
		if (!stands_out(incident, next))
			incident->end = MAX(incident->end, next->end);
		if (next->start.now < incident->start.now)
			incident->start = next->start;
		return incident;
	}
	*APPEND(search->incidents, search->nr_incidents) = (struct incident){
		.start = next->start, .end = next->end, .level = next->level
	};
	return &search->incidents[search->nr_incidents - 1];
}

/* Leaves @reason zeroed. */
static void take_reason(struct incident *incident, struct reason *reason, bool leads)
{
	struct part *part = NULL;

	for_each_of(known, incident->parts, incident->nr) {
		if (is_same_reason(&known->worst, reason))
			part = known;
	}
	if (!part)
		part = APPEND(incident->parts, incident->nr);
	incident->stall += reason->own_stall;
	part->stall += reason->stall;
	part->own_stall += reason->own_stall;
	part->leads |= leads;
	if (reason->own_stall < part->worst.own_stall) {
		reason_free(reason);
		return;
	}
	reason_free(&part->worst);
	part->worst = *reason;
	*reason = (struct reason){};
}

static void add_story(struct timeline_search *search, struct reasons *all,
		      const struct story *story)
{
	struct incident next = measure(&search->slice, story), *incident;
	const struct reason *root = story->reasons[0];
	bool leads;

	if (!next.end || root->own_level < NOTABLE)
		return;
	incident = lapse_of(search, root, &next);
	leads = !incident;
	if (leads)
		incident = incident_for(search, root, &next);
	for (size_t i = 0; i < story->nr; i++)
		take_reason(incident, &all->list[story->reasons[i] - all->list], leads && i == 0);
}

/* Among very many reasons, stories.c places only the largest. */
void incidents_add(struct timeline_search *search, struct explanation *ex)
{
	for_each_of(story, ex->stories, ex->nr_stories)
		add_story(search, &ex->reasons, story);
	for_each_of(reason, ex->reasons.list, ex->reasons.nr) {
		const struct reason *alone = reason;

		if (reason->cgroup && !reason->echo)
			add_story(search, &ex->reasons,
				  &(struct story){ .reasons = &alone, .nr = 1 });
	}
}

static int largest_first(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	if (a->own_stall != b->own_stall)
		return compare(b->own_stall, a->own_stall);
	return strcmp(a->worst.cgroup->path, b->worst.cgroup->path);
}

/* The largest part that leads. The system's is mostly of kernel threads, and so says less. */
static const struct part *root_of(const struct incident *incident)
{
	const struct part *root = NULL;
	u64 most = 0;

	for_each_of(part, incident->parts, incident->nr) {
		u64 weight = part->own_stall;

		if (part->worst.cgroup->system)
			weight /= 4;
		if (part->leads && (!root || weight > most)) {
			root = part;
			most = weight;
		}
	}
	return root;
}

/* However brief it was, a shortage that ends in a kill has its victims told. */
static bool led_to_kill(const struct timeline_search *search, const struct incident *incident)
{
	u64 killed_at = search->events.machine_killed_at;

	return killed_at >= incident->start.now && killed_at <= incident->end + PAUSE_NS &&
	       root_of(incident)->worst.trouble == TROUBLE_SHORTAGE;
}

static bool is_told(const struct timeline_search *search, const struct incident *incident)
{
	if (led_to_kill(search, incident))
		return true;
	return incident->stall >= search->threshold &&
	       (search->tells_mild || is_severe(incident) ||
		!is_own_doing(&root_of(incident)->worst));
}

static void give_reason(struct entry *entry, const struct part *part)
{
	struct reason *reason = APPEND(entry->reasons.list, entry->reasons.nr);

	*reason = part->worst;
	reason->stall = part->stall;
	reason->own_stall = part->own_stall;
	reason->level = ratio(part->stall, entry->duration);
	reason->own_level = ratio(part->own_stall, entry->duration);
}

static void find_remedies(struct entry *entry)
{
	struct story story = {};
	struct explanation ex = { .stories = &story, .nr_stories = 1 };

	for_each_of(reason, entry->reasons.list, entry->reasons.nr)
		*APPEND(story.reasons, story.nr) = reason;
	remedies_find(&ex);
	entry->remedies = ex.remedies;
	entry->nr_remedies = ex.nr_remedies;
	free((void *)story.reasons);
}

/* The entry takes over the reasons. */
static struct entry *entry_of(struct incident *incident)
{
	const struct part *root;
	struct entry *entry;

	SORT(incident->parts, incident->nr, largest_first);
	root = root_of(incident);
	entry = entry_make(ENTRY_INCIDENT, root->worst.cgroup, incident->start);
	/* Each cgroup is read a little after its frame's time is taken. */
	entry->duration = MAX(incident->end - incident->start.now, root->own_stall);
	entry->stall = incident->stall;
	entry->is_severe = is_severe(incident) && root->own_stall >= USUAL_THRESHOLD;
	give_reason(entry, root);
	for_each_of(part, incident->parts, incident->nr) {
		if (part != root)
			give_reason(entry, part);
	}
	find_remedies(entry);
	return entry;
}

static void finish(struct timeline_search *search, struct incident *incident)
{
	if (is_told(search, incident)) {
		timeline_append(&search->timeline, entry_of(incident));
	} else {
		search->timeline.smaller++;
		search->timeline.smaller_stall += incident->stall;
		for_each_of(part, incident->parts, incident->nr)
			reason_free(&part->worst);
	}
	free(incident->parts);
}

static bool is_ripe(const struct timeline_search *search, const struct incident *incident)
{
	u64 needed = search->ripe_after;

	if (!needed)
		return false;
	/* Its culprit may be about to be found. */
	if (is_own_doing(&root_of(incident)->worst))
		needed += FINDING_NS;
	return incident->end - incident->start.now >= needed && is_told(search, incident);
}

void incidents_finish(struct timeline_search *search, u64 now)
{
	size_t kept = 0;

	for_each_of(incident, search->incidents, search->nr_incidents) {
		if (incident->end + PAUSE_NS < now || is_ripe(search, incident))
			finish(search, incident);
		else
			search->incidents[kept++] = *incident;
	}
	search->nr_incidents = kept;
}
