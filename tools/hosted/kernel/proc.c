// SPDX-License-Identifier: GPL-2.0
/* What procfs and seq_file do for PSI. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "files.h"

static struct proc_dir_entry entries[16];
static int nr_entries;

static struct proc_dir_entry *find(const char *path, size_t length)
{
	for (int i = 0; i < nr_entries; i++)
		if (strlen(entries[i].path) == length && !memcmp(entries[i].path, path, length))
			return &entries[i];
	return NULL;
}

struct proc_dir_entry *proc_create(const char *name, unsigned int mode,
				   struct proc_dir_entry *parent, const struct proc_ops *ops)
{
	struct proc_dir_entry entry = { .mode = mode ?: 0444, .ops = ops };
	const char *slash;

	snprintf(entry.path, sizeof(entry.path), "%.15s%s%.15s", parent ? parent->path : "",
		 parent ? "/" : "", name);
	slash = strrchr(entry.path, '/');
	if (slash && !find(entry.path, slash - entry.path))
		kernel_fault("/proc/%s is made in a directory that does not exist", entry.path);
	if (find(entry.path, strlen(entry.path)) || nr_entries == ARRAY_SIZE(entries))
		kernel_fault("/proc/%s is one entry too many", entry.path);
	entries[nr_entries] = entry;
	return &entries[nr_entries++];
}

struct proc_dir_entry *proc_mkdir(const char *name, struct proc_dir_entry *parent)
{
	return proc_create(name, 0555, parent, NULL);
}

const struct proc_dir_entry *proc_entry(int n)
{
	return n < nr_entries ? &entries[n] : NULL;
}

const struct proc_dir_entry *proc_find(enum resource resource)
{
	char path[32];

	return find(path, snprintf(path, sizeof(path), "pressure/%s", resource_names[resource]));
}

int single_open(struct file *file, int (*show)(struct seq_file *, void *), void *data)
{
	struct seq_file *seq = kmalloc(sizeof(*seq), __GFP_SLEEP);

	if (!seq)
		return -ENOMEM;
	*seq = (struct seq_file){ .private = data, .show = show, .file = file };
	lock_init(&seq->lock.lock);
	file->private_data = seq;
	return 0;
}

int single_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

/* Every read here is of the whole file, from its start. */
ssize_t seq_read(struct file *file, char *to, size_t size, loff_t *position)
{
	struct seq_file *seq = file->private_data;
	int error;

	mutex_lock(&seq->lock);
	seq->count = 0;
	error = seq->show(seq, NULL);
	size = min(size, seq->count);
	memcpy(to, seq->buf, size);
	mutex_unlock(&seq->lock);
	if (error > 0)
		return 0;
	return error ?: (ssize_t)size;
}

loff_t seq_lseek(struct file *file, loff_t offset, int whence)
{
	return offset;
}

void seq_printf(struct seq_file *seq, const char *format, ...)
{
	size_t room = sizeof(seq->buf) - seq->count, length;
	va_list args;

	va_start(args, format);
	length = vsnprintf(seq->buf + seq->count, room, format, args);
	va_end(args);
	if (length >= room)
		kernel_fault("a pressure file is longer than %zu bytes", sizeof(seq->buf));
	seq->count += length;
}

unsigned long copy_from_user(void *to, const void *from, unsigned long size)
{
	might_sleep();
	if (from == BAD_ADDRESS) {
		memset(to, 0, size);
		return size;
	}
	memcpy(to, from, size);
	return 0;
}
