// SPDX-License-Identifier: GPL-2.0
/*
 * A frame of format 4 is a run of sections, each with a tag and a length. A reader passes over
 * a tag that it does not know. So new evidence needs a row in one of the two tables here, and
 * no new version.
 */
#include "util/util.h"
#include "wire.h"

#define KEY_PARTS	(PART_NAME | PART_TOTALS | PART_AVERAGES)
#define USAGE_PARTS	(PART_GAUGES | PART_LIMITS | PART_DEVICES | PART_USES)

static void times_vector(struct wire *w, u64 ns[PSISCOPE_NR_STALLS])
{
	u64 us[PSISCOPE_NR_STALLS];

	for (int s = 0; w->writing && s < PSISCOPE_NR_STALLS; s++)
		us[s] = ns[s] / NSEC_PER_USEC;
	wire_vector(w, us, PSISCOPE_NR_STALLS, 0);
	for (int s = 0; !w->writing && s < PSISCOPE_NR_STALLS; s++)
		ns[s] = us[s] * NSEC_PER_USEC;
}

static void name(struct wire *w, struct track *track)
{
	WIRE_NUMBER(w, track->group.parent);
	wire_path(w, (char **)&track->group.path);
	/* In a cgroup namespace, a recorder of format 3 wrote the root's path as "/..". */
	if (!w->writing && track->group.id == PSISCOPE_ROOT_CGROUP) {
		free((char *)track->group.path);
		track->group.path = xstrdup("/");
	}
}

static void totals(struct wire *w, struct track *track)
{
	track->states = wire_bounded(w, track->states, BIT(PSISCOPE_NR_STALLS) - 1);
	times_vector(w, track->total);
}

static void growth(struct wire *w, struct track *track)
{
	times_vector(w, track->growth);
	if (w->writing || track->parts & PART_TOTALS)
		return;
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++)
		track->total[s] += track->growth[s];
}

static void averages(struct wire *w, struct track *track)
{
	wire_vector(w, track->avg, ARRAY_SIZE(track->avg), 0);
}

static void counters(struct wire *w, struct track *track)
{
	wire_vector(w, track->usage.counter, NR_COUNTERS, 0);
	WIRE_NUMBER(w, track->usage.grown);
}

/* A bias of 1 makes 0 of NO_LIMIT. */
static void gauges(struct wire *w, struct track *track)
{
	wire_vector(w, track->usage.gauge, NR_GAUGES, 1);
}

static void limits(struct wire *w, struct track *track)
{
	struct usage *usage = &track->usage;

	usage->known = true;
	WIRE_NUMBER(w, usage->descendants);
	WIRE_NUMBER(w, usage->has_memory);
	WIRE_NUMBER(w, usage->idle);
	wire_string(w, usage->cpu_max, sizeof(usage->cpu_max));
	wire_time(w, &usage->cpu_period, NSEC_PER_USEC);
}

static void devices(struct wire *w, struct track *track)
{
	WIRE_LIST(w, track->usage.devices, track->usage.nr_devices);
	for_each_of(device, track->usage.devices, track->usage.nr_devices) {
		u64 amounts[NR_IO_RATES + 1] = { [NR_IO_RATES] = device->queued / NSEC_PER_MSEC };

		wire_string(w, device->number, sizeof(device->number));
		wire_string(w, device->name, sizeof(device->name));
		wire_string(w, device->line, sizeof(device->line));
		wire_vector(w, device->limit, NR_IO_RATES, 1);
		memcpy(amounts, device->done, sizeof(device->done));
		wire_vector(w, amounts, ARRAY_SIZE(amounts), 0);
		memcpy(device->done, amounts, sizeof(device->done));
		device->queued = amounts[NR_IO_RATES] * NSEC_PER_MSEC;
		wire_time(w, &device->busy, NSEC_PER_USEC);
	}
}

/* A line of the kind PSISCOPE_NR_WAITS is a part of the wait on the line before it. */
static void stalls(struct wire *w, struct track *track)
{
	WIRE_LIST(w, track->stalls.lines, track->stalls.nr);
	for_each_of(line, track->stalls.lines, track->stalls.nr) {
		u64 kind = line->wait;

		if (line->behind)
			kind = PSISCOPE_NR_WAITS;
		kind = wire_bounded(w, kind, PSISCOPE_NR_WAITS - (line == track->stalls.lines));
		line->behind = kind == PSISCOPE_NR_WAITS;
		if (line->behind) {
			line->who = line[-1].who;
			line->wait = line[-1].wait;
			wire_who(w, &line->holder);
		} else {
			line->wait = kind;
			wire_who(w, &line->who);
			wire_string(w, line->site, sizeof(line->site));
		}
		wire_time(w, &line->ns, NSEC_PER_USEC);
	}
}

static void gone(struct wire *w, struct track *track)
{
}

static void hot_cpus(struct wire *w, struct track *track)
{
	wire_time(w, &track->hot.sum, NSEC_PER_MSEC);
	WIRE_LIST(w, track->hot.list, track->hot.nr);
	for_each_of(hot, track->hot.list, track->hot.nr) {
		u64 both = wire_bounded(w, hot->cpu * PSISCOPE_NR_WAITS + hot->wait,
					PSISCOPE_MAX_CPUS * PSISCOPE_NR_WAITS);

		hot->cpu = both / PSISCOPE_NR_WAITS;
		hot->wait = both % PSISCOPE_NR_WAITS;
		wire_time(w, &hot->ns, NSEC_PER_MSEC);
	}
}

static void stretch(struct wire *w, struct track *track)
{
	u64 longer = MAX(track->stretch, 0), shorter = -(u64)MIN(track->stretch, 0);

	wire_time(w, &longer, NSEC_PER_USEC);
	wire_time(w, &shorter, NSEC_PER_USEC);
	track->stretch = (s64)(longer - shorter);
}

static void uses(struct wire *w, struct track *track)
{
	u64 kib[NR_USES];

	for (int i = 0; i < NR_USES; i++)
		kib[i] = track->usage.use[i] >> 10;
	wire_vector(w, kib, NR_USES, 0);
	for (int i = 0; i < NR_USES; i++)
		track->usage.use[i] = kib[i] << 10;
}

static void tuning(struct wire *w, struct track *track)
{
	struct tuning *t = &track->tuning;

	t->known = true;
	wire_vector(w, t->value, NR_TUNABLES, 0);
	wire_string(w, t->cpus, sizeof(t->cpus));
	wire_string(w, t->effective, sizeof(t->effective));
	WIRE_LIST(w, t->disks, t->nr_disks);
	for_each_of(disk, t->disks, t->nr_disks) {
		u64 flags = disk->has_cost | disk->encrypts << 1;

		wire_string(w, disk->number, sizeof(disk->number));
		wire_string(w, disk->lower, sizeof(disk->lower));
		WIRE_NUMBER(w, disk->latency_us);
		WIRE_NUMBER(w, flags);
		disk->has_cost = flags & BIT(0);
		disk->encrypts = flags & BIT(1);
		wire_vector(w, disk->best, NR_IO_RATES, 0);
	}
}

static void labels(struct wire *w, struct track *track)
{
	wire_path(w, &track->container);
	wire_path(w, &track->pod);
}

static void traffics(struct wire *w, struct track *track)
{
	WIRE_LIST(w, track->traffics.list, track->traffics.nr);
	for_each_of(traffic, track->traffics.list, track->traffics.nr) {
		wire_string(w, traffic->number, sizeof(traffic->number));
		wire_vector(w, traffic->done, NR_IO_RATES, 0);
		for (int direction = 0; direction < NR_DIRECTIONS; direction++)
			wire_time(w, &traffic->held[direction], NSEC_PER_USEC);
	}
}

/* The sections that list cgroups, by the bit of their part. The tag is that plus 16. */
#define FIRST_PART_TAG	16
static void (*const parts[])(struct wire *w, struct track *track) = {
	name, totals, growth, averages, counters, gauges, limits, devices, stalls, gone, hot_cpus,
	stretch, uses, tuning, labels, traffics,
};

void wire_parts(struct wire *w, struct track *track, u32 mask)
{
	for (; mask; mask &= mask - 1)
		parts[__builtin_ctz(mask)](w, track);
}

struct track *wire_track(struct wire *w, struct frame *frame, u64 id, u32 mask)
{
	struct track *track = frame_find(frame, id);

	if (!track && mask & PART_NAME && frame->nr_tracks < FRAME_TRACKS_MAX)
		track = frame_track(frame, id);
	if (track)
		frame_mark(frame, track, mask);
	else
		w->bad = true;
	return track;
}

void wire_names(struct wire *w, struct setting *s)
{
	if (!w->writing)
		s->host = (struct host){};
	wire_string(w, s->via, sizeof(s->via));
	wire_string(w, s->release, sizeof(s->release));
	wire_string(w, s->boot, sizeof(s->boot));
	wire_path(w, &s->top);
}

static void setting(struct wire *w, struct frame *frame)
{
	struct setting *s = &frame->setting;

	wire_names(w, s);
	WIRE_NUMBER(w, s->has);
	WIRE_NUMBER(w, s->cpus);
	WIRE_NUMBER(w, s->page_size);
	WIRE_NUMBER(w, s->self);
	wire_time(w, &s->interval, NSEC_PER_USEC);
}

static void doubts(struct wire *w, struct frame *frame)
{
	WIRE_NUMBER(w, frame->lost.no_room);
	WIRE_NUMBER(w, frame->lost.other);
	wire_time(w, &frame->lag, NSEC_PER_MSEC);
}

static void threads(struct wire *w, struct frame *frame)
{
	WIRE_LIST(w, frame->threads.list, frame->threads.nr);
	for_each_of(t, frame->threads.list, frame->threads.nr) {
		const struct {
			u64 *member;
			u64 unit;
		} fields[] = {
			{ &t->flags, 1 }, { &t->cpu, 1 }, { &t->memory, 1 }, { &t->grown, 1 },
			{ &t->turns, 1 }, { &t->waited, NSEC_PER_USEC },
			{ &t->blocked, NSEC_PER_USEC }, { &t->process, 1 },
			{ &t->ran, NSEC_PER_MSEC }, { &t->beside_idle, NSEC_PER_MSEC },
			{ &t->idle_cpu, 1 }, { &t->looks, 1 }, { &t->seen_blocked, NSEC_PER_MSEC },
			{ &t->read, 1 }, { &t->written, 1 }, { &t->calls, 1 },
		};
		u64 values[ARRAY_SIZE(fields)];

		wire_who(w, &t->who);
		wire_string(w, t->wchan, sizeof(t->wchan));
		for (int i = 0; w->writing && i < ARRAY_SIZE(fields); i++)
			values[i] = *fields[i].member / fields[i].unit;
		wire_vector(w, values, ARRAY_SIZE(values), 0);
		for (int i = 0; !w->writing && i < ARRAY_SIZE(fields); i++)
			*fields[i].member = values[i] * fields[i].unit;
	}
}

/* For those of the section before that have waited beside an idle CPU. */
static void affinities(struct wire *w, struct frame *frame)
{
	for_each_of(t, frame->threads.list, frame->threads.nr) {
		if (t->beside_idle)
			wire_string(w, t->allowed, sizeof(t->allowed));
	}
}

static void host(struct wire *w, struct frame *frame)
{
	struct host *h = &frame->setting.host;

	WIRE_NUMBER(w, h->has_systemd);
	WIRE_NUMBER(w, h->hidden);
	wire_string(w, h->mount, sizeof(h->mount));
	wire_string(w, h->mounted, sizeof(h->mounted));
}

static void sightings(struct wire *w, struct frame *frame)
{
	WIRE_NUMBER(w, frame->sightings.looks);
	WIRE_LIST(w, frame->sightings.list, frame->sightings.nr);
	for_each_of(sighting, frame->sightings.list, frame->sightings.nr) {
		wire_who(w, &sighting->who);
		WIRE_NUMBER(w, sighting->cpu);
		wire_vector(w, sighting->seen, PSISCOPE_NR_STALLS, 0);
	}
}

static void logged(struct wire *w, struct frame *frame)
{
	struct logged *log = &frame->logged;

	if (!w->writing)
		logged_free(log);
	WIRE_LIST(w, log->kills, log->nr_kills);
	for_each_of(kill, log->kills, log->nr_kills) {
		u64 values[] = { kill->cause, kill->count, kill->limit, kill->memory };

		wire_path(w, &kill->path);
		wire_path(w, &kill->limited);
		wire_who(w, &kill->victim);
		wire_vector(w, values, ARRAY_SIZE(values), 0);
		kill->cause = KILL_UNEXPLAINED;
		if (values[0] < NR_KILL_CAUSES)
			kill->cause = values[0];
		kill->count = values[1];
		kill->limit = values[2];
		kill->memory = values[3];
	}
	WIRE_LIST(w, log->refusals, log->nr_refusals);
	for_each_of(path, log->refusals, log->nr_refusals)
		wire_path(w, path);
}

/* The sections of the frame as a whole, by their tags. */
enum { TAG_SETTING, TAG_DOUBTS, TAG_THREADS, TAG_SIGHTINGS, TAG_AFFINITIES, TAG_HOST, TAG_LOGGED };
static void (*const wholes[])(struct wire *w, struct frame *frame) = {
	setting, doubts, threads, sightings, affinities, host, logged,
};

/* Append what has been written to @body, if anything, as a section; and empty it. */
static void put_section(struct bytes *bytes, u64 tag, struct bytes *body)
{
	struct wire w = { .bytes = bytes, .writing = true };

	if (!body->len)
		return;
	wire_number(&w, tag);
	wire_number(&w, body->len);
	bytes_reserve(bytes, bytes->len + body->len);
	memcpy(bytes->data + bytes->len, body->data, body->len);
	bytes->len += body->len;
	body->len = 0;
}

static void put_part(struct wire *w, const struct frame *frame, int bit, bool key)
{
	struct track **tracks = frame->changed;
	size_t nr = frame->nr_changed;
	u64 id = 0;

	if (key) {
		tracks = frame->tracks;
		nr = frame->nr_tracks;
	}
	for (size_t i = 0; i < nr; i++) {
		u32 mask = tracks[i]->parts;

		if (key)
			mask |= KEY_PARTS;
		if (key && tracks[i]->usage.known)
			mask |= USAGE_PARTS;
		if (key && tracks[i]->tuning.known)
			mask |= PART_TUNING;
		if (key && tracks[i]->container)
			mask |= PART_LABELS;
		if (!(mask & BIT(bit)))
			continue;
		id += wire_number(w, tracks[i]->group.id - id);
		parts[bit](w, tracks[i]);
	}
}

void frame_encode(struct bytes *bytes, struct frame *frame, bool key)
{
	const bool wanted[] = {
		[TAG_SETTING]	= key,
		[TAG_DOUBTS]	= frame->lost.no_room || frame->lost.other || frame->lag,
		[TAG_THREADS]	= frame->threads.nr,
		[TAG_SIGHTINGS]	= frame->sightings.looks,
		[TAG_AFFINITIES] = true,
		[TAG_HOST]	= key && frame->setting.has & HAS_COUNTERS,
		[TAG_LOGGED]	= frame->logged.nr_kills || frame->logged.nr_refusals,
	};
	struct bytes body = {};
	struct wire w = { .bytes = &body, .writing = true };

	bytes->len = 0;
	for (int tag = 0; tag < ARRAY_SIZE(wholes); tag++) {
		if (wanted[tag])
			wholes[tag](&w, frame);
		put_section(bytes, tag, &body);
	}
	for (int bit = 0; bit < ARRAY_SIZE(parts); bit++) {
		put_part(&w, frame, bit, key);
		put_section(bytes, FIRST_PART_TAG + bit, &body);
	}
	free(body.data);
}

static void get_part(struct wire *w, struct frame *frame, u64 bit)
{
	for (u64 id = 0; w->at < w->end && !w->bad;) {
		struct track *track;

		id += wire_bounded(w, 0, U64_MAX - id);
		track = wire_track(w, frame, id, BIT(bit));
		if (track)
			parts[bit](w, track);
	}
}

bool frame_decode(struct frame *frame, struct bytes *bytes)
{
	struct wire w = { .bytes = bytes };

	while (w.at < bytes->len && !w.bad) {
		u64 tag, len;

		w.end = bytes->len;
		tag = wire_number(&w, 0);
		len = wire_number(&w, 0);
		if (len > w.end - w.at)
			return false;
		w.end = w.at + len;
		if (tag < ARRAY_SIZE(wholes))
			wholes[tag](&w, frame);
		else if (tag >= FIRST_PART_TAG && tag < FIRST_PART_TAG + ARRAY_SIZE(parts))
			get_part(&w, frame, tag - FIRST_PART_TAG);
		w.at = w.end;
	}
	return !w.bad && frame->setting.top;
}
