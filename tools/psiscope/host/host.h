/* SPDX-License-Identifier: GPL-2.0 */
/* This machine's /proc and cgroup files. None of them is PSI's, so reading disturbs nothing. */
#ifndef PSISCOPE_HOST_H
#define PSISCOPE_HOST_H

#include <limits.h>

#include "model/frame.h"

/* text_file.c. A text may be altered unless it is empty, and lasts until the next is read. */

/* The text of a small file, or "" if it cannot be read. */
char *text_file(int dir, const char *name);
/* The sum of the numbers on the lines that begin with @key, as in "nr_throttled 5". */
u64 text_sum(const char *text, const char *key);

/**
 * struct kept_files - files that stay open, since opening costs more than reading
 * @dir: their directory, which it takes over; or -1
 * @in_parts: whether the kernel may give a file in several reads
 * @failed: whether a file could not be read, for another cause than that it does not exist
 * @files: those that are open
 * @nr: their number
 */
struct kept_files {
	int dir;
	bool in_parts;
	bool failed;
	struct kept_file {
		const char *name;
		int fd;
	} *files;
	size_t nr;
};

/* As text_file(). @name must last until kept_files_close(). */
char *kept_text(struct kept_files *kept, const char *name);
/* Whether descriptor @fd can stay open, and still leave enough for all else. */
bool may_stay_open(int fd);
/* Leaves it with no directory. */
void kept_files_close(struct kept_files *kept);

/* proc.c */

/**
 * struct task - a reading of one thread in /proc
 * @thread: its name, flags and CPU, its process's memory, and its waits since it began
 * @state: its letter
 * @start: when it began, in ns since the boot
 * @ran: its time on a CPU, ns
 * @threads: how many its process has
 * @parent: the pid of that one's parent
 */
struct task {
	struct thread thread;
	char state;
	u64 start;
	u64 ran;
	u64 threads;
	u32 parent;
};

/* The unit of the times in /proc/stat and in a task's "stat". */
u64 tick_ns(void);
/* Fill in all but its times. Returns false if it has gone. */
bool task_read(struct task *task, u32 tid);
void task_read_times(struct task *task);
void task_read_wchan(struct task *task);
/* The pid of a task's process, or 0 if it has gone. */
u32 task_process(u32 tid);
/* The path of a task's v2 cgroup, as text_file() would give it; or NULL. */
const char *task_cgroup(u32 tid);
/* The resident bytes of a process. This is far less work for the kernel than task_read(). */
u64 process_memory(u32 pid);
/* Whether the tids in /proc are the kernel's own, as the module and kcore give them. */
bool tids_are_global(void);

/*
 * A process's bytes and calls so far, as in struct thread; its
 * @parent or 0; and when they were read.
 */
struct io_totals {
	u32 pid;
	u32 parent;
	u64 read;
	u64 written;
	u64 calls;
	u64 read_at;
};

/* Fill in the bytes and the calls. Returns false if the process has gone, or hides them. */
bool process_read_io(struct io_totals *process);

/* Some tids or pids. Start it zeroed, and free @list. */
struct ids {
	u32 *list;
	size_t nr;
};

/* Append the numbers among a directory's names, or those in a text. */
void ids_list(struct ids *ids, const char *path);
void ids_parse(struct ids *ids, const char *text);

/* A walk over all threads, the newest first. Start it zeroed. */
struct task_walk {
	bool begun;
	struct ids processes;
	struct ids threads;
};

/* Do task_read() on the next. Returns false at the end. */
bool task_walk_next(struct task_walk *walk, struct task *task);
/* Leaves it zeroed. */
void task_walk_end(struct task_walk *walk);

/* layers.c: fill in @disk->lower and @disk->encrypts. Returns false for a partition. */
bool disk_read_layer(struct disk_tuning *disk);

/* hierarchy.c */

/**
 * struct hierarchy - the v2 hierarchy, as it is mounted
 * @top: the directory of the mount, or -1
 * @mount: its name
 * @top_path: the path of the cgroup there, as /proc would give it; "" for the root
 */
struct hierarchy {
	int top;
	char mount[PATH_MAX];
	char *top_path;
};

void hierarchy_open(struct hierarchy *hierarchy);
void hierarchy_close(struct hierarchy *hierarchy);
/* A bit for each enum controller that may have limits which are not in view. */
u32 hierarchy_hidden(const struct hierarchy *hierarchy);
/* The directory of @group, or -1. */
int hierarchy_open_cgroup(const struct hierarchy *hierarchy, const struct psiscope_group *group);
/* Append the ids in the file @name of @group, unless that has gone. */
void hierarchy_read_ids(const struct hierarchy *hierarchy, const struct psiscope_group *group,
			const char *name, struct ids *ids);
/* The path of a task's cgroup from the top of the mount, as task_cgroup() gives it; or NULL. */
const char *hierarchy_path_of(const struct hierarchy *hierarchy, u32 tid);
/* The id of the cgroup at such a path; 0 if there is none, or for NULL. */
u64 hierarchy_id_at(const struct hierarchy *hierarchy, const char *path);
/* Set @name to what --cgroup takes for that of process @pid. Returns 0, or the result of fail(). */
int name_cgroup_of(u32 pid, char name[PATH_MAX]);

#endif
