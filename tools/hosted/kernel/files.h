/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls on pressure files. Errors are negative, as in the kernel. */
#ifndef HOSTED_FILES_H
#define HOSTED_FILES_H

#include "kernel.h"

/* An address that copy_from_user() cannot read. */
#define BAD_ADDRESS	((const char *)8)

extern const char *const resource_names[NR_RESOURCES];

/**
 * struct handle - an open pressure file
 * @group: NULL for a file in /proc
 * @ops: what implements the file
 * @trigger: of a cgroup's file
 * @drained: its cgroup has removed or hidden it
 * @poller: an epoll instance that has the file, if @watched
 * @watch: the observer's
 */
struct handle {
	struct file file;
	struct group *group;
	enum resource resource;
	const struct proc_ops *ops;
	struct kernfs_open_file of;
	void *trigger;
	bool drained, watched;
	poll_table poller;
	struct watch *watch;
	struct handle *next;
};

extern struct handle *handles;

/**
 * file_open() - open a pressure file; returns an ERR_PTR() on failure
 * @group: or NULL for /proc/pressure
 * @resource: which of its files
 * @cred: who opens it for writing; NULL to open it for reading
 */
struct handle *file_open(struct group *group, enum resource resource, const struct cred *cred);

/** file_read() - the whole file as a string */
ssize_t file_read(struct handle *handle, char *text, size_t size);
ssize_t file_write(struct handle *handle, const char *bytes, size_t size);

/** file_poll() - poll(2) without waiting */
__poll_t file_poll(struct handle *handle);

/** file_watch() - wait for POLLPRI from now on, as epoll does */
void file_watch(struct handle *handle);
void file_close(struct handle *handle);

/** serve_pollers() - poll each watched file whose wait queue has been woken */
void serve_pollers(void);

/* proc.c */
struct proc_dir_entry {
	char path[32];
	unsigned int mode;
	const struct proc_ops *ops;
};

/** proc_entry() - the @n'th file or directory that PSI has made in /proc, or NULL */
const struct proc_dir_entry *proc_entry(int n);
const struct proc_dir_entry *proc_find(enum resource resource);

/* cgroup.c */
extern const struct proc_ops cgroup_file_ops;

#endif
