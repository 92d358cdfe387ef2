/* SPDX-License-Identifier: GPL-2.0 */
/* Where the views get their data: the module, a saved file or an image. */
#ifndef PSISCOPE_SOURCE_H
#define PSISCOPE_SOURCE_H

#include "core/records.h"

/**
 * enum source_kind - how time passes in a source
 * @SOURCE_INSTANT: it does not: a saved snapshot or a crash dump
 * @SOURCE_LIVE: by itself, and each call samples afresh: a running kernel
 * @SOURCE_REPLAY: with each call of source_ops.next: a recording
 */
enum source_kind {
	SOURCE_INSTANT,
	SOURCE_LIVE,
	SOURCE_REPLAY,
};

/*
 * The callbacks of a walk. Their arguments last only for the call. A result
 * other than 0 ends the walk, and becomes its result.
 */
typedef int source_group_fn(const struct psiscope_group *group,
			    const struct psiscope_snapshot *snap, void *arg);
typedef int source_task_fn(const struct psiscope_task *task, void *arg);
/* One nested-keyed line without its newline, which the callback may alter. */
typedef int source_line_fn(char *line, void *arg);

struct source;

/**
 * struct source_ops - what a source can do
 * @snapshot: capture the group of the cgroup with the given id. The result is
 *	valid by psiscope_snapshot_valid(), belongs to the source, and lasts
 *	until the next operation.
 * @groups: walk the groups, of which there is at least one, parents first
 * @close: free the source
 * @next: step to the next sample. Returns 1, or 0 at the end, where the last
 *	sample stays current. The first is current from the start.
 * @tasks: walk the tasks that hold a PSI flag
 * @triggers: walk the lines of the ``triggers`` file
 * @findings: walk the lines of the ``check`` file. Without it, the core checks
 *	each of @groups, and the rest counts as skipped.
 * @events: walk the lines of the ``events`` file; in a recording, those that
 *	the latest step passed
 * @find: look up the argument of --cgroup, or NULL, faster than by @groups.
 *	The caller frees the path.
 * @watch: switch the watcher on until @close
 *
 * All from @next on may be NULL, which means unknown, never empty. Each
 * returns 0, or the result of fail().
 */
struct source_ops {
	int (*snapshot)(struct source *src, u64 cgroup,
			const struct psiscope_snapshot **snap);
	int (*groups)(struct source *src, source_group_fn *fn, void *arg);
	void (*close)(struct source *src);
	int (*next)(struct source *src);
	int (*tasks)(struct source *src, source_task_fn *fn, void *arg);
	int (*triggers)(struct source *src, source_line_fn *fn, void *arg);
	int (*findings)(struct source *src, source_line_fn *fn, void *arg);
	int (*events)(struct source *src, source_line_fn *fn, void *arg);
	int (*find)(struct source *src, const char *name,
		    struct psiscope_group *group);
	int (*watch)(struct source *src);
};

#define SOURCE_RELEASE_LEN	65

/**
 * struct source - the part of a source that views see; embed it, zeroed
 * @ops: its operations
 * @kind: how time passes in it
 * @psi_bug: whether the kernel has warned of an inconsistent task state
 * @irq_accounting: whether irq_full, if present, is being accounted
 * @release: the kernel's release, or "" if that is unknown
 * @watched: whether the watcher is on for us, or was for a recording
 * @cut: whether a recording has turned out to lack its end
 */
struct source {
	const struct source_ops *ops;
	enum source_kind kind;
	enum psiscope_answer psi_bug;
	enum psiscope_answer irq_accounting;
	char release[SOURCE_RELEASE_LEN];
	bool watched;
	bool cut;
};

/**
 * source_open() - open the module, or a file of any kind
 * @path: the file, "-" for standard input, or NULL for the module
 * @vmlinux: the file that --vmlinux names, or NULL
 *
 * Return: the source, or NULL after fail().
 */
struct source *source_open(const char *path, const char *vmlinux);

/* The module's files. Returns as source_open() does. */
struct source *module_open(void);

/**
 * image_probe() - whether a file is for image_open(), by its content
 * @fd: a regular file that is neither a recording nor a snapshot.bin. Its
 *	offset must stay as it is.
 *
 * Return: false for what may be text, such as a console log with stray NULs.
 */
bool image_probe(int fd);

/**
 * image_open() - open a guest's RAM or a crash dump
 * @path: its name, for messages
 * @fd: the file, read-only; the caller closes it after the source
 * @vmlinux: a file with the BTF and symbols that the image may lack, or NULL
 *
 * Return: the source, or NULL after fail().
 */
struct source *image_open(const char *path, int fd, const char *vmlinux);

#endif
