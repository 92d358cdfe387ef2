// SPDX-License-Identifier: GPL-2.0
/* What cgroup.c and kernfs do for PSI: the life of a cgroup, and its pressure files. */
#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"

#define READY_QUEUE	{ { INITIALISED } }

struct group root_group = {
	.cgroup = { .id = 1 },
	.set = { &root_group.cgroup },
	.path = "/",
	.files = { READY_QUEUE, READY_QUEUE, READY_QUEUE, READY_QUEUE },
};
struct group *new_group = &root_group;
struct mutex cgroup_mutex = { .lock.mark = INITIALISED };

bool cgroup_psi_enabled(void)
{
	return !tree->disabled() && !machine.no_cgroup_pressure;
}

bool is_within(const struct group *group, const struct group *top)
{
	while (group && group != top)
		group = group->parent;
	return group;
}

struct group *cgroup_mkdir(struct group *parent, const char *name)
{
	static u64 last_id = 1;
	struct group *group = aligned_alloc(_Alignof(struct group), sizeof(*group));
	int error;

	*group = (struct group){
		.cgroup = { &parent->cgroup, .id = ++last_id, .level = parent->cgroup.level + 1 },
		.set = { &group->cgroup },
		.parent = parent,
		.files = { READY_QUEUE, READY_QUEUE, READY_QUEUE, READY_QUEUE },
	};
	snprintf(group->path, sizeof(group->path), "%.48s/%.14s",
		 parent->parent ? parent->path : "", name);

	mutex_lock(&cgroup_mutex);
	new_group = group;
	error = tree->cgroup_alloc(&group->cgroup);
	new_group = &root_group;
	if (!error) {
		group->next = root_group.next;
		root_group.next = group;
	}
	mutex_unlock(&cgroup_mutex);
	return error ? ERR_PTR(error) : group;
}

static struct handle *to_handle(struct file *file)
{
	return container_of(file, struct handle, file);
}

static int release(struct inode *inode, struct file *file)
{
	struct handle *handle = to_handle(file);

	if (!handle->drained) {
		handle->drained = true;
		tree->trigger_destroy(handle->trigger);
	}
	return 0;
}

/* Files that go away are released at once, though they stay open and polled. */
static void drain(struct group *group)
{
	for (struct handle *handle = handles; handle; handle = handle->next)
		if (handle->group == group)
			release(NULL, &handle->file);
}

/* Our own struct stays, since the pollers' wait queues are in it. */
void cgroup_rmdir(struct group *group)
{
	struct group **link = &root_group.next;

	mutex_lock(&cgroup_mutex);
	drain(group);
	mutex_unlock(&cgroup_mutex);
	synchronize_rcu();
	tree->cgroup_free(&group->cgroup);
	expect_unpinned(group->cgroup.room, EMBEDDED_BYTES, "is freed");
	ASAN_POISON_MEMORY_REGION(group->cgroup.room, EMBEDDED_BYTES);
	while (*link != group)
		link = &(*link)->next;
	*link = group->next;
}

void cgroup_set_pressure(struct group *group, bool enable)
{
	mutex_lock(&cgroup_mutex);
	if (!enable)
		drain(group);
	group->hidden = !enable;
	tree->cgroup_enable(&group->cgroup, enable);
	mutex_unlock(&cgroup_mutex);
}

void cgroup_attach(struct task *task, struct group *group)
{
	static spinlock_t css_set_lock = { .mark = INITIALISED, .usage = USED_IN_IRQ };

	local_irq_disable();
	spin_lock(&css_set_lock);
	task->group = group;
	tree->move_task(&task->core, &group->set);
	spin_unlock(&css_set_lock);
	local_irq_enable();
	if (task->core.cgroups != &group->set)
		kernel_fault("%s is not in %s after the move", task->core.comm, group->path);
}

void kernfs_notify(struct kernfs_node *node)
{
	node->event++;
	wake_queue(&node->pollers, TASK_INTERRUPTIBLE, 0);
}

__poll_t kernfs_generic_poll(struct kernfs_open_file *of, poll_table *table)
{
	poll_wait(of->file, &of->kn->pollers, table);
	if (of->event != of->kn->event)
		return DEFAULT_POLLMASK | EPOLLERR | EPOLLPRI;
	return DEFAULT_POLLMASK;
}

static int open_file(struct inode *inode, struct file *file)
{
	struct handle *handle = to_handle(file);

	if (!cgroup_psi_enabled() || handle->group->hidden)
		return -ENOENT;
	handle->of = (struct kernfs_open_file){ &handle->group->files[handle->resource], file };
	handle->of.event = handle->of.kn->event;
	return 0;
}

static ssize_t read_file(struct file *file, char *to, size_t size, loff_t *position)
{
	struct handle *handle = to_handle(file);
	struct seq_file seq = { .file = file };
	int error;

	if (handle->drained)
		return -ENODEV;
	handle->of.event = handle->of.kn->event;
	error = tree->show(&seq, &handle->group->cgroup, handle->resource);
	memcpy(to, seq.buf, min(size, seq.count));
	return error ?: (ssize_t)min(size, seq.count);
}

static int add_trigger(struct handle *handle, char *text)
{
	struct cgroup *cgroup = &handle->group->cgroup;
	bool needs_monitor = true;
	void *trigger;
	int error = 0;

	trigger = tree->trigger_create(cgroup, text, handle->resource, &handle->of, &needs_monitor);
	if (IS_ERR(trigger))
		return PTR_ERR(trigger);
	if (needs_monitor) {
		mutex_unlock(&cgroup_mutex);
		error = tree->start_monitor(cgroup);
		mutex_lock(&cgroup_mutex);
	}
	if (error) {
		tree->trigger_destroy(trigger);
		return error;
	}
	publish_stores();
	handle->trigger = trigger;
	return 0;
}

static ssize_t write_file(struct file *file, const char *from, size_t size, loff_t *position)
{
	struct handle *handle = to_handle(file);
	char *text = calloc(size + 1, 1);
	int error;

	mutex_lock(&cgroup_mutex);
	if (copy_from_user(text, from, size))
		error = -EFAULT;
	else
		error = handle->drained ? -ENODEV : handle->trigger ? -EBUSY :
			add_trigger(handle, text);
	mutex_unlock(&cgroup_mutex);
	free(text);
	return error ?: (ssize_t)size;
}

static __poll_t poll_file(struct file *file, poll_table *table)
{
	struct handle *handle = to_handle(file);

	if (handle->drained)
		return DEFAULT_POLLMASK | EPOLLERR | EPOLLPRI;
	return tree->trigger_poll(&handle->trigger, file, table);
}

const struct proc_ops cgroup_file_ops = {
	.proc_open	= open_file,
	.proc_read	= read_file,
	.proc_write	= write_file,
	.proc_poll	= poll_file,
	.proc_release	= release,
};
