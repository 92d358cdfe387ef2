// SPDX-License-Identifier: GPL-2.0
/*
 * A cgroup that does little is read only once in two minutes, which is too late to say when its
 * limit changed or refused a fork. inotify tells of both at no cost in between. Its watches come
 * out of an allowance that the service manager needs too, so only so many cgroups get them.
 */
#include <sys/inotify.h>
#include <unistd.h>

#include "collect.h"
#include "util/util.h"

#define WATCHED_MAX	1024
/* All of a cgroup's files are read as its watch begins, so only so many begin in one frame. */
#define NEW_MAX		64
/* A limit that is lifted stays for the frame in which it acted, and shows in the next. */
#define REREADS		2
#define QUEUE_BYTES	16384

static int add_watch(const struct collector *c, int dir, const char *name, u32 events)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", dir, name);
	return inotify_add_watch(c->inotify, path, events);
}

/* pids.events is there only while the cgroup has that controller, so this may be called again. */
static void watch(const struct collector *c, const struct track *track, int rereads)
{
	struct collected *collected = track->collected;
	int dir = hierarchy_open_cgroup(&c->hierarchy, &track->group);
	int before = collected->pids_watch;

	collected->rereads = rereads;
	if (!collected->dir_watch)
		collected->dir_watch = add_watch(c, dir, ".", IN_CLOSE_WRITE);
	collected->pids_watch = add_watch(c, dir, "pids.events", IN_MODIFY);
	if (before > 0 && before != collected->pids_watch)
		inotify_rm_watch(c->inotify, before);
	if (dir >= 0)
		close(dir);
}

/* The kernel keeps the watches of a cgroup that is removed. */
void watches_remove(struct collector *c, const struct collected *collected)
{
	if (!collected->dir_watch)
		return;
	inotify_rm_watch(c->inotify, collected->dir_watch);
	inotify_rm_watch(c->inotify, collected->pids_watch);
	c->nr_watched--;
}

static int by_number(const void *left, const void *right)
{
	return compare(*(const u32 *)left, *(const u32 *)right);
}

/* The watches that have fired, sorted. What does not fit in one read waits for the next frame. */
static void read_fired(const struct collector *c, struct ids *fired)
{
	char queue[QUEUE_BYTES] ATTRIBUTE(aligned(8));
	ssize_t len = read(c->inotify, queue, sizeof(queue));

	for (ssize_t at = 0; at < len;) {
		const struct inotify_event *event = (const void *)&queue[at];

		/* Such files as cgroup.procs are written often, and hold no limit. */
		if (event->wd > 0 && !(event->len && begins(event->name, "cgroup.")))
			*APPEND(fired->list, fired->nr) = event->wd;
		at += (ssize_t)sizeof(*event) + event->len;
	}
	SORT(fired->list, fired->nr, by_number);
}

static bool has_fired(const struct ids *fired, int watch)
{
	return fired->nr && bsearch(&watch, fired->list, fired->nr, sizeof(u32), by_number);
}

/* A cgroup that lives for one frame is not worth a watch. */
void watches_collect(struct collector *c)
{
	struct ids fired = {};
	int begun = 0;

	if (c->inotify < 0)
		return;
	read_fired(c, &fired);
	for_each_of(track, c->frame.tracks, c->frame.nr_tracks) {
		struct collected *collected = (*track)->collected;

		if (!collected || (*track)->group.id == PSISCOPE_ROOT_CGROUP)
			continue;
		collected->rereads = MAX(collected->rereads - 1, 0);
		if (has_fired(&fired, collected->dir_watch)) {
			watch(c, *track, REREADS);
		} else if (has_fired(&fired, collected->pids_watch)) {
			collected->rereads = MAX(collected->rereads, 1);
		} else if (!collected->dir_watch && !((*track)->parts & PART_NAME) &&
			   c->nr_watched < WATCHED_MAX && begun < NEW_MAX) {
			watch(c, *track, 1);
			c->nr_watched++;
			begun++;
		}
	}
	free(fired.list);
}
