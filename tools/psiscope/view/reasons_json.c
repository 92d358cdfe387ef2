// SPDX-License-Identifier: GPL-2.0
/* Reasons and notes, in JSON. */
#include "words.h"

static void party_json(struct json *json, const struct party *party)
{
	if (party->tid)
		json_number(json, "tid", party->tid);
	if (party->pid)
		json_number(json, "pid", party->pid);
	if (*party->comm)
		json_string(json, "comm", party->comm);
	if (party->cgroup)
		cgroup_json(json, "cgroup", party->cgroup);
	if (party->ns) {
		json_u64(json, "stall_ns", party->ns);
		json_hundredths(json, "percent", party->level);
	}
	json_string(json, "site", party->site);
}

static void culprit_json(struct json *json, const struct culprit *culprit)
{
	const char *kind = "cgroup";

	if (culprit->is_unowned)
		kind = use_words[culprit->use].name;
	else if (*culprit->party.comm)
		kind = "task";
	json_open(json, "culprit", '{');
	json_string(json, "kind", kind);
	party_json(json, &culprit->party);
	if (culprit->bytes)
		json_u64(json, "bytes", culprit->bytes);
	json_close(json, '}');
}

static void tasks_json(struct json *json, const struct parties *tasks)
{
	if (!tasks->nr)
		return;
	json_open(json, "tasks", '[');
	for_each_of(task, tasks->list, tasks->nr) {
		json_open(json, NULL, '{');
		party_json(json, task);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void limit_json(struct json *json, const struct limit *limit)
{
	if (!limit->file)
		return;
	json_open(json, "limit", '{');
	json_string(json, "file", limit->file);
	cgroup_json(json, "cgroup", limit->cgroup);
	json_string(json, "value", limit->value);
	json_close(json, '}');
}

static void reason_json(struct json *json, const struct reason *reason)
{
	struct string evidence;

	json_string(json, "kind", cause_words[reason->kind].name);
	json_string(json, "state", psiscope_state_names[reason->state]);
	cgroup_json(json, "cgroup", reason->cgroup);
	json_u64(json, "stall_ns", reason->stall);
	limit_json(json, &reason->limit);
	if (reason->culprit.known)
		culprit_json(json, &reason->culprit);
	json_string(json, "site", reason->site);
	tasks_json(json, &reason->tasks);

	string_open(&evidence);
	tell_facts(evidence.file, "", &reason->evidence);
	sentences_flush_json(json, "evidence", &evidence);
}

void reasons_json(struct json *json, const struct reasons *reasons)
{
	json_open(json, "reasons", '[');
	for_each_of(reason, reasons->list, reasons->nr) {
		json_open(json, NULL, '{');
		reason_json(json, reason);
		json_close(json, '}');
	}
	json_close(json, ']');
}

void remedies_json(struct json *json, const struct remedy *remedies, size_t nr)
{
	json_open(json, "advice", '[');
	for_each_of(remedy, remedies, nr) {
		struct string words;

		json_open(json, NULL, '{');
		string_open(&words);
		word_advice(words.file, remedy->advice, NULL);
		json_string(json, "text", string_close(&words));
		free(words.text);
		if (remedy->advice->nr_changes) {
			string_open(&words);
			word_command(words.file, remedy->advice);
			json_string(json, "command", string_close(&words));
			free(words.text);
		}
		json_open(json, "relieves", '[');
		for_each_of(cgroup, remedy->relieves, remedy->nr)
			json_string(json, NULL, (*cgroup)->path);
		json_close(json, ']');
		json_close(json, '}');
	}
	json_close(json, ']');
}

void notes_json(struct json *json, const struct note *notes, size_t nr)
{
	json_open(json, "notes", '[');
	for_each_of(note, notes, nr) {
		struct string words;

		json_open(json, NULL, '{');
		json_string(json, "kind", note_names[note->kind]);
		if (note->state < PSISCOPE_NR_STALLS)
			json_string(json, "state", psiscope_state_names[note->state]);
		cgroup_json(json, "cgroup", note->cgroup);
		tasks_json(json, &note->tasks);
		string_open(&words);
		tell_note(words.file, note);
		sentences_flush_json(json, "evidence", &words);
		json_close(json, '}');
	}
	json_close(json, ']');
}
