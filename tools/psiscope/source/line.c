// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "core/names.h"
#include "line.h"
#include "util/util.h"

bool parse_u64(const char *text, u64 *value)
{
	if (!*text || text[strspn(text, "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(text, NULL, 10);
	return !errno;
}

int name_index(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++) {
		if (!strcmp(names[i], name))
			return i;
	}
	return -1;
}

static void unescape(char *to)
{
	const char *from = to;

	while (*from) {
		if (*from == '\\' && from[1] <= '3' &&
		    strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)((from[1] & 7) << 6 | (from[2] & 7) << 3 |
				       (from[3] & 7));
			from += 4;
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
}

int line_parse(struct line *line, char *text)
{
	char *rest, *word = strtok_r(text, " ", &rest);

	line->key = word ? word : "";
	line->nr = 0;
	while (word && (word = strtok_r(NULL, " ", &rest))) {
		char *value = strchr(word, '=');

		if (!value)
			return fail("'%.40s' in %s is not name=value", word, line->key);
		*value++ = '\0';
		if (line_find(line, word))
			return fail("%s has %.40s= twice", line->key, word);
		if (line->nr == LINE_PAIRS_MAX)
			return fail("%s has over %d pairs", line->key, LINE_PAIRS_MAX);
		unescape(value);
		line->pair[line->nr++] = (struct pair){ word, value };
	}
	return 0;
}

const char *line_find(const struct line *line, const char *name)
{
	for (int i = 0; i < line->nr; i++) {
		if (!strcmp(line->pair[i].name, name))
			return line->pair[i].value;
	}
	return NULL;
}

static const char *require(const struct line *line, const char *name)
{
	const char *text = line_find(line, name);

	if (!text)
		set_failure("%s lacks %s=; was the line cut or wrapped?", line->key, name);
	return text;
}

static int bounded(const struct line *line, const char *name, u64 limit, u64 *value)
{
	const char *text = require(line, name);

	if (!text)
		return -1;
	if (!parse_u64(text, value) || *value > limit)
		return fail("%s=%.40s in %s is not a whole number from 0 to %llu",
			    name, text, line->key, limit);
	return 0;
}

int line_u64(const struct line *line, const char *name, u64 *value)
{
	return bounded(line, name, U64_MAX, value);
}

int line_u32(const struct line *line, const char *name, u32 *value)
{
	u64 wide;

	if (bounded(line, name, U32_MAX, &wide))
		return -1;
	*value = wide;
	return 0;
}

int line_bool(const struct line *line, const char *name, bool *value)
{
	u64 wide;

	if (bounded(line, name, 1, &wide))
		return -1;
	*value = wide;
	return 0;
}

int line_enum(const struct line *line, const char *name,
	      const char *const *names, unsigned int *value)
{
	const char *text = require(line, name);
	int index;

	if (!text)
		return -1;
	index = name_index(names, text);
	if (index < 0)
		return fail("%s=%.40s in %s is not a known value", name, text, line->key);
	*value = index;
	return 0;
}

int line_bits(const struct line *line, const char *name,
	      const char *const *names, u32 *bits)
{
	const char *text = require(line, name);

	if (!text)
		return -1;
	for (*bits = 0; *text; text += strspn(text, ",")) {
		size_t len = strcspn(text, ",");

		for (int i = 0; names[i]; i++) {
			if (strlen(names[i]) == len && !memcmp(names[i], text, len))
				*bits |= BIT(i);
		}
		text += len;
	}
	return 0;
}

u64 line_number(const struct line *line, const char *name)
{
	const char *text = line_find(line, name);
	u64 value;

	return text && parse_u64(text, &value) ? value : 0;
}

int line_group(const struct line *line, struct psiscope_group *group)
{
	group->parent = line_number(line, "parent");
	group->truncated = line_number(line, "truncated");
	group->path = require(line, "path");
	return group->path ? line_u64(line, "id", &group->id) : -1;
}

int line_task(const struct line *line, struct psiscope_task *task)
{
	const char *comm = require(line, "comm");

	if (!comm || line_u32(line, "tid", &task->tid) ||
	    line_u32(line, "cpu", &task->cpu) ||
	    line_u64(line, "cgroup", &task->cgroup) ||
	    line_bits(line, "flags", psiscope_flag_names, &task->flags))
		return -1;
	snprintf(task->comm, sizeof(task->comm), "%s", comm);
	return 0;
}

int line_trigger(const struct line *line, struct psiscope_trigger *t)
{
	return line_u64(line, "cgroup", &t->cgroup) ||
	       line_enum(line, "state", psiscope_state_names, &t->state) ||
	       line_enum(line, "aggregator", psiscope_aggregator_names, &t->aggregator) ||
	       line_u64(line, "threshold_ns", &t->threshold) ||
	       line_u64(line, "window_ns", &t->window) ||
	       line_u64(line, "window_start", &t->window_start) ||
	       line_u64(line, "window_value", &t->window_value) ||
	       line_u64(line, "prev_growth", &t->prev_growth) ||
	       line_u64(line, "total_avgs", &t->total[PSISCOPE_AVGS]) ||
	       line_u64(line, "total_poll", &t->total[PSISCOPE_POLL]) ||
	       line_u64(line, "avg_total", &t->avg_total) ||
	       line_u64(line, "last_event", &t->last_event) ||
	       line_bool(line, "pending", &t->pending) ||
	       line_u64(line, "now", &t->now) ? -1 : 0;
}
