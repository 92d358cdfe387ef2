/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file of --output. Opening it only locks it, so that a command can still be
 * refused with nothing changed. All that return an int give 0, or the result of fail().
 */
#ifndef PSISCOPE_OUTPUT_H
#define PSISCOPE_OUTPUT_H

#include "core/types.h"

/* What may be done to a file that has something in it. */
enum output_mode { OUTPUT_NEW, OUTPUT_REPLACE, OUTPUT_CONTINUE };

/**
 * struct output - an open output
 * @fd: its descriptor, which can also be read for OUTPUT_CONTINUE
 * @name: what the user calls it
 * @path: for a regular file that was named, its path without links; otherwise NULL
 * @regular: whether it is a regular file, which standard output may be too
 * @size: its size when it was opened
 * @created: whether output_open() made it
 * @cleared: whether output_clear() has been called
 */
struct output {
	int fd;
	const char *name;
	char *path;
	bool regular;
	u64 size;
	bool created;
	bool cleared;
};

/* @name is "-" for standard output. A new file is for its owner alone. */
int output_open(struct output *out, const char *name, enum output_mode mode);

/* Drop what the file has. Its owner, its mode and the links to it stay. */
int output_clear(struct output *out);

/* Have the file's entry in its directory written to the disk. */
int output_sync_name(const struct output *out);

/*
 * Put another file in its place, with the same owner and permissions. @fill writes that,
 * and returns 0 or -1 with errno set. The old file stays whole until the new one is.
 */
int output_rewrite(struct output *out, int (*fill)(int fd, void *arg), void *arg);

/* Close it, once its data is on the disk. */
int output_close(struct output *out);

/* Close it after a start that failed, and leave nothing of that start behind. */
void output_abandon(struct output *out);

#endif
