// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "locate.h"
#include "parse.h"
#include "util/util.h"

#define KEY_MAX		32
/* A sentence may quote a key and a pair or two. */
#define QUOTED_PAIRS	2

/* The pairs that make up @text, or 0 if there is any other word but a last, cut one. */
static int count_pairs(const char *text)
{
	int pairs = 0;

	while (*text) {
		bool pair = text[strcspn(text, " =")] == '=';

		text += strcspn(text, " ");
		text += strspn(text, " ");
		if (!pair && *text)
			return 0;
		pairs += pair;
	}
	return pairs;
}

/* Going by the key and the first pair. */
static enum line_type classify(const char *key, const char *rest)
{
	static const struct {
		const char *key;
		const char *first;
		enum line_type type;
	} forms[] = {
		{ "psiscope", "format=", LINE_HEADER },
		{ "group", "id=", LINE_GROUP },
		{ "task", "tid=", LINE_TASK },
		{ "trigger", "cgroup=", LINE_TRIGGER },
		{ "unreadable", "cgroup=", LINE_UNREADABLE },
		{ "underflow", "seq=", LINE_EVENT },
		{ "late", "seq=", LINE_EVENT },
		{ "counters", "watching=", LINE_EVENT },
		{ NULL, "severity=error cgroup=", LINE_VERDICT },
		{ NULL, "severity=warning cgroup=", LINE_VERDICT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		if ((!forms[i].key || !strcmp(key, forms[i].key)) && begins(rest, forms[i].first))
			return forms[i].type;
	}
	if (parser_is_row(key))
		return LINE_ROW;
	if (!strcmp(key, "result") && begins(rest, "status="))
		return LINE_VERDICT;
	return LINE_FOREIGN;
}

bool follows_a_word(const char *text, const char *start)
{
	while (start > text && strchr(" '\"`(", start[-1]))
		start--;
	return start > text && islower((u8)start[-1]);
}

static enum line_type try_at(const char *text, const char *start)
{
	size_t len = strcspn(start, " `");
	const char *rest = start + len + strspn(start + len, " ");
	char key[KEY_MAX] = "";
	enum line_type type;
	int pairs;

	if (len >= sizeof(key))
		return LINE_FOREIGN;
	memcpy(key, start, len);

	/* A code fence may close on the same line. */
	if (!strcmp(key, "end"))
		return !rest[strspn(rest, "` ")] || count_pairs(rest) ? LINE_END : LINE_FOREIGN;
	type = classify(key, rest);
	pairs = type == LINE_FOREIGN ? 0 : count_pairs(rest);
	if (pairs <= (follows_a_word(text, start) ? QUOTED_PAIRS : 0))
		return LINE_FOREIGN;

	/* Other programs print lines that begin so. */
	if (!strcmp(key, "result") && !strstr(rest, " undecided="))
		return LINE_FOREIGN;
	if (type == LINE_GROUP && !strstr(rest, " path="))
		return LINE_FOREIGN;
	return type;
}

enum line_type locate(char *text, char **start)
{
	bool boundary = true, in_pair = false;

	/* Try each place where a word could begin, except within a pair. */
	for (char *p = text; *p; p++) {
		enum line_type type = boundary && islower((u8)*p) ? try_at(text, p) : LINE_FOREIGN;

		if (type != LINE_FOREIGN) {
			*start = p;
			return type;
		}
		in_pair = *p == '=' || (in_pair && *p != ' ');
		boundary = !in_pair && !isalnum((u8)*p) && !strchr("._-/", *p);
	}
	*start = text;
	return LINE_FOREIGN;
}
