// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "flight.h"
#include "resume.h"
#include "util/calendar.h"
#include "util/util.h"

static int check_top(const struct output *out, FILE *file, const char *top)
{
	struct source *src = flight_open(file, out->name);
	const char *old;
	int err = 0;

	if (!src)
		return fail("%s; name another file, or add --force to replace it", failure());
	old = src->ops->frame(src)->setting.top;
	if (strcmp(old, top) != 0)
		err = fail("%s is a recording of cgroup %s; name another file, or add --force",
			   out->name, old);
	src->ops->close(src);
	return err;
}

/* The oldest key from which the rest fits in @limit, or else a record past the newest. */
static struct ring_record first_to_keep(struct ring *ring, u64 limit)
{
	struct ring_record past = ring->newest;
	u64 rest = RING_START;

	for_each_of(run, ring->runs, ring->nr_runs)
		rest += run->last.end - run->first.offset;
	for (ring_rewind(ring); ring_next(ring); rest -= ring->record.end - ring->record.offset) {
		if (rest <= limit && ring->record.flags & RING_KEY)
			return ring->record;
	}
	past.serial++;
	return past;
}

static int plan_shrinking(struct resumption *r, const struct output *out, u64 limit, bool shrink)
{
	struct ring_record kept = first_to_keep(&r->ring, limit);
	const struct ring_record *first = r->ring.nr_runs ? &r->ring.runs->first : &kept;

	r->keep_from = kept.serial;
	if (shrink || kept.serial == first->serial)
		return 0;
	return fail("%s has %s, and --max-size %s would drop %s of its %s, all before %s; %s",
		    out->name, bytes(out->size).s, bytes(limit).s,
		    long_duration(kept.now - first->now).s,
		    long_duration(r->ring.newest.now - first->now).s,
		    local_time(kept.wall, DATE_AND_TIME).s, "raise --max-size, or add --shrink");
}

int resume_examine(struct resumption *r, const struct output *out, const char *top, u64 limit,
		   bool shrink)
{
	struct ring *ring = &r->ring;
	struct recording_header header;

	ring->file = fdopen(fcntl(out->fd, F_DUPFD_CLOEXEC, 0), "r");
	if (!ring->file)
		return fail("cannot read %s: %m", out->name);
	if (fread(&header, sizeof(header), 1, ring->file) != 1 ||
	    memcmp(&header, &ring_file_header, sizeof(header)) != 0)
		return fail("%s exists, and is no recording of all cgroups; %s", out->name,
			    "name another file, or add --force to replace it");
	ring_index(ring);
	if (ferror(ring->file))
		return fail("cannot read %s: %m", out->name);

	r->last = ring->newest;
	r->last.end = MAX(r->last.end, RING_START);
	if (ring->nr_runs && check_top(out, ring->file, top))
		return -1;
	/* check_top() has moved the file's position. */
	ring->offset = 0;
	return out->size > limit ? plan_shrinking(r, out, limit, shrink) : 0;
}

static int copy_newest(int fd, void *arg)
{
	struct resumption *r = arg;
	struct ring *ring = &r->ring;

	r->last.end = RING_START;
	if (write_all(fd, &ring_file_header, sizeof(ring_file_header)))
		return -1;
	for (ring_rewind(ring); ring_next(ring);) {
		u64 size = ring->record.end - ring->record.offset;

		if (ring->record.serial < r->keep_from)
			continue;
		ring_read(ring, ring->record.offset, size);
		if (ring->payload.len != size || write_all(fd, ring->payload.data, size))
			return -1;
		r->last.end += size;
	}
	return ferror(ring->file) ? -1 : 0;
}

int resume_prepare(struct resumption *r, struct output *out)
{
	const struct ring *ring = &r->ring;
	bool turned = ring->nr_runs && ring->runs->first.offset > r->last.offset;

	if (r->keep_from)
		return output_rewrite(out, copy_newest, r);
	/* The next record may be shorter than the torn one that it replaces. */
	if (ring->torn && !turned && ftruncate(out->fd, (off_t)r->last.end))
		return fail("cannot write %s: %m", out->name);
	return 0;
}

void resume_free(struct resumption *r)
{
	if (r->ring.file)
		fclose(r->ring.file);
	ring_free(&r->ring);
	*r = (struct resumption){};
}
