// SPDX-License-Identifier: GPL-2.0
#include "kernel.h"

/* How often in a row a reader that does not wait by itself may find the count odd. */
#define MAX_ODD_READS	2

bool stale_clock_written;

static void increment(seqcount_t *count)
{
	record_store(&count->sequence, sizeof(count->sequence));
	count->sequence++;
}

void write_seqcount_begin(seqcount_t *count)
{
	if (preemptible())
		kernel_fault("a seqcount is written while preemption is on");
	interleave("before it enters the seqcount");
	increment(count);
	order_stores();
	self->entered_seqcount = now;
}

void write_seqcount_end(seqcount_t *count)
{
	if (self->has_read_clock && self->clock_read < self->entered_seqcount)
		stale_clock_written = true;
	interleave("before it leaves the seqcount");
	order_stores();
	increment(count);
	interleave("after it has left the seqcount");
}

static unsigned int load(const seqcount_t *count)
{
	self->sequence_read = count;
	self->sequence = count->sequence;
	return self->sequence;
}

unsigned int read_seqcount_begin(const seqcount_t *count)
{
	AWAIT(!(count->sequence & 1), "a seqcount that stays odd");
	return load(count);
}

/* Unless a read barrier follows, the count may in effect be read after all the data. */
unsigned int unordered_seqcount_begin(const seqcount_t *count)
{
	self->begin_is_unordered = true;
	return read_seqcount_begin(count);
}

/* With no read barrier since the last load of the count, this one may be as old as that. */
unsigned int raw_read_seqcount(const seqcount_t *count)
{
	interleave("before it reads the seqcount");
	self->odd_reads = count->sequence & 1 ? self->odd_reads + 1 : 0;
	if (self->odd_reads > MAX_ODD_READS)
		return read_seqcount_begin(count);
	if (self->sequence_read != count)
		return load(count);
	self->sequence_read = NULL;
	return self->sequence;
}

int read_seqcount_retry(const seqcount_t *count, unsigned int start)
{
	interleave("before it checks the seqcount");
	if (self->begin_is_unordered)
		start = read_seqcount_begin(count);
	self->begin_is_unordered = false;
	self->sequence_read = NULL;
	return count->sequence != start;
}
