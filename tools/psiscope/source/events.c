// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "events.h"
#include "text/line.h"

struct poll {
	struct events *events;
	bool old;
};

static void take_counters(struct events *events, const struct line *line)
{
	events->last.underflows = line_number(line, "underflows");
	events->last.missed = line_number(line, "missed");
	if (!events->counted)
		events->first = events->last;
	events->counted = true;
}

static int event_line(char *text, void *arg)
{
	struct poll *poll = arg;
	struct events *events = poll->events;
	struct psiscope_event event;
	char copy[PSISCOPE_LINE_MAX];
	struct line line;

	snprintf(copy, sizeof(copy), "%s", text);
	if (line_parse(&line, copy))
		return -1;
	if (!strcmp(line.key, "counters")) {
		take_counters(events, &line);
		return events->line ? events->line(text, events->arg) : 0;
	}

	if ((strcmp(line.key, "underflow") != 0 && strcmp(line.key, "late") != 0) ||
	    line_number(&line, "seq") <= events->seq)
		return 0;
	if (line_event(&line, &event))
		return -1;
	events->seq = event.seq;
	if (poll->old)
		return 0;
	events->underflows += event.underflow;
	if (events->line)
		return events->line(text, events->arg);
	return events->event(&event, events->arg);
}

int events_poll(struct events *events, struct source *src)
{
	struct poll poll = { events, src->kind == SOURCE_LIVE && !events->polled };

	if (!(src->gives & SOURCE_EVENTS) || (src->kind == SOURCE_LIVE && !src->watched) ||
	    (!events->event && !events->line))
		return 0;
	/* A saved file has no beginning but the module's: all that it counts is new. */
	events->counted |= src->kind == SOURCE_INSTANT;
	events->polled = true;
	return src->ops->events(src, event_line, &poll);
}

u64 events_lost(const struct events *events)
{
	u64 all = events->last.underflows - events->first.underflows;

	if (events->last.underflows < events->first.underflows)
		return 0;
	return all > events->underflows ? all - events->underflows : 0;
}
