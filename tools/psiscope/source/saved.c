// SPDX-License-Identifier: GPL-2.0
/* A saved snapshot.bin, or the module's text files somewhere in a log. */
#include <ctype.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/binary.h"
#include "input.h"
#include "parse.h"
#include "source.h"
#include "util/util.h"

#define MIB		(1ULL << 20)
#define FILE_MAX	(1024 * MIB)
/* Text that is not ours, at a stretch. */
#define FOREIGN_MAX	(64 * MIB)
#define BINARY_MAX	(33 * MIB)
#define KEY_MAX		32

/* The lines that are kept as they are, by the file that they came from. */
enum list { TASKS, TRIGGERS, FINDINGS, ANOMALIES, NR_LISTS, SNAPSHOT, FOREIGN };

struct saved_group {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
	u64 line;
};

struct saved {
	struct source src;
	struct source_ops ops;
	struct saved_group *groups;
	size_t nr_groups;
	char **lines[NR_LISTS];
	size_t nr_lines[NR_LISTS];
};

static struct saved *saved_of(struct source *src)
{
	return container_of(src, struct saved, src);
}

static int saved_snapshot(struct source *src, u64 cgroup,
			  const struct psiscope_snapshot **snap)
{
	struct saved *saved = saved_of(src);

	for (size_t i = 0; i < saved->nr_groups; i++) {
		*snap = saved->groups[i].snap;
		if (saved->groups[i].group.id == cgroup)
			return 0;
	}
	return fail("the file has no cgroup with id %llu", cgroup);
}

static int saved_groups(struct source *src, source_group_fn *fn, void *arg)
{
	struct saved *saved = saved_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < saved->nr_groups; i++)
		err = fn(&saved->groups[i].group, saved->groups[i].snap, arg);
	return err;
}

static int walk(struct source *src, enum list list, source_line_fn *fn, void *arg)
{
	struct saved *saved = saved_of(src);
	int err = 0;

	for (size_t i = 0; !err && i < saved->nr_lines[list]; i++) {
		char *copy = xstrdup(saved->lines[list][i]);

		err = fn(copy, arg);
		free(copy);
	}
	return err;
}

static int saved_tasks(struct source *src, source_task_fn *fn, void *arg)
{
	struct task_walk tasks = { fn, arg };

	return walk(src, TASKS, parse_task, &tasks);
}

static int saved_triggers(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, TRIGGERS, fn, arg);
}

static int saved_findings(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, FINDINGS, fn, arg);
}

static int saved_events(struct source *src, source_line_fn *fn, void *arg)
{
	return walk(src, ANOMALIES, fn, arg);
}

static void saved_close(struct source *src)
{
	struct saved *saved = saved_of(src);

	for (size_t i = 0; i < saved->nr_groups; i++) {
		free((char *)saved->groups[i].group.path);
		free(saved->groups[i].snap);
	}
	for (int list = 0; list < NR_LISTS; list++) {
		for (size_t i = 0; i < saved->nr_lines[list]; i++)
			free(saved->lines[list][i]);
		free((void *)saved->lines[list]);
	}
	free(saved->groups);
	free(saved);
}

static void add_group(struct saved *saved, const struct psiscope_group *group,
		      const struct psiscope_snapshot *snap, u64 line)
{
	struct saved_group *added;

	saved->groups = xgrow(saved->groups, saved->nr_groups, sizeof(*added));
	added = &saved->groups[saved->nr_groups++];
	added->group = *group;
	added->group.path = xstrdup(group->path);
	added->line = line;
	copy_snapshot(&added->snap, snap);
}

static bool begins(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Which file a line is from, going by its key and its first pair. */
static enum list classify(const char *text)
{
	size_t len = strcspn(text, " ");
	const char *rest = text + len + strspn(text + len, " ");
	char key[KEY_MAX] = "";

	if (len >= sizeof(key))
		return FOREIGN;
	memcpy(key, text, len);

	if (!strcmp(key, "end") && !*rest)
		return SNAPSHOT;
	if (rest[strcspn(rest, " =")] != '=')
		return FOREIGN;
	if (!strcmp(key, "psiscope"))
		return strstr(rest, "format=") ? SNAPSHOT : FOREIGN;
	if (!strcmp(key, "group"))
		return strstr(rest, "path=") ? SNAPSHOT : FOREIGN;
	if (parser_wants(key))
		return SNAPSHOT;
	if (begins(text, "task tid="))
		return TASKS;
	if (begins(text, "trigger cgroup=") || begins(text, "unreadable cgroup="))
		return TRIGGERS;
	if (begins(text, "underflow seq=") || begins(text, "late seq="))
		return ANOMALIES;
	if ((begins(text, "result status=") && strstr(rest, " undecided=")) ||
	    begins(rest, "severity=error cgroup=") || begins(rest, "severity=warning cgroup="))
		return FINDINGS;
	return FOREIGN;
}

/*
 * Skip whatever a prompt, a console or a CI system has put before a line, by
 * trying each place where a word could begin, except within a pair.
 */
static enum list find_key(char **text)
{
	bool boundary = true, in_pair = false;

	for (char *p = *text; *p; p++) {
		enum list list = boundary && islower((u8)*p) ? classify(p) : FOREIGN;

		if (list != FOREIGN) {
			*text = p;
			return list;
		}
		in_pair = *p == '=' || (in_pair && *p != ' ');
		boundary = !in_pair && !isalnum((u8)*p) && !strchr("._-/", *p);
	}
	return FOREIGN;
}

static int take_foreign(struct saved *saved, const struct parser *parser, const char *text)
{
	const char *absent = strstr(text, "psi absent ");
	u64 number;

	if (parser->open && parse_u64(text, &number))
		return fail("a number alone; was the line above wrapped?");
	return absent ? parse_info(&saved->src, absent) : 0;
}

static int take_line(struct saved *saved, struct parser *parser, enum list list,
		     char *text, u64 number)
{
	struct psiscope_trigger trigger;
	struct psiscope_task task;
	struct line line;
	int done;

	if (list != SNAPSHOT) {
		size_t n = saved->nr_lines[list]++;

		saved->lines[list] = (char **)xgrow((void *)saved->lines[list], n, sizeof(char *));
		saved->lines[list][n] = xstrdup(text);
	} else if (!parser->open && begins(text, "end")) {
		return 0;
	}

	if (line_parse(&line, text))
		return -1;
	if (list == TASKS)
		return line_task(&line, &task);
	if (!strcmp(line.key, "trigger"))
		return line_trigger(&line, &trigger);

	done = parser_feed(parser, &line);
	if (done > 0)
		add_group(saved, &parser->group, parser->snap, number);
	return done < 0 ? -1 : 0;
}

static int read_lines(struct saved *saved, struct input *in, struct parser *parser)
{
	char buffer[INPUT_LINE_MAX];
	u64 ours = 0;

	while (input_line(in, buffer)) {
		char *text = buffer;
		enum list list = find_key(&text);

		if (in->offset > FILE_MAX)
			return fail("past the limit of %llu MiB of text", FILE_MAX / MIB);
		if (list == FOREIGN) {
			if (in->offset - ours > FOREIGN_MAX)
				return fail("no snapshot within the limit of %llu MiB of other text",
					    FOREIGN_MAX / MIB);
			if (take_foreign(saved, parser, text))
				return -1;
			continue;
		}
		if (strlen(buffer) == INPUT_LINE_MAX - 1)
			return fail("a line past the limit of %d bytes", INPUT_LINE_MAX - 2);
		if (take_line(saved, parser, list, text, in->line))
			return -1;
		if (saved->nr_groups || parser->open)
			ours = in->offset;
	}
	if (saved->nr_lines[FINDINGS] &&
	    !begins(saved->lines[FINDINGS][saved->nr_lines[FINDINGS] - 1], "result "))
		return fail("the text of 'check' is cut short: it has no result line");
	return parser_finish(parser);
}

static int by_id(const void *left, const void *right)
{
	const struct saved_group *a = left, *b = right;

	if (a->group.id != b->group.id)
		return a->group.id < b->group.id ? -1 : 1;
	return (a->line > b->line) - (a->line < b->line);
}

static int read_text(struct saved *saved, struct input *in)
{
	struct parser parser = {};
	struct stat st;
	int err;

	if (!fstat(fileno(in->file), &st) && st.st_size > FILE_MAX)
		return fail("%s: no recording or image, and past the limit of %llu MiB of text",
			    in->name, FILE_MAX / MIB);
	err = read_lines(saved, in, &parser);
	parser_free(&parser);
	if (input_error(in))
		return -1;
	if (err)
		return fail("%s:%llu: %s", in->name, in->line, failure());
	if (!in->offset)
		return fail("%s is empty", in->name);
	if (!saved->nr_groups)
		return fail("%s:%llu: not a recording or an image, and no line up to here has %s",
			    in->name, in->line, "the 'psiscope format=' that begins a snapshot");

	/* Ids rise with time, so parents stay first. */
	qsort(saved->groups, saved->nr_groups, sizeof(*saved->groups), by_id);
	for (size_t i = 1; i < saved->nr_groups; i++) {
		const struct saved_group *g = &saved->groups[i];

		if (g->group.id == g[-1].group.id)
			return fail("%s:%llu: a second snapshot of cgroup %s ends here, %s %llu; %s",
				    in->name, g->line, g->group.path, "and the first on line",
				    g[-1].line, "keep one, or use 'psiscope record' for a series");
	}
	return 0;
}

static int read_binary(struct saved *saved, struct input *in)
{
	const struct psiscope_group root = { .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	struct psiscope_snapshot *snap = NULL;
	void *data = xrealloc(NULL, BINARY_MAX);
	size_t len = input_read(in, data, BINARY_MAX);
	int err = input_error(in);

	if (!err && parse_binary(&snap, data, len))
		err = fail("%s: %s", in->name, failure());
	if (!err)
		add_group(saved, &root, snap, 0);
	free(snap);
	free(data);
	return err;
}

struct source *saved_open(const struct input *input)
{
	struct saved *saved = xzalloc(sizeof(*saved));
	struct input in = *input;

	if (input_begins(&in, PSISCOPE_BINARY_MAGIC) ? read_binary(saved, &in) :
						       read_text(saved, &in)) {
		saved_close(&saved->src);
		return NULL;
	}

	saved->ops = (struct source_ops){
		.snapshot = saved_snapshot,
		.groups = saved_groups,
		.close = saved_close,
		.tasks = saved->nr_lines[TASKS] ? saved_tasks : NULL,
		.triggers = saved->nr_lines[TRIGGERS] ? saved_triggers : NULL,
		.findings = saved->nr_lines[FINDINGS] ? saved_findings : NULL,
		.events = saved->nr_lines[ANOMALIES] ? saved_events : NULL,
	};
	saved->src.ops = &saved->ops;
	return &saved->src;
}
