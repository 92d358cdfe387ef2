// SPDX-License-Identifier: GPL-2.0
/*
 * A trigger does not know who holds it. But the seq_file of a file in /proc/pressure points
 * to its trigger, and that of a cgroup's file to the kernfs_open_file that its trigger
 * points to. So both sides can give the same key, and neither pointer is followed.
 */
#include <linux/fdtable.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/random.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/siphash.h>

#include "owners.h"
#include "tasks.h"

static siphash_key_t secret;

void psiscope_owners_init(void)
{
	get_random_bytes(&secret, sizeof(secret));
}

u64 psiscope_file_key(const void *private)
{
	return siphash_1u64((unsigned long)private, &secret);
}

/* Neither file system lets these be renamed. */
static bool is_pressure_file(const struct file *file)
{
	const struct dentry *entry = file->f_path.dentry, *dir = entry->d_parent;
	const char *suffix;

	if (!S_ISREG(file_inode(file)->i_mode) || !file->private_data)
		return false;
	if (entry->d_sb->s_magic == PROC_SUPER_MAGIC)
		return IS_ROOT(dir->d_parent) && !strcmp(dir->d_name.name, "pressure");
	if (entry->d_sb->s_magic != CGROUP2_SUPER_MAGIC)
		return false;
	suffix = strrchr(entry->d_name.name, '.');
	return suffix && !strcmp(suffix, ".pressure");
}

/* Under the lock of the table, which keeps the file open. */
static int take_file(const void *arg, struct file *file, unsigned int fd)
{
	struct psiscope_owner *owner = (struct psiscope_owner *)arg;
	const struct seq_file *seq = file->private_data;

	if (!is_pressure_file(file) || !READ_ONCE(seq->private))
		return 0;
	owner->key = psiscope_file_key(READ_ONCE(seq->private));
	owner->fd = fd;
	return 1;
}

static bool search_task(struct task_struct *task, void *arg)
{
	struct psiscope_owners *walk = arg;
	struct task_struct *leader = task->group_leader;
	unsigned int first = task_pid_nr(task) == walk->tid ? walk->owner.fd + 1 : 0;
	bool found;

	if (task != leader && READ_ONCE(task->files) == READ_ONCE(leader->files))
		return false;
	task_lock(task);
	found = iterate_fd(task->files, first, take_file, &walk->owner);
	task_unlock(task);
	if (found) {
		walk->owner.pid = task_tgid_nr(task);
		strscpy(walk->owner.comm, leader->comm, sizeof(walk->owner.comm));
	}
	return found;
}

bool psiscope_next_owner(struct psiscope_owners *walk)
{
	int tid = max(walk->tid - 1, 0);
	bool found = psiscope_find_task(&tid, search_task, walk);

	walk->tid = tid;
	return found;
}
