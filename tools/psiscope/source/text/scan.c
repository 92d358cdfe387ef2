// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "clip.h"
#include "foreign.h"
#include "locate.h"
#include "parse.h"
#include "scan.h"
#include "util/util.h"
#include "verdict.h"

#define MIB		(1ULL << 20)
#define FILE_MAX	(1024 * MIB)
/* Text that is not ours, at a stretch. */
#define FOREIGN_MAX	(64 * MIB)

/* The line on which the snapshot of a cgroup began. */
struct header {
	u64 cgroup;
	u64 line;
};

/**
 * struct scan - a file, part read
 * @has: what it has given
 * @in: the file
 * @parser: the snapshot under way
 * @clip: the ends of its lines
 * @quoted: whether it is quoted in a mail, so that a reply may interrupt it
 * @verdict: the check under way
 * @headers: a tsearch() tree of the snapshots that have begun
 * @stray: where the latest run of rows outside any snapshot began, or 0
 * @stray_key: its key
 * @after_stray: whether the line before was such a one
 * @kind: what the file is if it turns out to have no snapshot, or NULL
 * @blamed: the line that a failure is about, if not the latest
 */
struct scan {
	struct contents *has;
	struct input *in;
	struct parser parser;
	struct clip clip;
	bool quoted;
	struct verdict verdict;
	void *headers;
	u64 stray;
	char stray_key[32];
	bool after_stray;
	const char *kind;
	u64 blamed;
};

static int by_cgroup(const void *left, const void *right)
{
	const struct header *a = left, *b = right;

	return (a->cgroup > b->cgroup) - (a->cgroup < b->cgroup);
}

static int take_header(struct scan *scan)
{
	const struct psiscope_group *group = &scan->parser.group;
	struct header *header = xzalloc(sizeof(*header)), *first;

	*header = (struct header){ group->id, scan->in->line };
	first = xtsearch(header, &scan->headers, by_cgroup);
	if (first == header)
		return 0;
	free(header);
	return fail("a second snapshot of cgroup %s begins here, and the first on line %llu; %s",
		    group->path, first->line, "keep one, or use 'psiscope record' for a series");
}

static int take_snapshot_line(struct scan *scan, enum line_type type, const struct line *line)
{
	struct parser *parser = &scan->parser;
	int done = parser_feed(parser, line);

	if (done < 0 || (type == LINE_HEADER && take_header(scan)))
		return -1;
	clip_note(&scan->clip, line, scan->in->line, parser->cpus);
	if (!done)
		return 0;

	if (clip_check(&scan->clip, &parser->group, parser->snap)) {
		scan->blamed = scan->clip.culprit;
		return -1;
	}
	contents_add_group(scan->has, &parser->group, parser->snap);
	return 0;
}

static int take_line(struct scan *scan, enum line_type type, char *text)
{
	struct contents *has = scan->has;
	struct psiscope_event event;
	struct line line;

	if (type == LINE_EVENT)
		*APPEND(has->events, has->nr_events) = xstrdup(text);
	if (type == LINE_END)
		text[strlen("end")] = '\0';
	if (line_parse(&line, text))
		return -1;

	switch (type) {
	case LINE_TASK:
		return line_task(&line, APPEND(has->tasks, has->nr_tasks));
	case LINE_TRIGGER:
		return line_trigger(&line, APPEND(has->triggers, has->nr_triggers));
	case LINE_UNREADABLE:
		has->unreadable_triggers = true;
		return 0;
	case LINE_VERDICT:
		has->checked = true;
		return verdict_feed(&scan->verdict, &line);
	case LINE_EVENT:
		return strcmp(line.key, "counters") != 0 ? line_event(&line, &event) : 0;
	default:
		return take_snapshot_line(scan, type, &line);
	}
}

static int take_foreign(struct scan *scan, char *text)
{
	const char *absent = strstr(text, "psi absent "), *bug = strstr(text, "psi_bug yes");
	u64 number;

	if (scan->parser.open && parse_u64(text + strspn(text, "> "), &number))
		return fail("a number alone; was the line above wrapped?");
	scan->kind = scan->kind ?: foreign_kind(text);

	if (bug && !follows_a_word(text, bug))
		scan->has->psi_bug = true;
	else if (!scan->has->unread_line && foreign_alarm(text))
		scan->has->unread_line = scan->in->line;
	return absent ? parse_absence(absent, "psi") : 0;
}

static int headless(struct scan *scan)
{
	scan->blamed = scan->stray;
	return fail("%s has no 'psiscope format=' line above it; save all of 'snapshot'",
		    scan->stray_key);
}

/* What only looks like a part of a snapshot where it stands becomes LINE_FOREIGN. */
static enum line_type in_context(struct scan *scan, enum line_type type, const char *text,
				 const char *start)
{
	bool quoted = text[strspn(text, " ")] == '>';
	bool open = scan->parser.open;

	if (open && scan->quoted && !quoted)
		return LINE_FOREIGN;
	if (type == LINE_HEADER)
		scan->quoted = quoted;
	if (type == LINE_END && !parser_complete(&scan->parser) && follows_a_word(text, start))
		return LINE_FOREIGN;
	return type;
}

/* Return 1 if the line was ours, 0 if not, or the result of fail(). */
static int scan_line(struct scan *scan, char *text)
{
	const char *encoding = foreign_encoding(text);
	bool after_stray = scan->after_stray;
	enum line_type type;
	char *start;

	if (encoding)
		return fail("this is %s", encoding);
	type = locate(text, &start);
	type = in_context(scan, type, text, start);

	/* Prose may quote rows. But rows up to an end are a snapshot that has lost its head. */
	if (text[strspn(text, "> ")])
		scan->after_stray = type == LINE_ROW && !scan->parser.open;
	if (type == LINE_ROW && !scan->parser.open) {
		if (!after_stray) {
			scan->stray = scan->in->line;
			snprintf(scan->stray_key, sizeof(scan->stray_key), "%.*s",
				 (int)strcspn(start, " "), start);
		}
		return 0;
	}
	if (type == LINE_END && !scan->parser.open)
		return after_stray && !follows_a_word(text, start) ? headless(scan) : 0;
	if (type == LINE_FOREIGN)
		return take_foreign(scan, text);

	if (strlen(text) == INPUT_LINE_MAX - 1)
		return fail("a line past the limit of %d bytes", INPUT_LINE_MAX - 2);
	return take_line(scan, type, start) ? -1 : 1;
}

static int scan_lines(struct scan *scan)
{
	struct input *in = scan->in;
	char buffer[INPUT_LINE_MAX];
	u64 ours = 0;

	while (input_line(in, buffer)) {
		int taken = scan_line(scan, buffer);

		if (taken < 0)
			return -1;
		if (taken && (scan->has->nr_groups || scan->parser.open))
			ours = in->offset;
		if (in->offset > FILE_MAX)
			return fail("past the limit of %llu MiB of text", FILE_MAX / MIB);
		if (in->offset - ours > FOREIGN_MAX)
			return fail("no snapshot within the limit of %llu MiB of other text",
				    FOREIGN_MAX / MIB);
	}
	if (scan->verdict.open)
		return fail("the text of 'check' is cut short: it has no result line");
	if (!scan->has->nr_groups && scan->stray && !scan->parser.open)
		return headless(scan);
	return parser_finish(&scan->parser);
}

static void keep_finding(const struct psiscope_finding *f, void *arg)
{
	struct contents *has = arg;

	*APPEND(has->findings, has->nr_findings) = *f;
}

static int no_snapshot(const struct scan *scan)
{
	const struct contents *has = scan->has;
	const struct input *in = scan->in;

	if (!in->offset)
		return fail("%s is empty", in->name);
	if (has->checked || has->nr_events || has->nr_tasks || has->nr_triggers)
		return fail("%s has some of the module's files, but no snapshot; %s", in->name,
			    "save 'snapshot' or 'cgroups' with them");
	if (scan->kind)
		return fail("%s is %s", in->name, scan->kind);
	if (in->magic[0] == '{' || input_begins(in, "[{") || input_begins(in, "[\n"))
		return fail("%s is JSON, with no snapshot in it; %s", in->name,
			    "give the output of 'psiscope show --raw', or a recording");
	return fail("%s:%llu: not a recording or an image, and no line up to here has %s",
		    in->name, in->line, "the 'psiscope format=' that begins a snapshot");
}

int scan_text(struct contents *has, struct input *in)
{
	struct scan scan = { .has = has, .in = in, .verdict.report = &has->result };
	struct stat st;
	int err;

	if (!fstat(fileno(in->file), &st) && st.st_size > FILE_MAX)
		return fail("%s: no recording or image, and past the limit of %llu MiB of text",
			    in->name, FILE_MAX / MIB);
	has->result = (struct psiscope_report){ .emit = keep_finding, .arg = has };
	err = scan_lines(&scan);
	parser_free(&scan.parser);
	free(scan.clip.ends);
	tdestroy(scan.headers, free);

	if (input_error(in))
		return -1;
	if (err)
		return fail("%s:%llu: %s", in->name, scan.blamed ?: in->line, failure());
	if (!has->nr_groups)
		return no_snapshot(&scan);
	contents_sort(has);
	return 0;
}
