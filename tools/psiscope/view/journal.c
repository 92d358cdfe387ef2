// SPDX-License-Identifier: GPL-2.0
/* An entry of a timeline as the fields of one in systemd's journal: see Documentation/fleet.rst. */
#include "model/names.h"
#include "words.h"

#define MESSAGE_ID	"6f1c1b0e8a7d4c52b3f49e5d27a80c13"
#define WARNING		"4"

/* Once it is escaped, a value has no newline, and so needs no length before it. */
static void put_field(FILE *out, const char *name, const char *value)
{
	if (!*value)
		return;
	fprintf(out, "%s=", name);
	escape(out, value, ESCAPE_TERMINAL);
	fputc('\n', out);
}

static void put_words(FILE *out, const char *name, struct string *words)
{
	put_field(out, name, string_close(words));
	free(words->text);
}

static void put_message(FILE *out, const struct entry *entry, u64 suppressed)
{
	struct string words;

	string_open(&words);
	entry_words[entry->kind].word(words.file, entry);
	fputc('.', words.file);
	if (entry->nr_remedies) {
		fputs(" Change: ", words.file);
		word_advice(words.file, entry->remedies->advice, NULL);
		fputc('.', words.file);
	}
	if (suppressed)
		fprintf(words.file, " (%llu more went untold: see 'psiscope timeline'.)",
			suppressed);
	put_words(out, "MESSAGE", &words);

	if (entry->nr_remedies && entry->remedies->advice->nr_changes) {
		string_open(&words);
		word_command(words.file, entry->remedies->advice);
		put_words(out, "PSISCOPE_COMMAND", &words);
	}
}

static void put_victim(FILE *out, const struct cgroup *cgroup)
{
	struct names names;

	names_of(&names, cgroup);
	put_field(out, "PSISCOPE_CGROUP", cgroup->path);
	put_field(out, "PSISCOPE_UNIT", names.unit);
	put_field(out, "PSISCOPE_CONTAINER", names.container);
	put_field(out, "PSISCOPE_POD", names.pod);
	/* With this, "journalctl -u" shows the entry among the unit's own. */
	if (!names.of_user)
		put_field(out, "OBJECT_SYSTEMD_UNIT", names.unit);
}

/* @culprit may be NULL. */
static void put_cause(FILE *out, const char *cause, const struct limit *limit,
		      const struct cgroup *culprit)
{
	struct names names;

	put_field(out, "PSISCOPE_CAUSE", cause);
	if (limit->file) {
		put_field(out, "PSISCOPE_LIMIT", limit->file);
		put_field(out, "PSISCOPE_LIMIT_CGROUP", limit->cgroup->path);
	}
	if (!culprit)
		return;
	names_of(&names, culprit);
	put_field(out, "PSISCOPE_CULPRIT", culprit->path);
	put_field(out, "PSISCOPE_CULPRIT_UNIT", names.unit);
}

void journal_fields(FILE *out, const struct entry *entry, u64 suppressed)
{
	const struct reason *root = entry_root(entry);

	fputs("MESSAGE_ID=" MESSAGE_ID "\nPRIORITY=" WARNING "\nSYSLOG_IDENTIFIER=psiscope\n", out);
	put_message(out, entry, suppressed);
	put_field(out, "PSISCOPE_KIND", entry_words[entry->kind].name);
	put_field(out, "PSISCOPE_START", rfc3339(entry->start.wall).s);
	if (entry->kill.placing != PLACED_NOWHERE)
		put_victim(out, entry->cgroup);
	if (entry->kind == ENTRY_INCIDENT) {
		put_field(out, "PSISCOPE_STATE", psiscope_state_names[root->state]);
		put_cause(out, cause_words[root->kind].name, &root->limit,
			  root->culprit.party.cgroup);
	} else {
		put_cause(out, kill_cause_name(entry->kill.cause), &entry->limit,
			  entry->kill.growth.cgroup);
	}
}
