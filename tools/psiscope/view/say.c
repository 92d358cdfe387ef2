// SPDX-License-Identifier: GPL-2.0
/* Sentences, and the filling of their blanks. */
#include <stdarg.h>

#include "words.h"

#define SCREEN_COLUMNS	80

void say(FILE *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vfprintf(out, fmt, args);
	va_end(args);
	fputc('\0', out);
}

const char *next_sentence(const struct string *sentences, const char *before)
{
	const char *next = sentences->text;

	if (before)
		next = before + strlen(before) + 1;
	if (!sentences->len || next >= sentences->text + sentences->len)
		return NULL;
	return next;
}

void sentences_flush(struct string *sentences, const char *prefix, const char *indent)
{
	string_close(sentences);
	for (const char *one = NULL; (one = next_sentence(sentences, one));) {
		printf("%s%s", prefix, only_if(one != sentences->text, indent));
		escape(stdout, one, ESCAPE_TERMINAL);
		putchar('\n');
	}
	free(sentences->text);
}

size_t sentences_rows(struct string *sentences)
{
	size_t rows = 0;

	string_close(sentences);
	for (const char *one = NULL; (one = next_sentence(sentences, one));)
		rows += MAX(howmany(strlen(one), SCREEN_COLUMNS), 1);
	free(sentences->text);
	return rows;
}

void sentences_flush_json(struct json *json, const char *key, struct string *sentences)
{
	string_close(sentences);
	json_open(json, key, '[');
	for (const char *one = NULL; (one = next_sentence(sentences, one));)
		json_string(json, NULL, one + strspn(one, " "));
	json_close(json, ']');
	free(sentences->text);
}

static void name_task(FILE *out, u64 tid, const char *comm)
{
	if (tid)
		fprintf(out, "%s (%llu)", comm, tid);
	else if (!strcmp(comm, PSISCOPE_UNNAMED))
		fputs("various tasks", out);
	else
		fprintf(out, "%s (short-lived)", comm);
}

static void name_program(FILE *out, const struct program *program)
{
	if (program->count > 1)
		fprintf(out, "%s (%zu processes)", program->name, program->count);
	else
		name_task(out, program->pid, program->name);
}

void name_parties(FILE *out, const struct parties *parties)
{
	size_t nr = parties->nr_programs;

	if (!nr) {
		fputs("tasks", out);
		return;
	}
	name_program(out, &parties->programs[0]);
	if (nr == 1)
		return;
	if (nr == 2)
		fputs(" and ", out);
	else
		fputs(", ", out);
	name_program(out, &parties->programs[1]);
	if (nr > 2)
		fprintf(out, " and %zu more", nr - 2);
}

static void word_value(FILE *out, const struct value *value)
{
	switch (value->unit) {
	case UNIT_ABSENT:
		break;
	case UNIT_TEXT:
		fputs(value->text, out);
		break;
	case UNIT_COUNT:
		fprintf(out, "%llu", value->number);
		break;
	case UNIT_TIME:
		fputs(long_duration(value->number).s, out);
		break;
	case UNIT_BYTES:
		fputs(bytes(value->number).s, out);
		break;
	case UNIT_PERCENT:
		fputs(percent(value->number).s, out);
		break;
	case UNIT_TASK:
		name_task(out, value->number, value->text);
		break;
	case UNIT_CGROUP:
	case UNIT_GROUP:
		if (!value->cgroup)
			fprintf(out, "id %llu", value->number);
		else
			name_place(out, value->cgroup, value->unit == UNIT_GROUP);
		break;
	case UNIT_USE:
		fputs(use_words[value->number].words, out);
	}
}

/* A short path is no longer than a pronoun, and is clearer. */
static bool is_subject(const struct value *value, const struct cgroup *subject)
{
	return subject && value->cgroup == subject && has_short_name(subject);
}

void word_fact(FILE *out, const struct fact *fact, const struct parties *tasks,
	       const struct cgroup *subject)
{
	const char *sentence = fact_sentences[fact->kind];
	const struct value *value = fact->values;
	bool left_out = false;
	u64 count = 0;

	for (const char *c = sentence; *c; c++) {
		if (begins(c, " of {cgroup}") && is_subject(value, subject)) {
			c += strcspn(c, "{");
			value++;
		} else if (*c == '[' || *c == ']') {
			left_out = *c == '[' && value->unit == UNIT_ABSENT;
		} else if (*c == '\n') {
			fputc('\0', out);
		} else if (*c != '{') {
			if (!left_out)
				fputc(*c, out);
		} else if (begins(c, "{s}")) {
			fputs(plural(count), out);
		} else if (begins(c, "{tasks}")) {
			name_parties(out, tasks);
		} else if (begins(c, "{first}")) {
			fputs(only_if(!left_out && tasks->nr > 1, "the first "), out);
		} else if (is_subject(value, subject)) {
			fputs(only_if(c == sentence, "It"), out);
			fputs(only_if(c != sentence, "it"), out);
			value++;
		} else {
			if (value->unit == UNIT_COUNT)
				count = value->number;
			word_value(out, value++);
		}
		if (*c == '{')
			c += strcspn(c, "}");
	}
}

void tell_facts(FILE *out, const char *indent, const struct facts *facts)
{
	for_each_of(fact, facts->list, facts->nr) {
		fputs(indent, out);
		word_fact(out, fact, &(struct parties){}, NULL);
		fputc('\0', out);
	}
}
