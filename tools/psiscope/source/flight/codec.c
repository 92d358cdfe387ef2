// SPDX-License-Identifier: GPL-2.0
/* Each function here both writes and reads, so that the two cannot come to differ. */
#include <limits.h>
#include <stdlib.h>

#include "codec.h"
#include "util/util.h"

/* No element of a list takes fewer bytes. */
#define ITEM_MIN	5
#define NUMBER_MAX	10
#define KEY_PARTS	(PART_NAME | PART_TOTALS | PART_AVERAGES)
#define USAGE_PARTS	(PART_GAUGES | PART_LIMITS | PART_DEVICES)

/**
 * struct codec - one pass over a frame
 * @bytes: what is written or read
 * @writing: which of the two
 * @at: how far they have been read
 * @bad: whether they have made no sense; all that is read after that is 0
 */
struct codec {
	struct bytes *bytes;
	bool writing;
	size_t at;
	bool bad;
};

void bytes_reserve(struct bytes *bytes, size_t size)
{
	if (size > bytes->size) {
		bytes->size = 2 * size;
		bytes->data = xrealloc(bytes->data, bytes->size);
	}
}

static void put_byte(struct bytes *bytes, u8 byte)
{
	bytes_reserve(bytes, bytes->len + 1);
	bytes->data[bytes->len++] = byte;
}

static u64 put_number(struct bytes *bytes, u64 value)
{
	u64 rest = value;

	for (; rest >= 0x80; rest >>= 7)
		put_byte(bytes, rest | 0x80);
	put_byte(bytes, rest);
	return value;
}

static u64 get_number(struct codec *c)
{
	const u8 *data = c->bytes->data;
	size_t end = c->bad ? 0 : MIN(c->bytes->len, c->at + NUMBER_MAX);
	u64 value = 0;

	for (size_t at = c->at, shift = 0; at < end; at++, shift += 7) {
		value |= (u64)(data[at] & 0x7f) << shift;
		if (data[at] < 0x80) {
			c->at = at + 1;
			return value;
		}
	}
	c->bad = true;
	return 0;
}

/* Write @value and return it, or return what is read in its place. */
static inline u64 number(struct codec *c, u64 value)
{
	if (c->writing)
		return put_number(c->bytes, value);
	/* Most have one byte, and a day has a hundred million. */
	if (c->at < c->bytes->len && c->bytes->data[c->at] < 0x80 && !c->bad)
		return c->bytes->data[c->at++];
	return get_number(c);
}

#define NUMBER(c, field)	((field) = number(c, field))

static u64 bounded(struct codec *c, u64 value, u64 most)
{
	value = number(c, value);
	c->bad |= value > most;
	return c->bad && !c->writing ? 0 : value;
}

/* A time in ns, kept to the microsecond. */
static void micros(struct codec *c, u64 *ns)
{
	u64 us = number(c, *ns / NSEC_PER_USEC);

	if (!c->writing)
		*ns = us * NSEC_PER_USEC;
}

static void string(struct codec *c, char *text, size_t size)
{
	size_t len = bounded(c, c->writing ? strlen(text) : 0, size - 1);

	for (size_t i = 0; c->writing && i < len; i++)
		put_byte(c->bytes, text[i]);
	if (c->writing)
		return;
	c->bad |= len > c->bytes->len - c->at;
	len = c->bad ? 0 : len;
	*(char *)mempcpy(text, c->bytes->data + c->at, len) = '\0';
	c->at += len;
}

static void path(struct codec *c, char **text)
{
	char copy[PATH_MAX];

	snprintf(copy, sizeof(copy), "%s", c->writing ? *text : "");
	string(c, copy, sizeof(copy));
	if (!c->writing) {
		free(*text);
		*text = xstrdup(copy);
	}
}

/* A mask, and the elements that are not 0 once @bias is added. Those beyond @nr are passed over. */
static void vector(struct codec *c, u64 *values, int nr, u64 bias)
{
	u64 mask = 0;

	for (int i = 0; c->writing && i < nr; i++)
		mask |= (u64)(values[i] + bias != 0) << i;
	mask = number(c, mask);
	for (int i = 0; !c->writing && i < nr; i++)
		values[i] = -bias;
	for (; mask; mask &= mask - 1) {
		int i = __builtin_ctzll(mask);
		u64 value = number(c, i < nr ? values[i] + bias : 0);

		if (i < nr)
			values[i] = value - bias;
	}
}

/* Code the length of a list, and when reading give it that many zeroed elements. */
static void *list_of(struct codec *c, void *list, size_t *nr, size_t size)
{
	*nr = bounded(c, *nr, c->writing ? *nr : (c->bytes->len - c->at) / ITEM_MIN);
	if (c->writing || !*nr)
		return list;
	/* So that it seldom moves from one frame to the next. */
	return memset(xrealloc(list, roundup(*nr, 16) * size), 0, *nr * size);
}

#define LIST(c, list, nr)	((list) = list_of(c, list, &(nr), sizeof(*(list))))

static void who(struct codec *c, struct psiscope_who *task)
{
	NUMBER(c, task->cgroup);
	NUMBER(c, task->tid);
	string(c, task->comm, sizeof(task->comm));
}

/* Growth is the difference of totals in microseconds, so that no rounding adds up. */
static void pressure(struct codec *c, struct track *track, u32 parts)
{
	u64 total[PSISCOPE_NR_STALLS] = {}, growth[PSISCOPE_NR_STALLS] = {};

	for (int s = 0; c->writing && s < PSISCOPE_NR_STALLS; s++) {
		total[s] = track->total[s] / NSEC_PER_USEC;
		growth[s] = total[s] - (track->total[s] - track->growth[s]) / NSEC_PER_USEC;
	}
	if (parts & PART_TOTALS) {
		track->states = bounded(c, track->states, BIT(PSISCOPE_NR_STALLS) - 1);
		vector(c, total, PSISCOPE_NR_STALLS, 0);
	}
	if (parts & PART_GROWTH)
		vector(c, growth, PSISCOPE_NR_STALLS, 0);
	for (int s = 0; !c->writing && s < PSISCOPE_NR_STALLS; s++) {
		track->growth[s] = growth[s] * NSEC_PER_USEC;
		track->total[s] = parts & PART_TOTALS ? total[s] * NSEC_PER_USEC :
							track->total[s] + track->growth[s];
	}
	if (parts & PART_AVERAGES)
		vector(c, track->avg, ARRAY_SIZE(track->avg), 0);
}

static void devices(struct codec *c, struct usage *usage)
{
	LIST(c, usage->devices, usage->nr_devices);
	for_each_of(device, usage->devices, usage->nr_devices) {
		string(c, device->number, sizeof(device->number));
		string(c, device->name, sizeof(device->name));
		string(c, device->line, sizeof(device->line));
		vector(c, device->limit, NR_IO_RATES, 1);
		vector(c, device->done, NR_IO_RATES, 0);
		micros(c, &device->busy);
	}
}

/* A bias of 1 makes 0 of NO_LIMIT. */
static void usage_parts(struct codec *c, struct track *track, u32 parts)
{
	struct usage *usage = &track->usage;

	if (parts & PART_COUNTERS) {
		vector(c, usage->counter, NR_COUNTERS, 0);
		NUMBER(c, usage->grown);
	}
	if (parts & PART_GAUGES)
		vector(c, usage->gauge, NR_GAUGES, 1);
	if (parts & PART_LIMITS) {
		usage->cgroup = track->group.id;
		NUMBER(c, usage->descendants);
		NUMBER(c, usage->has_memory);
		NUMBER(c, usage->idle);
		string(c, usage->cpu_max, sizeof(usage->cpu_max));
		micros(c, &usage->cpu_period);
	}
	if (parts & PART_DEVICES)
		devices(c, usage);
}

/* A "behind" line is of the task on the line before it. */
static void stalls(struct codec *c, struct track *track)
{
	LIST(c, track->stalls, track->nr_stalls);
	for_each_of(line, track->stalls, track->nr_stalls) {
		u64 kind = bounded(c, line->behind ? PSISCOPE_NR_WAITS : line->wait,
				   PSISCOPE_NR_WAITS - (line == track->stalls));

		line->behind = kind == PSISCOPE_NR_WAITS;
		if (line->behind) {
			line->who = line[-1].who;
			line->wait = line[-1].wait;
			who(c, &line->holder);
		} else {
			line->wait = kind;
			who(c, &line->who);
			string(c, line->site, sizeof(line->site));
		}
		micros(c, &line->ns);
	}
}

static void track_parts(struct codec *c, struct track *track, u32 parts)
{
	if (parts & PART_NAME) {
		NUMBER(c, track->group.parent);
		path(c, (char **)&track->group.path);
	}
	pressure(c, track, parts);
	usage_parts(c, track, parts);
	if (parts & PART_STALLS)
		stalls(c, track);
}

static void setting(struct codec *c, struct setting *s)
{
	string(c, s->via, sizeof(s->via));
	string(c, s->release, sizeof(s->release));
	string(c, s->boot, sizeof(s->boot));
	path(c, &s->top);
	NUMBER(c, s->has_stalls);
	NUMBER(c, s->has_host);
	NUMBER(c, s->sees_limits);
	NUMBER(c, s->cpus);
	NUMBER(c, s->page_size);
	NUMBER(c, s->self);
}

static void tasks(struct codec *c, struct frame *frame)
{
	NUMBER(c, frame->lost);
	LIST(c, frame->threads, frame->nr_threads);
	for_each_of(thread, frame->threads, frame->nr_threads) {
		who(c, &thread->who);
		NUMBER(c, thread->kernel);
		NUMBER(c, thread->background);
		NUMBER(c, thread->realtime);
		NUMBER(c, thread->cpu);
		NUMBER(c, thread->memory);
		micros(c, &thread->waited);
		NUMBER(c, thread->turns);
	}
}

void frame_encode(struct bytes *bytes, struct frame *frame, bool key)
{
	struct codec c = { .bytes = bytes, .writing = true };
	struct track **tracks = key ? frame->tracks : frame->changed;
	size_t nr = key ? frame->nr_tracks : frame->nr_changed;
	u64 id = 0;

	bytes->len = 0;
	if (key)
		setting(&c, &frame->setting);
	for (size_t i = 0; i < nr; i++) {
		struct track *track = tracks[i];
		u32 parts = track->parts;

		if (key)
			parts |= KEY_PARTS | (track->usage.cgroup ? USAGE_PARTS : 0);
		id += number(&c, track->group.id - id);
		track_parts(&c, track, number(&c, parts));
	}
	number(&c, 0);
	tasks(&c, frame);
	if (key)
		micros(&c, &frame->setting.interval);
}

bool frame_decode(struct frame *frame, struct bytes *bytes, bool key)
{
	struct codec c = { .bytes = bytes };

	if (key)
		setting(&c, &frame->setting);
	for (u64 id = 0, step; (step = bounded(&c, 0, U64_MAX - id));) {
		u32 parts = bounded(&c, 0, 2 * PART_GONE - 1);
		struct track *track;

		id += step;
		track = parts & PART_NAME ? frame_track(frame, id) : frame_find(frame, id);
		if (!track || frame->nr_tracks > FRAME_TRACKS_MAX)
			return false;
		frame_mark(frame, track, parts);
		track_parts(&c, track, parts);
	}
	tasks(&c, frame);
	if (key)
		frame->setting.interval = 0;
	if (key && c.at < bytes->len)
		micros(&c, &frame->setting.interval);
	return !c.bad;
}
