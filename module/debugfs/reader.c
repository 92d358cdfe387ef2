// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "../core/records.h"
#include "../kernel/capture.h"
#include "reader.h"

/* Records are gathered until there is this much, to save system calls. */
#define BATCH	4096

size_t psiscope_line_size(u32 nr_cpus)
{
	return PSISCOPE_LINE_MAX;
}

static void stop(struct psiscope_reader *reader)
{
	if (reader->started && reader->view->stop)
		reader->view->stop(reader);
}

static void start(struct psiscope_reader *reader, u64 index)
{
	stop(reader);
	if (reader->view->state_size)
		memset(reader->state, 0, reader->view->state_size);
	reader->budget = (struct psiscope_wait_budget) {};
	reader->index = index;
	reader->base = index << PSISCOPE_INDEX_SHIFT;
	reader->text.len = 0;
	reader->status = 1;
	reader->started = true;
}

/* Replace the text with the records that follow it. */
static void refill(struct psiscope_reader *reader)
{
	struct psiscope_text *text = &reader->text;

	reader->base += text->len;
	text->len = 0;
	while ((reader->status = reader->view->next(reader)) > 0 &&
	       text->len < BATCH) {
		if (fatal_signal_pending(current)) {
			reader->status = -EINTR;
			break;
		}
		cond_resched();
	}

	if (WARN_ON_ONCE(text->len > text->size)) {
		reader->status = -EOVERFLOW;
		text->len = 0;
	}
}

/*
 * Return the bytes copied, or -EFAULT if none were. Not copy_to_user() at first:
 * on x86 with ERMS that is "rep movsb", which QEMU emulates a byte at a time,
 * for over a third of the cost of a read. Hardware loses 1 us in 80 KB by this.
 */
static ssize_t copy_out(char __user *buf, const char *from, size_t len)
{
	if (!user_write_access_begin(buf, len))
		return -EFAULT;
	unsafe_copy_to_user(buf, from, len, fault);
	user_write_access_end();
	return len;

fault:
	user_write_access_end();
	return len - copy_to_user(buf, from, len) ?: -EFAULT;
}

static ssize_t read_locked(struct psiscope_reader *reader, char __user *buf,
			   size_t count, loff_t *ppos)
{
	u64 index = reader->view->indexed ? *ppos >> PSISCOPE_INDEX_SHIFT : 0;
	struct psiscope_text *text = &reader->text;
	loff_t offset;
	ssize_t copied = 0;

	if (!reader->started || index != reader->index ||
	    *ppos == index << PSISCOPE_INDEX_SHIFT)
		start(reader, index);
	if (*ppos < reader->base)
		return -ESPIPE;

	while (*ppos - reader->base >= text->len && reader->status > 0)
		refill(reader);

	/* An error follows the records that came before it, and then stays. */
	offset = *ppos - reader->base;
	if (offset >= text->len && reader->status < 0)
		return reader->status;

	if (offset < text->len)
		copied = copy_out(buf, text->data + offset,
				  min_t(size_t, count, text->len - offset));
	if (copied > 0)
		*ppos += copied;
	WRITE_ONCE(reader->drained, !reader->status && copied < (ssize_t)count);
	return copied;
}

static ssize_t reader_read(struct file *file, char __user *buf, size_t count,
			   loff_t *ppos)
{
	struct psiscope_reader *reader = file->private_data;
	ssize_t ret;

	if (!count)
		return 0;
	if (mutex_lock_killable(&reader->lock))
		return -EINTR;
	ret = read_locked(reader, buf, count, ppos);
	mutex_unlock(&reader->lock);
	return ret;
}

static __poll_t reader_poll(struct file *file, struct poll_table_struct *wait)
{
	struct psiscope_reader *reader = file->private_data;

	if (reader->view->poll)
		return reader->view->poll(reader, file, wait);
	return EPOLLIN | EPOLLRDNORM;
}

static void reader_free(struct psiscope_reader *reader)
{
	kvfree(reader->text.data);
	kvfree(reader->snap);
	kvfree(reader->state);
	kfree(reader);
}

static int reader_open(struct inode *inode, struct file *file)
{
	const struct psiscope_view *view = inode->i_private;
	struct psiscope_reader *reader;
	int err = -ENOMEM;

	/* If init fails, the module is freed even though a file holds it. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENOENT;
	if (psiscope_absence(view->needs))
		return -EOPNOTSUPP;

	reader = kzalloc(sizeof(*reader), GFP_KERNEL);
	if (!reader)
		return -ENOMEM;
	mutex_init(&reader->lock);
	reader->view = view;
	reader->text.size = BATCH + view->record_size(num_possible_cpus());
	reader->text.data = kvmalloc(reader->text.size, GFP_KERNEL);
	reader->snap = psiscope_snapshot_alloc();
	reader->state = kvzalloc(view->state_size, GFP_KERNEL);

	if (reader->text.data && reader->snap && reader->state)
		err = view->open ? view->open(reader) : 0;
	if (err) {
		reader_free(reader);
		return err;
	}
	file->private_data = reader;
	return 0;
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct psiscope_reader *reader = file->private_data;

	stop(reader);
	if (reader->view->release)
		reader->view->release(reader);
	reader_free(reader);
	return 0;
}

const struct file_operations psiscope_reader_fops = {
	.owner		= THIS_MODULE,
	.open		= reader_open,
	.read		= reader_read,
	.poll		= reader_poll,
	.llseek		= default_llseek,
	.release	= reader_release,
};
