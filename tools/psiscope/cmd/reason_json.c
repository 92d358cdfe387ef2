// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "core/names.h"
#include "reason_words.h"
#include "util/json.h"
#include "util/units.h"

#define LISTED_TASKS	16

static void who_json(const struct scene *scene, const struct psiscope_who *who)
{
	const struct cgroup_entry *cgroup = cgroup_table_find(&scene->table, who->cgroup);

	if (who->tid)
		json_u32("tid", who->tid);
	if (*who->comm)
		json_string("comm", who->comm);
	if (cgroup)
		json_string("cgroup", cgroup->group.path);
}

static void tasks_json(const struct scene *scene, const struct parties *tasks, bool blocked)
{
	if (!tasks->nr)
		return;
	json_open("tasks", '[');
	for (size_t i = 0; i < tasks->nr && i < LISTED_TASKS; i++) {
		const struct party *task = &tasks->list[i];
		const struct thread *thread = evidence_thread(&scene->evidence, task->who.tid);

		json_open(NULL, '{');
		who_json(scene, &task->who);
		if (task->ns) {
			json_u64("stall_ns", task->ns);
			json_hundredths("percent", task->who.tid ?
					ratio(task->ns, scene->window.elapsed) :
					(u32)prorate(WHOLE, task->ns, scene->window.elapsed));
		}
		if (blocked && *thread->wchan)
			json_string("site", thread->wchan);
		json_close('}');
	}
	json_close(']');
}

static void reason_json(const struct scene *scene, const struct reason *reason)
{
	const struct cause *cause = &reason->cause;
	struct string evidence;

	json_string("kind", cause_names[cause->kind]);
	json_string("state", psiscope_state_names[reason->state]);
	json_string("cgroup", reason->cgroup->group.path);
	json_u64("stall_ns", reason->stall);
	if (cause->limit) {
		json_open("limit", '{');
		json_string("file", limit_files[cause->file]);
		json_string("cgroup", cgroup_name(scene, cause->limit->cgroup));
		json_string("value", limit_value(cause));
		json_close('}');
	}
	if (reason->culprit.cgroup) {
		json_open("culprit", '{');
		who_json(scene, &reason->culprit);
		json_close('}');
	}
	if (*reason->site)
		json_string("site", reason->site);
	tasks_json(scene, &reason->tasks, false);

	string_open(&evidence);
	tell_evidence(evidence.file, scene, reason);
	string_close(&evidence);
	sentences_json("evidence", &evidence);
	free(evidence.text);
}

static void note_json(const struct scene *scene, const struct note *note)
{
	struct string words;

	json_string("kind", note_names[note->kind]);
	if (note->kind != NOTE_BLOCKED_NOT_COUNTED)
		json_string("state", psiscope_state_names[note->state]);
	json_string("cgroup", note->cgroup->group.path);
	tasks_json(scene, &note->tasks, note->kind == NOTE_BLOCKED_NOT_COUNTED);

	string_open(&words);
	tell_note(words.file, scene, note);
	string_close(&words);
	sentences_json("evidence", &words);
	free(words.text);
}

void reasons_json(const struct scene *scene, const struct reasons *reasons)
{
	json_open("reasons", '[');
	for (size_t i = 0; i < reasons->nr; i++) {
		json_open(NULL, '{');
		reason_json(scene, &reasons->list[i]);
		json_close('}');
	}
	json_close(']');
}

void notes_json(const struct scene *scene, const struct notes *notes)
{
	json_open("notes", '[');
	for (size_t i = 0; i < notes->nr; i++) {
		json_open(NULL, '{');
		note_json(scene, &notes->list[i]);
		json_close('}');
	}
	json_close(']');
}
