// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdlib.h>

#include "spool.h"
#include "util.h"

/* The usual 8 MiB would all be locked in memory. */
#define STACK_BYTES	(256 << 10)

struct spool_item {
	struct spool_item *next;
	size_t len;
	u8 data[];
};

void spool_init(struct spool *spool, spool_write_fn *write, void *arg)
{
	*spool = (struct spool){
		.write = write,
		.arg = arg,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
		.end = &spool->first,
	};
}

/* The caller holds @spool->lock, which is dropped during each write. */
static void write_items(struct spool *spool)
{
	while (spool->first) {
		struct spool_item *item = spool->first;
		bool wanted = spool->state != SPOOL_HELD && !spool->failure;
		int err;

		pthread_mutex_unlock(&spool->lock);
		err = wanted ? spool->write(item->data, item->len, spool->arg) : 0;
		pthread_mutex_lock(&spool->lock);

		if (err)
			spool->failure = xstrdup(failure());
		spool->first = item->next;
		if (!spool->first)
			spool->end = &spool->first;
		spool->bytes -= sizeof(*item) + item->len;
		free(item);
	}
}

static void *keep_writing(void *arg)
{
	struct spool *spool = arg;

	/* A real-time policy would put this thread's I/O before everybody else's. */
	pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){});
	pthread_mutex_lock(&spool->lock);
	for (write_items(spool); !spool->ending; write_items(spool))
		pthread_cond_wait(&spool->wake, &spool->lock);
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

/* The caller holds @spool->lock, and this releases it. */
static int proceed(struct spool *spool)
{
	int err;

	if (spool->state == SPOOL_DIRECT)
		write_items(spool);
	err = spool->failure ? fail("%s", spool->failure) : 0;
	pthread_mutex_unlock(&spool->lock);
	pthread_cond_signal(&spool->wake);
	return err;
}

int spool_start(struct spool *spool, bool apart)
{
	pthread_attr_t attr;

	if (!apart) {
		pthread_mutex_lock(&spool->lock);
		spool->state = SPOOL_DIRECT;
		return proceed(spool);
	}

	spool->state = SPOOL_APART;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	errno = pthread_create(&spool->thread, &attr, keep_writing, spool);
	pthread_attr_destroy(&attr);
	if (!errno)
		return 0;
	spool->state = SPOOL_HELD;
	return fail("cannot start the thread that writes: %m");
}

static size_t queued_bytes(struct spool *spool)
{
	size_t bytes;

	pthread_mutex_lock(&spool->lock);
	bytes = spool->bytes;
	pthread_mutex_unlock(&spool->lock);
	return bytes;
}

bool spool_full(struct spool *spool)
{
	return queued_bytes(spool) >= SPOOL_BYTES;
}

bool spool_is_empty(struct spool *spool)
{
	return !queued_bytes(spool);
}

int spool_add(struct spool *spool, const void *head, size_t head_len, const void *body,
	      size_t body_len)
{
	struct spool_item *item = xzalloc(sizeof(*item) + head_len + body_len);

	item->len = head_len + body_len;
	memcpy(mempcpy(item->data, head, head_len), body, body_len);

	pthread_mutex_lock(&spool->lock);
	*spool->end = item;
	spool->end = &item->next;
	spool->bytes += sizeof(*item) + item->len;
	return proceed(spool);
}

int spool_end(struct spool *spool)
{
	int err;

	pthread_mutex_lock(&spool->lock);
	spool->ending = true;
	if (spool->state == SPOOL_HELD)
		write_items(spool);
	err = proceed(spool);
	if (spool->state == SPOOL_APART)
		pthread_join(spool->thread, NULL);
	if (spool->failure)
		err = fail("%s", spool->failure);
	free(spool->failure);
	return err;
}
