// SPDX-License-Identifier: GPL-2.0
/* The entries of a timeline in JSON, and psiscope timeline --json. */
#include "words.h"

const char *kill_cause_name(enum kill_cause cause)
{
	if (cause == KILL_AT_LIMIT)
		return cause_words[CAUSE_MEMORY_MAX].name;
	if (cause == KILL_FOR_MACHINE || cause == KILL_FOR_NODES)
		return cause_words[CAUSE_MEMORY_GLOBAL].name;
	if (cause == KILL_BY_SYSRQ)
		return "sysrq";
	return cause_words[CAUSE_UNKNOWN].name;
}

static void kill_json(struct json *json, const struct oom_kill *kill)
{
	json_string(json, "cause", kill_cause_name(kill->cause));
	if (kill->placing == PLACED_AS_GONE)
		json_bool(json, "inferred", true);
	if (kill->victim.tid) {
		json_open(json, "victim", '{');
		json_number(json, "pid", kill->victim.tid);
		json_string(json, "comm", kill->victim.comm);
		json_u64(json, "bytes", kill->memory);
		json_close(json, '}');
	}
	if (kill->growth.cgroup) {
		json_open(json, "growth", '{');
		cgroup_json(json, "cgroup", kill->growth.cgroup);
		json_u64(json, "from_bytes", kill->growth.from);
		json_u64(json, "to_bytes", kill->growth.to);
		json_u64(json, "duration_ns", kill->growth.duration);
		json_close(json, '}');
	}
}

static void entry_json(struct json *json, const struct origin *origin, const struct entry *entry)
{
	struct string words;

	json_string(json, "kind", entry_words[entry->kind].name);
	moment_json(json, origin, entry->start);
	if (entry->is_in_gap)
		json_bool(json, "in_gap", true);
	if (entry->kind != ENTRY_LIMIT_CHANGED)
		json_u64(json, "duration_ns", entry->duration);
	if (entry->cgroup && entry->kill.placing != PLACED_NOWHERE)
		cgroup_json(json, "cgroup", entry->cgroup);
	string_open(&words);
	entry_words[entry->kind].word(words.file, entry);
	json_string(json, "text", string_close(&words));
	free(words.text);

	if (entry->count)
		json_u64(json, "count", entry->count);
	limit_json(json, &entry->limit);
	json_string(json, "before", entry->before);
	if (entry->kind == ENTRY_OOM_KILL)
		kill_json(json, &entry->kill);
	if (entry->gap)
		json_string(json, "why", entry->gap->why);
	if (entry->kind == ENTRY_INCIDENT)
		json_u64(json, "stall_ns", entry->stall);
	if (entry->reasons.nr)
		reasons_json(json, &entry->reasons);
	if (entry->kind == ENTRY_INCIDENT || entry->nr_remedies)
		remedies_json(json, entry->remedies, entry->nr_remedies);
}

void entries_json(struct json *json, const char *key, const struct origin *origin,
		  const struct timeline *timeline)
{
	json_open(json, key, '[');
	for_each_of(entry, timeline->entries, timeline->nr) {
		json_open(json, NULL, '{');
		entry_json(json, origin, *entry);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void timeline_json(const struct origin *origin, const struct timeline *timeline)
{
	struct json json = {};

	origin_json(&json, origin, "timeline");
	json_string(&json, "stalls_via", origin->stalls_via);
	coverage_json(&json, origin, NULL);
	json_bool(&json, "cut", origin->cut);
	json_bool(&json, "lacks_kills", timeline->lacks_kills);
	json_u64(&json, "smaller", timeline->smaller);
	json_u64(&json, "smaller_stall_ns", timeline->smaller_stall);
	entries_json(&json, "entries", origin, timeline);
	json_close(&json, '}');
}
