// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

const char *const resource_names[NR_RESOURCES] = { "io", "memory", "cpu", "irq" };

struct handle *handles;

struct handle *file_open(struct group *group, enum resource resource, const struct cred *cred)
{
	const struct proc_dir_entry *entry = proc_find(resource);
	struct handle *handle;
	int error;

	if (group ? resource == RES_IRQ && !tree->irq_time : !entry)
		return ERR_PTR(-ENOENT);
	handle = malloc(sizeof(*handle));
	*handle = (struct handle){
		.file = { .f_cred = cred ?: caller.core.cred,
			  .f_mode = FMODE_READ | (cred ? FMODE_WRITE : 0) },
		.group = group,
		.resource = resource,
		.ops = group ? &cgroup_file_ops : entry->ops,
	};
	error = handle->ops->proc_open ? handle->ops->proc_open(NULL, &handle->file) : 0;
	if (error) {
		free(handle);
		return ERR_PTR(error);
	}
	handle->next = handles;
	handles = handle;
	return handle;
}

ssize_t file_read(struct handle *handle, char *text, size_t size)
{
	ssize_t result = -EIO;
	loff_t position = 0;

	if (handle->ops->proc_read)
		result = handle->ops->proc_read(&handle->file, text, size - 1, &position);
	text[max(result, 0)] = '\0';
	return result;
}

ssize_t file_write(struct handle *handle, const char *bytes, size_t size)
{
	/* With nothing around it, so that reading too much is seen. */
	char *copy = bytes == BAD_ADDRESS ? NULL : memcpy(malloc(size), bytes, size);
	ssize_t result = -EIO;
	loff_t position = 0;

	if (handle->ops->proc_write)
		result = handle->ops->proc_write(&handle->file, copy ?: bytes, size, &position);
	free(copy);
	return result;
}

static __poll_t poll_with(struct handle *handle, poll_table *table)
{
	return handle->ops->proc_poll ? handle->ops->proc_poll(&handle->file, table) :
					DEFAULT_POLLMASK;
}

__poll_t file_poll(struct handle *handle)
{
	return poll_with(handle, NULL);
}

static void report(struct handle *handle, __poll_t mask)
{
	if ((mask & (EPOLLPRI | EPOLLERR)) == EPOLLPRI)
		observer->event(handle);
}

void file_watch(struct handle *handle)
{
	__poll_t mask = poll_with(handle, &handle->poller);

	/* Only now, since a poller cannot look again while it is still looking. */
	handle->watched = true;
	report(handle, mask);
}

void serve_pollers(void)
{
	for (struct handle *handle = handles; handle; handle = handle->next) {
		if (handle->watched && handle->poller.woken && !handle->drained) {
			handle->poller.woken = false;
			report(handle, file_poll(handle));
		}
	}
}

void file_close(struct handle *handle)
{
	struct handle **link = &handles;

	while (*link != handle)
		link = &(*link)->next;
	*link = handle->next;
	poll_forget(&handle->poller);
	if (handle->ops->proc_release)
		handle->ops->proc_release(NULL, &handle->file);
	free(handle);
}
