/* SPDX-License-Identifier: GPL-2.0 */
/* The balloon of a QEMU guest. Amounts are in bytes, and an int is 0 or the result of fail(). */
#ifndef PSISCOPE_VIRTIO_BALLOON_H
#define PSISCOPE_VIRTIO_BALLOON_H

#include "core/types.h"

/**
 * struct virtio_balloon - start it zeroed
 * @qmp: the connection
 * @path: the device's, among QEMU's objects
 * @ram: the guest's memory that the balloon counts, with the balloon's own
 * @size: the balloon's, at the latest reading
 * @available: the guest's available memory by its latest report, or -1 if that has none
 * @free_or_cached: its free memory and page cache, which includes tmpfs, or -1 likewise
 * @reported: when that report came, in seconds; it tells a new one from an old
 * @target: the size that it was last asked to have
 * @first_interval: the seconds between two reports that it had, or 0 for none
 * @resized: whether it has been asked for any size
 * @polling: whether the interval has been set
 */
struct virtio_balloon {
	struct qmp *qmp;
	char path[256];
	s64 ram;
	s64 size;
	s64 available;
	s64 free_or_cached;
	s64 reported;
	s64 target;
	s64 first_interval;
	bool resized;
	bool polling;
};

/* Find it, and change nothing. Close it in any case. */
int virtio_balloon_open(struct virtio_balloon *balloon, const char *socket);

/* Have the guest report each second, and wait for a report. */
int virtio_balloon_start(struct virtio_balloon *balloon);

/* Renew @size and the guest's report. It fails if the guest does not run. */
int virtio_balloon_read(struct virtio_balloon *balloon);

int virtio_balloon_resize(struct virtio_balloon *balloon, s64 size);

/* Put back the interval and, if the balloon has been resized, leave it at @size. */
int virtio_balloon_close(struct virtio_balloon *balloon, s64 size);

#endif
