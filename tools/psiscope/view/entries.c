// SPDX-License-Identifier: GPL-2.0
/* The entries of a timeline, in words. */
#include "words.h"

/* So many of the stalls in a hole are named. */
#define HELD_TOLD	3

/* Frames are seldom a round time apart, and their fractions of a second say nothing. */
static struct word rough_duration(u64 ns)
{
	struct word word;

	if (ns < NSEC_PER_SEC - NSEC_PER_SEC / 20)
		return duration(ns);
	ns += NSEC_PER_SEC / 2;
	if (ns >= NSEC_PER_MINUTE)
		return long_duration(ns);
	snprintf(word.s, sizeof(word.s), "%llu s", ns / NSEC_PER_SEC);
	return word;
}

static void word_limit_value(FILE *out, const char *file, const char *value)
{
	if (!*value)
		fputs("none", out);
	else if (begins(file, "memory.") && strcmp(value, "max") != 0)
		fputs(bytes(strtoull(value, NULL, 10)).s, out);
	else
		fputs(value, out);
}

static void name_limit(FILE *out, const struct limit *limit, const struct cgroup *subject)
{
	if (limit->cgroup == subject) {
		fprintf(out, "its %s", limit->file);
		return;
	}
	fprintf(out, "%s of ", limit->file);
	name_place(out, limit->cgroup, false);
}

static void word_limit_hit(FILE *out, const struct entry *entry)
{
	fputs(", at ", out);
	name_limit(out, &entry->limit, entry->cgroup);
	fputs(" (", out);
	word_limit_value(out, entry->limit.file, entry->limit.value);
	fputc(')', out);
}

void word_source_of(FILE *out, const struct reason *reason)
{
	const struct culprit *culprit = &reason->culprit;

	if (reason->limit.file) {
		fputs(" under ", out);
		name_limit(out, &reason->limit, reason->cgroup);
	} else if (culprit->is_unowned) {
		fprintf(out, ", while %s held %s", use_words[culprit->use].name,
			bytes(culprit->bytes).s);
	} else if (culprit->party.cgroup && culprit->bytes) {
		fputs(", while ", out);
		name_place(out, culprit->party.cgroup, false);
		fprintf(out, " held %s", bytes(culprit->bytes).s);
	} else if (culprit->party.cgroup == reason->cgroup) {
		fputs(" among its own tasks", out);
	} else if (culprit->party.cgroup) {
		fputs(" behind ", out);
		name_place(out, culprit->party.cgroup, false);
		fputs(only_if(reason_has_crowd(reason), " and others"), out);
	}
}

static void word_cause(FILE *out, const struct reason *reason)
{
	if (reason->kind == CAUSE_UNKNOWN)
		fprintf(out, " to an unknown cause of %s", psiscope_state_names[reason->state]);
	else
		fprintf(out, " to %s", cause_words[reason->kind].name);
	word_source_of(out, reason);
}

/* What the other victims lost. A lone culprit's own stalls are none of that. */
static u64 lost_by_others(const struct entry *entry)
{
	const struct reason *root = entry_root(entry);
	u64 lost = 0;

	for_each_of(reason, entry->reasons.list, entry->reasons.nr) {
		if (reason->cgroup != entry->cgroup &&
		    (reason->cgroup != root->culprit.party.cgroup || reason_has_crowd(root)))
			lost += reason->own_stall;
	}
	return lost;
}

/* An incident may matter only for the sum of many small losses. */
static void word_incident(FILE *out, const struct entry *entry)
{
	const struct reason *root = entry_root(entry);
	u64 lost = root->own_stall, others = lost_by_others(entry);

	name_place(out, entry->cgroup, true);
	if (lost < NSEC_PER_SEC && others > lost / 4) {
		fputs(" and others", out);
		lost += others;
	}
	fprintf(out, " lost %s in %s", long_duration(lost).s, rough_duration(entry->duration).s);
	word_cause(out, root);
}

static void word_kill(FILE *out, const struct entry *entry)
{
	static const char *const causes[NR_KILL_CAUSES] = {
		[KILL_UNEXPLAINED]	= "",
		[KILL_AT_LIMIT]		= ", at a cgroup's memory limit",
		[KILL_FOR_MACHINE]	= ", as the machine ran out of memory",
		[KILL_FOR_NODES]	= ", as some NUMA nodes ran out of memory",
		[KILL_BY_SYSRQ]		= ", asked for through SysRq",
	};
	const struct oom_kill *kill = &entry->kill;

	if (!entry->count)
		fputs("The OOM killer was called", out);
	else if (kill->victim.tid)
		fprintf(out, "OOM kill of %s (%u)", kill->victim.comm, kill->victim.tid);
	else
		fprintf(out, "OOM kill of %llu task%s", entry->count, plural(entry->count));
	if (kill->victim.tid && entry->count > 1)
		fprintf(out, " and %llu more", entry->count - 1);

	if (kill->placing == PLACED_NOWHERE && entry->cgroup->system) {
		fputs(" in an unknown cgroup", out);
	} else {
		fputs(only_if(kill->placing == PLACED_AS_GONE, ", probably"), out);
		fputs(" in ", out);
		name_place(out, entry->cgroup, false);
	}
	if (entry->limit.file)
		word_limit_hit(out, entry);
	else
		fputs(causes[kill->cause], out);
}

static void word_change(FILE *out, const struct entry *entry)
{
	name_limit(out, &entry->limit, NULL);
	fputs(" was changed from ", out);
	word_limit_value(out, entry->limit.file, entry->before);
	fputs(" to ", out);
	word_limit_value(out, entry->limit.file, entry->limit.value);
}

static void word_restart(FILE *out, const struct entry *entry)
{
	name_cgroup(out, entry->cgroup);
	fputs(" was restarted", out);
	if (entry->duration > NSEC_PER_SEC + NSEC_PER_SEC / 2)
		fprintf(out, ", %s after it ended", rough_duration(entry->duration).s);
}

static void word_refusals(FILE *out, const struct entry *entry)
{
	name_cgroup(out, entry->cgroup);
	if (entry->count)
		fprintf(out, " was refused %llu new task%s in %s", entry->count,
			plural(entry->count), rough_duration(entry->duration).s);
	else
		fputs(" was refused a new task", out);
	if (entry->limit.file)
		word_limit_hit(out, entry);
	else
		fputs(", at a pids.max", out);
}

static void word_gap(FILE *out, const struct entry *entry)
{
	if (entry->duration)
		fprintf(out, "Gap of %s", rough_duration(entry->duration).s);
	else
		fputs("Gap of unknown length", out);
	if (entry->gap)
		fprintf(out, ": %s", entry->gap->why);
}

const struct entry_words entry_words[NR_ENTRY_KINDS] = {
	[ENTRY_GAP]		= { "gap",		word_gap },
	[ENTRY_LIMIT_CHANGED]	= { "limit-changed",	word_change },
	[ENTRY_INCIDENT]	= { "incident",		word_incident },
	[ENTRY_PIDS_LIMIT]	= { "pids-limit",	word_refusals },
	[ENTRY_OOM_KILL]	= { "oom-kill",		word_kill },
	[ENTRY_RESTART]		= { "restart",		word_restart },
};

static void tell_growth(FILE *out, const struct entry *entry)
{
	const struct growth *growth = &entry->kill.growth;

	fputs("  ", out);
	if (growth->cgroup == entry->cgroup)
		fputs("It", out);
	else
		name_cgroup(out, growth->cgroup);
	say(out, " had grown from %s to %s in %s.", bytes(growth->from).s, bytes(growth->to).s,
	    rough_duration(growth->duration).s);
}

static void tell_held(FILE *out, const struct reasons *reasons)
{
	size_t told = 0;

	for_each_of(reason, reasons->list, reasons->nr) {
		if (reason->echo || reason->own_level < NOTABLE || told++ >= HELD_TOLD)
			continue;
		fputs("  At unknown times in it, ", out);
		name_place(out, reason->cgroup, false);
		fprintf(out, " lost %s", long_duration(reason->own_stall).s);
		word_cause(out, reason);
		say(out, ".");
	}
}

void tell_entry(FILE *out, const struct entry *entry)
{
	entry_words[entry->kind].word(out, entry);
	say(out, "%s.", only_if(entry->is_in_gap, ", at some time in the gap"));
	if (entry->kill.growth.cgroup)
		tell_growth(out, entry);
	if (entry->kind == ENTRY_GAP)
		tell_held(out, &entry->reasons);
}

static void tell_incident_details(FILE *out, const struct entry *entry, bool verbose)
{
	const struct reason *root = entry_root(entry);
	struct story story = {};

	for_each_of(reason, entry->reasons.list, entry->reasons.nr)
		*APPEND(story.reasons, story.nr) = reason;
	tell_grounds(out, root, verbose * root->evidence.nr);
	tell_consequences(out, &story);
	tell_advice(out, &root->advice, root->cgroup);
	free((void *)story.reasons);
}

void tell_entry_details(FILE *out, const struct entry *entry, bool verbose)
{
	if (entry->kind == ENTRY_INCIDENT)
		tell_incident_details(out, entry, verbose);
	if (entry->kill.placing == PLACED_AS_GONE)
		say(out, "  No cgroup that is left has counted the kill, and this one ended then.");
	if (entry->kill.memory && verbose)
		say(out, "  That task had %s.", bytes(entry->kill.memory).s);
	tell_advice(out, &entry->advice, entry->cgroup);
}

void tell_repeats(FILE *out, const struct entry *entry, const char *until)
{
	const struct repeats *repeats = &entry->repeats;

	if (repeats->nr == 1)
		fprintf(out, "  Once more at %s", until);
	else
		fprintf(out, "  %llu more times, the last at %s", repeats->nr, until);
	if (repeats->stall)
		fprintf(out, ", with %s lost", long_duration(repeats->stall).s);
	say(out, ".");
}
