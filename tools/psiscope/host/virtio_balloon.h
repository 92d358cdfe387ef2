/* SPDX-License-Identifier: GPL-2.0 */
/* The balloon of a QEMU guest. Amounts are in bytes, and an int is 0 or the result of fail(). */
#ifndef PSISCOPE_VIRTIO_BALLOON_H
#define PSISCOPE_VIRTIO_BALLOON_H

#include "core/types.h"

/**
 * struct virtio_balloon - start it zeroed
 * @qmp: the connection
 * @path: the device's, among QEMU's objects
 * @ram: the guest's memory, with the balloon's
 * @size: the balloon's, at the latest reading
 * @available: the guest's free memory and page cache, by its latest report
 * @reported: when that came, in seconds; it tells a new one from an old
 * @target: the size that it was last asked to have
 * @first_size: the size that it had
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
	s64 reported;
	s64 target;
	s64 first_size;
	s64 first_interval;
	bool resized;
	bool polling;
};

/* Find it, have the guest report each second, and wait for a report. Close it in any case. */
int virtio_balloon_open(struct virtio_balloon *balloon, const char *socket);

/* Renew @size, @available and @reported. It fails if the guest does not run. */
int virtio_balloon_read(struct virtio_balloon *balloon);

int virtio_balloon_resize(struct virtio_balloon *balloon, s64 size);

/* Put back the size and the interval. */
int virtio_balloon_close(struct virtio_balloon *balloon);

#endif
