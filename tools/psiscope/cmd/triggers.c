// SPDX-License-Identifier: GPL-2.0
/* psiscope triggers: those that are armed, with their owners. */
#include <stdlib.h>
#include <unistd.h>

#include "analysis/firing.h"
#include "cmd.h"
#include "core/names.h"
#include "host/threads.h"
#include "provenance.h"
#include "sampler.h"
#include "sentences.h"
#include "util/json.h"
#include "util/units.h"

/* Looks are half of the shortest window apart, within these bounds. */
#define LOOK_MIN_NS	(10 * NSEC_PER_MSEC)
#define LOOK_MAX_NS	(200 * NSEC_PER_MSEC)
/* Unasked, it watches for so many halves of the longest window, up to a limit. */
#define HALF_WINDOWS	7
#define WATCH_MAX_NS	(10ULL * NSEC_PER_SEC)
#define OWNERS_TOLD	4

/**
 * struct listing - one run
 * @opts: the options
 * @firings: the triggers
 * @partial: whether the latest look had to pass some over
 * @owners: by key, and then by process
 * @nr_owners: their number
 * @no_owners: why those are unknown, or NULL
 * @table: the cgroups, at the end
 * @elapsed: for how long it watched, ns
 */
struct listing {
	const struct options *opts;
	struct firings firings;
	bool partial;
	struct psiscope_owner *owners;
	size_t nr_owners;
	char *no_owners;
	struct cgroup_table table;
	u64 elapsed;
};

static void add_trigger(const struct psiscope_trigger *trigger,
			const struct psiscope_snapshot *snap, void *firings)
{
	firings_add(firings, trigger);
}

static int look(const struct psiscope_snapshot *snap, void *arg)
{
	struct listing *l = arg;
	struct source *src = l->opts->src;
	int result;

	l->firings.looks++;
	result = src->ops->triggers(src, add_trigger, &l->firings);
	l->partial = result == SOURCE_PARTIAL;
	return result < 0 ? -1 : 0;
}

static int watch(struct listing *l)
{
	struct sampler sampler = { .interval = LOOK_MAX_NS, .sample = look, .arg = l };
	const struct options *opts = l->opts;

	if (look(NULL, l))
		return -1;
	for_each_of(firing, l->firings.list, l->firings.nr) {
		u64 window = firing->trigger.window;

		sampler.interval = MAX(MIN(sampler.interval, window / 2), LOOK_MIN_NS);
		sampler.duration =
			MIN(MAX(sampler.duration, window / 2 * HALF_WINDOWS), WATCH_MAX_NS);
	}
	sampler.duration = opts->duration != U64_MAX ? opts->duration : sampler.duration;
	if (opts->src->kind == SOURCE_LIVE && sampler.duration && sampler_run(&sampler, opts))
		return -1;
	l->elapsed = sampler.elapsed;
	return sample_cgroups(&l->table, opts->src);
}

static void add_owner(const struct psiscope_owner *owner, void *arg)
{
	struct listing *l = arg;

	/* This program has what its shell has open. */
	if (l->opts->src->via >= NR_LIVE_VIAS || owner->pid != getpid() || !threads_are_global())
		*APPEND(l->owners, l->nr_owners) = *owner;
}

static int by_key(const void *left, const void *right)
{
	const struct psiscope_owner *a = left, *b = right;

	return compare(a->key, b->key) ?: compare(a->pid, b->pid) ?: compare(a->fd, b->fd);
}

static void find_owners(struct listing *l)
{
	struct source *src = l->opts->src;

	if (!src->ops->owners)
		l->no_owners = xstrdup("the source does not tell of open files");
	else if (l->firings.nr && src->ops->owners(src, add_owner, l))
		l->no_owners = xstrdup(failure());
	if (l->nr_owners)
		qsort(l->owners, l->nr_owners, sizeof(*l->owners), by_key);
}

static bool comes_before(const void *owner, const void *other)
{
	return by_key(owner, other) < 0;
}

/* The owner of @firing after @before, each process once; or NULL. */
static const struct psiscope_owner *next_owner(const struct listing *l, const struct firing *firing,
					       const struct psiscope_owner *before)
{
	struct psiscope_owner least = {
		.key = firing->trigger.key, .pid = before ? before->pid + 1 : 0
	};
	size_t i = lower_bound(&least, l->owners, l->nr_owners, sizeof(least), comes_before);

	if (before && before->pid == U32_MAX)
		return NULL;
	return i < l->nr_owners && l->owners[i].key == least.key ? &l->owners[i] : NULL;
}

static bool is_listed(const struct listing *l, const struct firing *firing)
{
	return (firing->look == l->firings.looks || l->partial) &&
	       cgroup_table_within(&l->table, firing->trigger.cgroup, l->opts->group.id);
}

static u64 growth_of(const struct listing *l, const struct firing *firing)
{
	const struct cgroup_entry *cgroup = cgroup_table_find(&l->table, firing->trigger.cgroup);

	return firing_growth(firing, cgroup ? cgroup->snap : NULL);
}

static const char *path_of(const struct listing *l, const struct firing *firing)
{
	const struct cgroup_entry *cgroup = cgroup_table_find(&l->table, firing->trigger.cgroup);

	return cgroup ? cgroup->group.path : "(unknown)";
}

static void name_owners(FILE *out, const struct listing *l, const struct firing *firing)
{
	const struct psiscope_owner *owner = NULL;
	size_t nr = 0;

	while ((owner = next_owner(l, firing, owner))) {
		if (nr++ < OWNERS_TOLD)
			fprintf(out, "%s%s (%u)", nr > 1 ? ", " : "", owner->comm, owner->pid);
	}
	if (nr > OWNERS_TOLD)
		fprintf(out, " and %zu more", nr - OWNERS_TOLD);
	if (!nr)
		fputs("an unknown owner", out);
}

static void tell_trigger(FILE *out, const struct listing *l, const struct firing *firing)
{
	const struct psiscope_trigger *t = &firing->trigger;
	u64 growth = growth_of(l, firing);

	fprintf(out, "%s %s in %s on %s, %sprivileged, held by ", psiscope_state_names[t->state],
		duration(t->threshold).s, duration(t->window).s,
		t->cgroup == PSISCOPE_ROOT_CGROUP ? "the system" : path_of(l, firing),
		t->aggregator == PSISCOPE_AVGS ? "un" : "");
	name_owners(out, l, firing);
	say(out, ".");

	fprintf(out, "  Now at %s, %llu%% of its threshold; ", duration(growth).s,
		prorate(100, growth, t->threshold));
	if (l->elapsed)
		fprintf(out, "fired %llu time%s in %s; ", firing->fired, plural(firing->fired),
			duration(t->now - firing->first).s);
	if (t->last_event)
		say(out, "last fired %s ago.",
		    long_duration(t->now - MIN(t->now, t->last_event)).s);
	else
		say(out, "has never fired.");
	if (fires_always(firing))
		say(out, "  It fires in every window, once in %s: raise its threshold, or end the stall.",
		    duration((t->last_event - firing->first_event) / (firing->fired - 1)).s);
}

static void print_text(const struct listing *l)
{
	struct string words;
	size_t nr = 0;

	string_open(&words);
	for_each_of(firing, l->firings.list, l->firings.nr) {
		if (is_listed(l, firing))
			tell_trigger(words.file, l, firing);
		nr += is_listed(l, firing);
	}
	if (!nr)
		say(words.file, "No trigger is armed%s.",
		    options_is_system(l->opts) ? "" : " there or below");
	if (nr && l->no_owners)
		say(words.file, "Owners are unknown: %s.", l->no_owners);
	if (l->partial)
		say(words.file, "A list of triggers was locked, so some may be missing.");
	string_close(&words);
	sentences_print(&words);
	free(words.text);
	provenance_print(stdout, l->opts, "", "");
}

static void trigger_json(const struct listing *l, const struct firing *firing)
{
	const struct psiscope_trigger *t = &firing->trigger;

	json_string("cgroup", path_of(l, firing));
	json_string("state", psiscope_state_names[t->state]);
	json_string("aggregator", psiscope_aggregator_names[t->aggregator]);
	json_u64("threshold_ns", t->threshold);
	json_u64("window_ns", t->window);
	json_u64("growth_ns", growth_of(l, firing));
	json_bool("pending", t->pending);
	if (t->last_event)
		json_u64("last_fired_ago_ns", t->now - MIN(t->now, t->last_event));
	if (l->elapsed) {
		json_u64("watched_ns", t->now - firing->first);
		json_u32("fired", (u32)firing->fired);
		json_bool("every_window", fires_always(firing));
	}
	if (l->no_owners)
		return;
	json_open("owners", '[');
	for (const struct psiscope_owner *owner = NULL; (owner = next_owner(l, firing, owner));) {
		json_open(NULL, '{');
		json_u32("pid", owner->pid);
		json_string("comm", owner->comm);
		json_u32("fd", owner->fd);
		json_close('}');
	}
	json_close(']');
}

static void print_json(const struct listing *l)
{
	provenance_json(l->opts, "triggers");
	json_u64("elapsed_ns", l->elapsed);
	json_bool("partial", l->partial);
	json_open("triggers", '[');
	for_each_of(firing, l->firings.list, l->firings.nr) {
		if (!is_listed(l, firing))
			continue;
		json_open(NULL, '{');
		trigger_json(l, firing);
		json_close('}');
	}
	json_close(']');
	json_close('}');
}

int triggers_main(struct options *opts)
{
	struct listing l = { .opts = opts };
	int err;

	if (opts->tries)
		return triggers_try(opts);
	if (opts->src->kind == SOURCE_REPLAY)
		return fail("a recording has no triggers; to try one on it, add --try 'mem_some 150ms 2s'");
	if (!(opts->src->gives & SOURCE_TRIGGERS))
		return fail("the source has no triggers; the module, kcore and images have them");

	err = watch(&l);
	if (!err) {
		find_owners(&l);
		(opts->format == FORMAT_JSON ? print_json : print_text)(&l);
	}
	cgroup_table_free(&l.table);
	free(l.firings.list);
	free(l.owners);
	free(l.no_owners);
	return err;
}
