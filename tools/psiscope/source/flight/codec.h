/* SPDX-License-Identifier: GPL-2.0 */
/* A frame as bytes: see Documentation/formats.rst. */
#ifndef PSISCOPE_FLIGHT_CODEC_H
#define PSISCOPE_FLIGHT_CODEC_H

#include "util/frame.h"

/* Some 100,000 cgroups take this much. */
#define FRAME_BYTES_MAX		(16U << 20)
#define FRAME_TRACKS_MAX	(1U << 18)

/* @len bytes, in room for @size. Start it zeroed, and free @data. */
struct bytes {
	u8 *data;
	size_t len;
	size_t size;
};

void bytes_reserve(struct bytes *bytes, size_t size);

/* Replace @bytes with @frame, which is not changed. A @key frame needs none before it. */
void frame_encode(struct bytes *bytes, struct frame *frame, bool key);

/* Add what @bytes say to an open frame. Returns false if they make no sense. */
bool frame_decode(struct frame *frame, struct bytes *bytes, bool key);

#endif
