// SPDX-License-Identifier: GPL-2.0
/* A wait on a disk that has a queue is the doing of those who fill it, each by its part. */
#include "causes.h"

/*
 * In hundredths of a percent. Others have no part in a wait below
 * the first, and all from the second.
 */
#define SOME		2500
#define MOST		7500
/*
 * A cap leaves a rival one part in so many of what it took, and
 * this many bytes a second at least.
 */
#define CAP_PART	10
#define LEAST_CAP	(16 << 10)

/* What no cgroup below it accounts for is a rival's too, unless it may be the victim's own. */
static void rank_users(struct ranking *ranking, const struct analysis *a,
		       const struct disk_users *users, const struct series *victim)
{
	for (size_t i = 0; i < a->summary->nr; i++) {
		const struct series *series = a->summary->list[i];
		u64 work = disk_work(users, users->of[i].done);

		if (series->parent && series != io_counted_in(victim))
			work += users->of[i].nameless;
		if (work)
			ranking_add(ranking, &(struct psiscope_who){ .cgroup = series->key }, work);
	}
	ranking_sort(ranking);
}

/*
 * The work that is nobody's by name is the kernel's, on behalf of
 * all, if no process has done it.
 */
static bool is_obscure(const struct analysis *a, const struct disk_users *users,
		       const struct series *victim)
{
	const struct series *counted = io_counted_in(victim);
	u64 nameless = users->of[a->root->place].nameless;

	if (counted != a->root)
		nameless += users->of[counted->place].nameless;
	return !users->sees_processes && nameless > users->work / 2;
}

/* Overlap is no cause: whoever has most of the bytes or the requests may be all that bounds it. */
static bool may_bound(const struct disk_users *users, const struct series *series)
{
	const u64 *done = users->of[series->place].done;

	return ratio(done[READ_BYTES] + done[WRITE_BYTES], device_bytes(users->disk)) >= MOST ||
	       ratio(done[READS] + done[WRITES], device_requests(users->disk)) >= MOST;
}

struct disk_verdict judge_disk(struct analysis *a, const struct series *series, u64 stall)
{
	struct disk_verdict verdict = {};
	const struct disk_users *users;
	u64 own, others;
	bool is_certain;

	verdict.disk = full_disk_of(a, series, stall, &is_certain);
	if (!verdict.disk)
		return verdict;
	users = users_of_disk(a, verdict.disk);
	verdict.is_obscure = !is_certain || is_obscure(a, users, series);
	if (verdict.is_obscure)
		return verdict;

	own = disk_work(users, users->of[series->place].done);
	others = less(users->work, own + users->of[a->root->place].nameless);
	if (io_counted_in(series) != a->root)
		others = less(others, users->of[io_counted_in(series)->place].nameless);
	verdict.others = ratio(others, own + others);
	if (own > others && may_bound(users, series))
		verdict.others = 0;
	/* On a disk that is often idle, the two may simply take turns. */
	if (verdict.others < SOME || ratio(others, users->work) < SOME ||
	    (ratio(verdict.disk->busy, MAX(series->stalling[PSISCOPE_WAIT_IO], stall)) < MOST &&
	     stall < verdict.disk->busy / 2))
		verdict.others = 0;
	if (verdict.others >= MOST)
		verdict.others = WHOLE;
	return verdict;
}

static struct psiscope_who busiest_process(const struct series *series)
{
	struct psiscope_who who = { .cgroup = series->key };
	u64 most = 0;

	for_each_of(thread, series->threads.list, series->threads.nr) {
		if (thread->read + thread->written > most) {
			most = thread->read + thread->written;
			who = thread->who;
		}
	}
	return who;
}

/* The cgroup itself; or if that cannot have io.max, the nearest above it that can. */
static const struct series *to_cap(const struct rival *rival)
{
	for (const struct series *series = rival->largest; rival->side; series = series->parent) {
		if (can_be_set(series, CONTROLLER_IO))
			return series;
		if (series == rival->side || is_container(series))
			break;
	}
	return rival->largest;
}

/* Writes that are held below dm-crypt keep its buffers, and so hold up those of all others. */
static const struct device *layer_to_cap(const struct analysis *a, const struct device *full,
					 const struct series *user)
{
	for_each_of(layer, a->machine->devices, a->machine->nr_devices) {
		if (tuning_of_disk(a, layer->number)->encrypts && may_use(user, layer->number) &&
		    device_bytes(layer) >= device_bytes(full) / 2 && disk_lies_over(a, layer, full))
			return layer;
	}
	return full;
}

static void cap(struct proposal *proposal, const struct disk_users *users,
		const struct rival *rival)
{
	const struct series *series = to_cap(rival);
	const u64 *done = users->of[rival->largest->place].done;
	const struct device *disk = layer_to_cap(proposal->a, users->disk, rival->largest);

	for (int rate = READ_BYTES; rate <= WRITE_BYTES; rate++) {
		u64 bytes = prorate(done[rate], NSEC_PER_SEC, users->disk->busy) / CAP_PART;

		if (done[rate] <= (done[READ_BYTES] + done[WRITE_BYTES]) / CAP_PART)
			continue;
		propose_setting(proposal, series,
				(struct change){ .knob = KNOB_IO_MAX + rate,
						 .value = round_figure(MAX(bytes, LEAST_CAP)),
						 .text = disk->number, .disk = disk->name });
	}
}

static void describe_layer(const struct analysis *a, struct draft *draft, const struct device *disk)
{
	const struct device *below = NULL;

	for_each_of(lower, a->machine->devices, a->machine->nr_devices) {
		if (disk_lies_over(a, disk, lower) && (!below || lower->busy > below->busy))
			below = lower;
	}
	if (!below)
		return;
	ADD_FACT(&draft->reason->evidence, FACT_FULL_LAYER, TEXT(disk->name), TEXT(below->name),
		 PERCENT(ratio(below->busy, a->summary->elapsed)));
	draft->decisive = draft->reason->evidence.nr;
}

static void describe_user(const struct analysis *a, struct draft *draft,
			  const struct disk_users *users, const struct series *user)
{
	const u64 *done = users->of[user->place].done;
	const struct device *disk = users->disk;
	struct psiscope_who culprit = busiest_process(user);
	struct value requests = ABSENT;

	draft_culprit(draft, a, &culprit);
	ADD_FACT(&draft->reason->held, HELD_BEHIND, task_value(a, &culprit),
		 cgroup_value(a, &culprit));
	if (user->usage.nr_devices)
		requests = PERCENT(ratio(done[READS] + done[WRITES], device_requests(disk)));
	ADD_FACT(&draft->reason->evidence, FACT_FILLS_DISK, TEXT(disk->name),
		 PERCENT(ratio(disk->busy, a->summary->elapsed)),
		 PERCENT(ratio(done[READ_BYTES] + done[WRITE_BYTES], device_bytes(disk))),
		 requests);
	draft->decisive = draft->reason->evidence.nr;
	describe_layer(a, draft, disk);
}

bool describe_disk_rivals(struct analysis *a, struct draft *draft, const struct device *disk)
{
	const struct disk_users *users = users_of_disk(a, disk);
	const struct series *victim = victim_of(a, draft);
	struct ranking ranking = {};
	struct proposal proposal;
	struct rivals rivals;
	bool is_other;

	rank_users(&ranking, a, users, victim);
	rivals_find(&rivals, a, &ranking, victim);
	is_other = rivals.nr && ratio(rivals.others, rivals.own + rivals.others) >= SOME;
	/* The victim's own part of the disk has gone to another reason than contention. */
	if (is_other && draft->cause.kind == CAUSE_IO_CONTENTION)
		draft_blames(draft, a, &ranking, rivals.others);
	else if (is_other)
		draft_blames(draft, a, &ranking, rivals.own + rivals.others);
	free(ranking.list);
	if (!is_other)
		return false;

	describe_user(a, draft, users, rivals.list->largest);
	draft->reason->trouble = TROUBLE_SHARED;
	if (ratio(rivals.others, rivals.own + rivals.others) >= MOST)
		draft->reason->trouble = TROUBLE_CULPRIT;
	if (tuning_of_disk(a, disk->number)->has_cost)
		advise_weights(a, draft, &rivals, KNOB_IO_WEIGHT);

	if (!rivals.list->side) {
		PROPOSE_PLAINLY(a, draft, ADVICE_CAP_APART);
		return true;
	}
	proposal = PROPOSE(a, draft, ADVICE_CAP, CGROUP(to_cap(rivals.list)->cgroup));
	for_each_of(rival, rivals.list, rivals.nr) {
		if (rival->side)
			cap(&proposal, users, rival);
	}
	return true;
}

void describe_io_contention(struct analysis *a, struct draft *draft)
{
	if (!describe_disk_rivals(a, draft, draft->cause.device))
		describe_busy_disk(a, draft);
}
