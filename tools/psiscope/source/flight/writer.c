// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flight.h"
#include "util/units.h"
#include "util/util.h"
#include "writer.h"

/* The oldest data goes from key to key: this much at most, or this part of the limit. */
#define KEY_DISTANCE	(256 << 10)
#define KEY_PART	16
/* But keys are no more than about one part in so many of the file, */
#define KEY_RARITY	4
/* which must have room for so many. */
#define KEYS_LEAST	3
/* What a power cut may cost. */
#define SYNC_NS		(2 * NSEC_PER_SEC)

static const struct recording_header file_header = {
	RECORDING_MAGIC, cpu_to_le32(RECORDING_FLIGHT)
};

static int cannot_write(const struct writer *w)
{
	return fail("cannot write %s: %m%s", w->name,
		    w->last.serial ? "; what it has so far opens" : "");
}

static int lock(struct writer *w)
{
	struct stat st;

	w->durable = !fstat(w->fd, &st) && S_ISREG(st.st_mode);
	if (w->durable && flock(w->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail("another recorder is writing %s", w->name);
	if (w->limit && !w->durable)
		return fail("--max-size needs a regular file, which %s is not", w->name);
	return 0;
}

int writer_begin(struct writer *w)
{
	w->last = (struct ring_record){ .end = RING_START };
	if (lock(w))
		return -1;
	return write_all(w->fd, &file_header, sizeof(file_header)) ? cannot_write(w) : 0;
}

static int copy_newest(struct writer *w, struct ring *ring)
{
	u64 rest = RING_START;
	bool copying = false;

	for_each_of(run, ring->runs, ring->nr_runs)
		rest += run->last.end - run->first.offset;
	if (writer_begin(w))
		return -1;
	for (ring_rewind(ring); ring_next(ring);) {
		u64 size = ring->record.end - ring->record.offset, end = w->last.end;

		copying |= rest <= w->limit && ring->record.flags & RING_KEY;
		rest -= size;
		bytes_reserve(&w->packed, size);
		if (copying && (pread(fileno(ring->file), w->packed.data, size,
				      (off_t)ring->record.offset) != size ||
				write_all(w->fd, w->packed.data, size)))
			return cannot_write(w);
		w->last = ring->record;
		w->last.end = end + (copying ? size : 0);
	}
	return fsync(w->fd) ? cannot_write(w) : 0;
}

/* The old file stays whole until the new one is. */
static int shrink(struct writer *w, struct ring *ring, mode_t mode)
{
	struct string name;
	int old = w->fd, err;

	string_open(&name);
	fprintf(name.file, "%s.XXXXXX", w->name);
	w->fd = mkostemp(string_close(&name), O_CLOEXEC);
	err = w->fd < 0 || fchmod(w->fd, mode) ? cannot_write(w) : copy_newest(w, ring);
	if (!err && rename(name.text, w->name))
		err = cannot_write(w);
	if (err && w->fd >= 0)
		unlink(name.text);
	free(name.text);
	close(old);
	return err;
}

static int check_top(const struct writer *w, FILE *file, const char *top)
{
	struct source *src = flight_open(file, w->name);
	const char *old = src ? src->ops->frame(src)->setting.top : NULL;
	int err = old ? 0 : -1;

	if (old && strcmp(old, top) != 0)
		err = fail("%s is a recording of cgroup %s; name another file, or add --force",
			   w->name, old);
	if (src)
		src->ops->close(src);
	return err;
}

static int resume_file(struct writer *w, FILE *file, const char *top)
{
	struct ring ring = { .file = file };
	struct recording_header header;
	struct stat st;
	int err = 0;

	if (fstat(w->fd, &st) || fread(&header, sizeof(header), 1, file) != 1 ||
	    memcmp(&header, &file_header, sizeof(header)) != 0)
		return fail("%s exists, and is no recording of all cgroups; %s", w->name,
			    "name another file, or add --force to replace it");
	ring_index(&ring);
	w->last = ring.nr_runs ? ring.runs[ring.nr_runs - 1].last :
				 (struct ring_record){ .end = RING_START };
	if (ring.nr_runs)
		err = check_top(w, file, top);
	if (!err && st.st_size > w->limit)
		err = shrink(w, &ring, st.st_mode & ACCESSPERMS);
	ring_free(&ring);
	return err;
}

int writer_resume(struct writer *w, const char *top)
{
	FILE *file;
	int err;

	if (lock(w))
		return -1;
	if (!lseek(w->fd, 0, SEEK_END))
		return writer_begin(w);
	file = fopen(w->name, "re");
	if (!file)
		return fail("cannot read %s: %m", w->name);
	err = resume_file(w, file, top);
	fclose(file);
	if (!err && lseek(w->fd, (off_t)w->last.end, SEEK_SET) < 0)
		return cannot_write(w);
	return err;
}

/* Leave the record in @w->packed. */
static int pack(struct writer *w, struct frame *frame, bool key)
{
	z_stream *z = &w->stream;
	struct ring_header header = {
		.mark = RING_MARK,
		.flags = cpu_to_le32((key ? RING_KEY : 0) | (w->started ? 0 : RING_FIRST)),
		.serial = cpu_to_le64(w->last.serial + 1),
		.now = cpu_to_le64(frame->now),
		.wall = cpu_to_le64(frame->wall),
	};
	u8 *payload;

	frame_encode(&w->plain, frame, key);
	if (w->plain.len > FRAME_BYTES_MAX)
		return fail("%zu cgroups are too many for one sample; choose some with --cgroup",
			    frame->nr_tracks);
	/* A table of codes for each frame would save next to nothing, and slow every search. */
	if (!z->state && deflateInit2(z, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_FIXED))
		return fail("out of memory");
	if (key)
		deflateReset(z);

	bytes_reserve(&w->packed, 2 * (sizeof(header) + w->plain.len));
	payload = w->packed.data + sizeof(header);
	z->next_in = w->plain.data;
	z->avail_in = w->plain.len;
	z->next_out = payload;
	z->avail_out = w->packed.size - sizeof(header);
	deflate(z, Z_SYNC_FLUSH);
	w->packed.len = z->next_out - w->packed.data;

	header.length = cpu_to_le32(z->next_out - payload);
	header.payload_crc = record_crc(payload, z->next_out - payload);
	header.header_crc = ring_header_crc(&header);
	memcpy(w->packed.data, &header, sizeof(header));
	if (key) {
		w->key_size = w->packed.len;
		w->since_key = 0;
	}
	return 0;
}

static bool key_is_due(const struct writer *w)
{
	u64 distance =
		MAX(MIN(KEY_DISTANCE, (w->limit ?: U64_MAX) / KEY_PART), KEY_RARITY * w->key_size);

	return !w->started || w->since_key >= MIN(distance, (w->limit ?: U64_MAX) / KEYS_LEAST);
}

/* What lies beyond the end of this lap is older than anything that the next writes over. */
static int wrap(struct writer *w, struct frame *frame)
{
	if (ftruncate(w->fd, (off_t)w->last.end) || lseek(w->fd, RING_START, SEEK_SET) < 0)
		return cannot_write(w);
	w->last.end = RING_START;
	return pack(w, frame, true);
}

/* In the background: the disk may be the very thing that stalls. */
static int sync_soon(struct writer *w)
{
	int state = w->synced ? aio_error(&w->sync) : 0;

	if (!w->durable || state == EINPROGRESS || (w->synced && w->last.now - w->synced < SYNC_NS))
		return 0;
	errno = state;
	w->sync = (struct aiocb){ .aio_fildes = w->fd, .aio_sigevent.sigev_notify = SIGEV_NONE };
	w->synced = state || aio_fsync(O_DSYNC, &w->sync) ? 0 : w->last.now;
	return w->synced ? 0 : cannot_write(w);
}

int writer_add(struct writer *w, struct frame *frame)
{
	if (pack(w, frame, key_is_due(w)))
		return -1;
	if (w->limit && w->last.end + w->packed.len > w->limit && w->last.end > RING_START &&
	    KEYS_LEAST * w->key_size <= w->limit && wrap(w, frame))
		return -1;
	if (w->limit &&
	    (KEYS_LEAST * w->key_size > w->limit || w->last.end + w->packed.len > w->limit))
		return fail("--max-size is too small for %zu cgroups; it takes at least %s",
			    frame->nr_tracks,
			    bytes(KEYS_LEAST * MAX(w->key_size, w->packed.len)).s);
	if (write_all(w->fd, w->packed.data, w->packed.len))
		return cannot_write(w);

	w->started = true;
	w->since_key += w->packed.len;
	w->last.end += w->packed.len;
	w->last.serial++;
	w->last.now = frame->now;
	return sync_soon(w);
}

int writer_close(struct writer *w)
{
	const struct aiocb *request = &w->sync;
	bool failed;

	while (w->synced && aio_error(request) == EINPROGRESS)
		aio_suspend(&request, 1, NULL);
	failed = w->started && w->durable && fdatasync(w->fd);
	failed |= w->fd >= 0 && close(w->fd);
	deflateEnd(&w->stream);
	free(w->plain.data);
	free(w->packed.data);
	return failed ? cannot_write(w) : 0;
}
