// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "events.h"
#include "line.h"

struct poll {
	struct events *events;
	bool old;
	source_line_fn *fn;
	void *arg;
};

static int event_line(char *text, void *arg)
{
	char copy[PSISCOPE_LINE_MAX];
	struct poll *poll = arg;
	struct events *events = poll->events;
	struct line line;
	bool underflow;

	snprintf(copy, sizeof(copy), "%s", text);
	if (line_parse(&line, copy))
		return -1;

	if (!strcmp(line.key, "counters")) {
		events->last.underflows = line_number(&line, "underflows");
		events->last.missed = line_number(&line, "missed");
		if (!events->counted)
			events->first = events->last;
		events->counted = true;
		return poll->fn(text, poll->arg);
	}

	underflow = !strcmp(line.key, "underflow");
	if ((!underflow && strcmp(line.key, "late") != 0) ||
	    line_number(&line, "seq") <= events->seq)
		return 0;
	events->seq = line_number(&line, "seq");
	if (poll->old)
		return 0;
	events->underflows += underflow;
	return poll->fn(text, poll->arg);
}

int events_poll(struct events *events, struct source *src, source_line_fn *fn, void *arg)
{
	struct poll poll = { events, src->kind == SOURCE_LIVE && !events->polled, fn, arg };

	if (!src->ops->events || (src->kind == SOURCE_LIVE && !src->watched))
		return 0;
	events->polled = true;
	return src->ops->events(src, event_line, &poll);
}

u64 events_lost(const struct events *events)
{
	u64 all = events->last.underflows - events->first.underflows;

	return all > events->underflows ? all - events->underflows : 0;
}
