/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that others read while it is replaced again and again. A thread writes it, since its disk
 * may stall. All that return an int give 0, or the result of fail().
 */
#ifndef PSISCOPE_TEXTFILE_H
#define PSISCOPE_TEXTFILE_H

#include "spool.h"

/**
 * struct textfile - start it zeroed
 * @path: the file, without links
 * @temporary: the name under which each version is written first
 * @spool: the version that waits for the disk. Nothing is written before spool_start() on it.
 * @is_failing: whether the latest could not be written
 */
struct textfile {
	char *path;
	char *temporary;
	struct spool spool;
	bool is_failing;
};

/*
 * See that @name can be replaced, and change nothing. A file that has something in it must be
 * named like node_exporter's, or else begin with @beginning.
 */
int textfile_open(struct textfile *file, const char *name, const char *beginning);
/* Queue a new version. One that cannot be written is reported, and is no failure. */
void textfile_replace(struct textfile *file, const char *text, size_t len);
/* Wait until that is written. */
void textfile_close(struct textfile *file);

#endif
