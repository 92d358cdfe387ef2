/* SPDX-License-Identifier: GPL-2.0 */
/* From the text or the binary form of a snapshot back to the snapshot. */
#ifndef PSISCOPE_PARSE_H
#define PSISCOPE_PARSE_H

#include "line.h"

/**
 * struct parser - the text of snapshots, line by line; start it zeroed
 * @group: the cgroup of @snap: the root, unless a group line came before it
 * @snap: the snapshot under way, or the one just finished
 * @path: the storage of @group's path
 * @grouped: whether a group line waits for its snapshot
 * @open: whether a snapshot is under way
 * @cpus: how many of its CPUs have begun
 * @seen: a bit per line of the group that it has had
 * @seen_cpu: the same for the latest CPU
 */
struct parser {
	struct psiscope_group group;
	struct psiscope_snapshot *snap;
	char *path;
	bool grouped;
	bool open;
	u32 cpus;
	u32 seen;
	u32 seen_cpu;
};

/* Whether lines with this key stand between a snapshot's first and its last. */
bool parser_is_row(const char *key);

/**
 * parser_feed() - take the next line; unknown and derived ones are ignored
 * @parser: the parser
 * @line: the line
 *
 * Return: 1 if that finished a valid snapshot, 0, or the result of fail().
 */
int parser_feed(struct parser *parser, const struct line *line);

/* Whether only its last line is missing from the snapshot under way. */
bool parser_complete(const struct parser *parser);

/* Fail if the text has ended in the middle of a snapshot. */
int parser_finish(const struct parser *parser);
void parser_free(struct parser *parser);

/**
 * parse_binary() - decode exactly one snapshot.bin
 * @snap: NULL or an earlier result, which is replaced
 * @data: its bytes
 * @len: their number
 *
 * Return: 0, or the result of fail().
 */
int parse_binary(struct psiscope_snapshot **snap, const void *data, size_t len);

/* If @text is "@subject absent REASON REMEDY", fail with those. */
int parse_absence(const char *text, const char *subject);

#endif
