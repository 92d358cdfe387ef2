// SPDX-License-Identifier: GPL-2.0
/* A failed trial in words: what happened, what was wrong, and where in the tree's code. */
#include <sanitizer/common_interface_defs.h>
#include <string.h>

#include "runner.h"

/* The part of a path that lies within the tree, or NULL if it is not the tree's. */
static const char *in_tree(const char *path)
{
	return strstr(path, "kernel/sched/") ?: strstr(path, "include/linux/");
}

static void tell_frames(FILE *report, const struct line *line)
{
	for (int i = 0; i < line->nr_frames; i++) {
		/* One string for each function that is inlined there, then an empty one. */
		char names[4096] = "";

		__sanitizer_symbolize_pc(line->frames[i], "%f %s:%l", names, sizeof(names) - 1);
		for (const char *name = names; *name; name += strlen(name) + 1)
			if (in_tree(name))
				fprintf(report, "%20s in %.*s(), %s\n", "", (int)strcspn(name, " "),
					name, in_tree(name));
	}
}

static void tell_line(FILE *report, const struct line *line)
{
	if (!*line->text) {
		tell_frames(report, line);
		return;
	}
	fprintf(report, "%5llu.%09llu s  %s", line->time / NSEC_PER_SEC, line->time % NSEC_PER_SEC,
		line->text);
	if (line->repeats)
		fprintf(report, " (%d times from here on)", line->repeats + 1);
	fputc('\n', report);
}

/* Of a sanitizer's report, keep what it found and the frames that are the tree's. */
static void tell_sanitizer(FILE *report)
{
	FILE *errors = trial_errors();
	char text[1024], function[128];

	while (fgets(text, sizeof(text), errors) && !strstr(text, "SUMMARY")) {
		const char *found = strstr(text, "AddressSanitizer: ");
		const char *by = strstr(text, " by thread ");

		if (strstr(text, "runtime error"))
			fprintf(report, "Wrong: %s", in_tree(text) ?: text);
		else if (found)
			fprintf(report, "Wrong: AddressSanitizer finds: %.*s\n",
				(int)strcspn(found + 18, " "), found + 18);
		else if (by)
			fprintf(report, "%20s %.*s:\n", "", (int)(by - text), text);
		else if (in_tree(text) && sscanf(text, " #%*d %*s in %127s", function) == 1)
			fprintf(report, "%20s in %s(), %s", "", function, in_tree(text));
	}
}

void tell_story(FILE *report)
{
	int first = max(trial->nr_lines - MAX_LINES, 0), end = trial->nr_lines;
	const struct line *last = &trial->lines[(end + MAX_LINES - 1) % MAX_LINES];
	bool ends_in_stack = *trial->verdict && end && !*last->text;

	if (first)
		fprintf(report, "(%d earlier lines are left out)\n", first);
	for (int i = first; i < end - ends_in_stack; i++)
		tell_line(report, &trial->lines[i % MAX_LINES]);
	if (*trial->verdict)
		fprintf(report, "Wrong: %s\n", trial->verdict);
	else
		tell_sanitizer(report);
	if (ends_in_stack)
		tell_frames(report, last);
}
