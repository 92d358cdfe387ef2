// SPDX-License-Identifier: GPL-2.0
/* A failed trial in words: what happened, what was wrong, and where in the tree's code. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

/* Any frame that is told from now on is where it went wrong. */
static bool wrong_is_told;

/* The part of a path that lies within the tree, or NULL if it is not the tree's. */
static const char *in_tree(const char *path)
{
	return strstr(path, "kernel/sched/") ?: strstr(path, "include/linux/");
}

static void tell_place(FILE *report, const char *function, const char *path)
{
	fprintf(report, "%20s in %s(), %.*s\n", "", function, (int)strcspn(path, " "), path);
	if (wrong_is_told && !*trial->finding.place)
		SET_TEXT(trial->finding.place, "%.63s", function);
}

static void tell_wrong(FILE *report)
{
	fprintf(report, "Wrong: %s\n", trial->finding.text);
	wrong_is_told = true;
}

/* addr2line gives two lines for each function that is inlined there: its name, and the place. */
static void tell_frame(FILE *report, const void *address)
{
	char command[64], function[128], place[1024];
	Dl_info library;
	FILE *lines;

	if (!dladdr(address, &library) || fnmatch("*.so", library.dli_fname, 0))
		return;
	setenv("BUILD", library.dli_fname, true);
	SET_TEXT(command, "addr2line -fie \"$BUILD\" %tx",
		 (char *)address - 1 - (char *)library.dli_fbase);
	lines = popen(command, "r");
	while (fscanf(lines, "%127s %1023[^\n]", function, place) == 2)
		if (in_tree(place))
			tell_place(report, function, in_tree(place));
	pclose(lines);
}

static void tell_frames(FILE *report, const struct line *line)
{
	for (int i = 0; i < line->nr_frames; i++)
		tell_frame(report, line->frames[i]);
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

		text[strcspn(text, "\n")] = '\0';
		if (strstr(text, "runtime error")) {
			SET_TEXT(trial->finding.text, "%.500s", in_tree(text) ?: text);
			tell_wrong(report);
		} else if (found) {
			SET_TEXT(trial->finding.text, "AddressSanitizer finds: %.*s",
				 (int)strcspn(found + 18, " "), found + 18);
			tell_wrong(report);
		} else if (by) {
			fprintf(report, "%20s %.*s:\n", "", (int)(by - text), text);
		} else if (in_tree(text) && sscanf(text, " #%*d %*s in %127s", function) == 1) {
			tell_place(report, function, in_tree(text));
		}
	}
}

static void tell_story(FILE *report)
{
	int first = max(trial->nr_lines - MAX_LINES, 0), end = trial->nr_lines;
	const struct line *last = &trial->lines[(end + MAX_LINES - 1) % MAX_LINES];
	bool ends_in_stack = *trial->finding.kind && end && !*last->text;

	wrong_is_told = false;
	if (first)
		fprintf(report, "(%d earlier lines are left out)\n", first);
	for (int i = first; i < end - ends_in_stack; i++)
		tell_line(report, &trial->lines[i % MAX_LINES]);
	if (*trial->finding.text)
		tell_wrong(report);
	else
		tell_sanitizer(report);
	if (!wrong_is_told) {
		SET_TEXT(trial->finding.text, "PSI crashes");
		tell_wrong(report);
	}
	if (ends_in_stack)
		tell_frames(report, last);
}

void narrate(const struct test *test, char *story, size_t size)
{
	FILE *report = size ? fmemopen(story, size - 1, "w") : fopen("/dev/null", "w");

	trial->nr_given = trial->nr_choices;
	trial->narrate = true;
	trial_run(test);
	trial->narrate = false;
	tell_story(report);
	fclose(report);
}
