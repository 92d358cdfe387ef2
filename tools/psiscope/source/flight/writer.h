/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a flight recording. All that return an int give 0, or the result of fail(). */
#ifndef PSISCOPE_FLIGHT_WRITER_H
#define PSISCOPE_FLIGHT_WRITER_H

#include <aio.h>

#include "ring.h"

/**
 * struct writer - start it zeroed, but for the first three
 * @fd: the file, which writer_close() closes
 * @name: its path
 * @limit: the size that it must keep within, or 0
 * @last: the latest record in it
 * @started: whether this writer has written one
 * @durable: whether the file is one that can be synced
 * @key_size: of the latest key record
 * @since_key: the bytes from the beginning of that
 * @stream: the deflate stream that it began
 * @plain: room for a frame
 * @packed: and for its record
 * @sync: the latest request to have the file written out
 * @synced: the time of the record after which that was made
 */
struct writer {
	int fd;
	const char *name;
	u64 limit;
	struct ring_record last;
	bool started;
	bool durable;
	u64 key_size;
	u64 since_key;
	z_stream stream;
	struct bytes plain;
	struct bytes packed;
	struct aiocb sync;
	u64 synced;
};

/* Begin a recording in an empty file or a pipe. */
int writer_begin(struct writer *writer);

/* Or go on with one of the cgroup at @top. If it is above the limit, it loses its oldest part. */
int writer_resume(struct writer *writer, const char *top);

int writer_add(struct writer *writer, struct frame *frame);
int writer_close(struct writer *writer);

#endif
