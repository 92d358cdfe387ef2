/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A write can wait for as long as the disk does, and the disk may be the very thing
 * that stalls. So a recorder queues what it samples, and another thread writes it.
 */
#ifndef PSISCOPE_SPOOL_H
#define PSISCOPE_SPOOL_H

#include <pthread.h>

#include "core/types.h"

/* Half an hour of 100 cgroups, ten of which stall; five minutes if all of them do. */
#define SPOOL_BYTES	(8U << 20)

/* Writes one item. Returns 0, or the result of fail(), after which it gets no more. */
typedef int spool_write_fn(void *data, size_t len, void *arg);

/**
 * struct spool - the queue
 * @write: what takes the items
 * @arg: its argument
 * @state: who calls @write
 * @thread: the thread that does, in SPOOL_APART
 * @lock: guards the members below
 * @wake: tells @thread of an item, or of @ending
 * @first: the oldest item
 * @end: where the next is linked in
 * @bytes: the size of all of them
 * @ending: whether there will be no more
 * @failure: why @write failed, or NULL
 */
struct spool {
	spool_write_fn *write;
	void *arg;
	enum { SPOOL_HELD, SPOOL_DIRECT, SPOOL_APART } state;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t wake;
	struct spool_item *first;
	struct spool_item **end;
	size_t bytes;
	bool ending;
	char *failure;
};

/* Nothing is written until spool_start(). */
void spool_init(struct spool *spool, spool_write_fn *write, void *arg);

/* Begin to write: in a thread if @apart, or else within spool_add(). Returns as that does. */
int spool_start(struct spool *spool, bool apart);

/* Whether it holds SPOOL_BYTES. The caller keeps to that bound, by adding nothing meanwhile. */
bool spool_full(struct spool *spool);

/* Whether all that was added has been written. */
bool spool_is_empty(struct spool *spool);

/* Queue @head and @body as one item. Returns 0, or the result of fail() if any write has failed. */
int spool_add(struct spool *spool, const void *head, size_t head_len, const void *body,
	      size_t body_len);

/* Wait until all is written, or drop it if the spool never started. Returns as spool_add(). */
int spool_end(struct spool *spool);

#endif
