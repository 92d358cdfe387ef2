/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A frame as bytes: see Documentation/formats.rst. Each function that takes a struct wire
 * both writes and reads, so that the two cannot come to differ.
 */
#ifndef PSISCOPE_WIRE_H
#define PSISCOPE_WIRE_H

#include "model/frame.h"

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

/* Add what @bytes say to an open frame, in format 4 or 3. Returns false if they make no sense. */
bool frame_decode(struct frame *frame, struct bytes *bytes);
bool frame_decode_3(struct frame *frame, struct bytes *bytes, bool key);

/**
 * struct wire - one pass over some bytes
 * @bytes: what is written or read
 * @writing: which of the two
 * @at: how far they have been read
 * @end: and how far they may be
 * @bad: whether they have made no sense; all that is read after that is 0
 */
struct wire {
	struct bytes *bytes;
	bool writing;
	size_t at;
	size_t end;
	bool bad;
};

u64 wire_long_number(struct wire *w, u64 value);

/* Write @value and return it, or return what is read in its place. */
static inline u64 wire_number(struct wire *w, u64 value)
{
	/* Most have one byte, and a day has a hundred million. */
	if (w->at < w->end && w->bytes->data[w->at] < 0x80)
		return w->bytes->data[w->at++];
	return wire_long_number(w, value);
}

#define WIRE_NUMBER(w, field)	((field) = wire_number(w, field))

/* A number that makes no sense above @most. */
u64 wire_bounded(struct wire *w, u64 value, u64 most);
/* A time in ns, kept as a whole number of @unit. */
void wire_time(struct wire *w, u64 *ns, u64 unit);
void wire_string(struct wire *w, char *text, size_t size);
/* A string that is allocated. */
void wire_path(struct wire *w, char **text);
void wire_who(struct wire *w, struct psiscope_who *who);
/* A mask, and the elements that are not 0 once @bias is added. Any beyond @nr are passed over. */
void wire_vector(struct wire *w, u64 *values, int nr, u64 bias);
/* The length of a list. When reading, the list gets that many zeroed elements. */
void *wire_list(struct wire *w, void *list, size_t *nr, size_t size);

#define WIRE_LIST(w, list, nr) \
	((list) = (typeof(list))wire_list(w, (void *)(list), &(nr), sizeof(typeof(*(list)))))

/* sections.c has these for both formats: some parts of a track, and the strings of a setting. */
void wire_parts(struct wire *w, struct track *track, u32 parts);
void wire_names(struct wire *w, struct setting *setting);
/* When reading: the track @id, marked with @parts. NULL if there can be none. */
struct track *wire_track(struct wire *w, struct frame *frame, u64 id, u32 parts);

#endif
