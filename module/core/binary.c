// SPDX-License-Identifier: GPL-2.0
#include "binary.h"

/* Records may grow at their ends, but a size beyond this is damage. */
#define RECORD_MAX	4096

/* Inline and unrolled: the calls and loops cost more than a whole capture. */
static __always_inline u8 *put32(u8 *p, const u32 *from, size_t n)
{
#pragma GCC unroll 8
	for (; n; n--, from++, p += sizeof(*from)) {
		__le32 le = cpu_to_le32(*from);

		memcpy(p, &le, sizeof(le));
	}
	return p;
}

static __always_inline u8 *put64(u8 *p, const u64 *from, size_t n)
{
#pragma GCC unroll 8
	for (; n; n--, from++, p += sizeof(*from)) {
		__le64 le = cpu_to_le64(*from);

		memcpy(p, &le, sizeof(le));
	}
	return p;
}

/* An even number of words, two to a store. */
static __always_inline u8 *put_row(u8 *p, const u32 *from, size_t n)
{
#pragma GCC unroll 4
	for (; n; n -= 2, from += 2) {
		u64 both = from[0] | (u64)from[1] << 32;

		p = put64(p, &both, 1);
	}
	return p;
}

static const u8 *get32(const u8 *p, u32 *to, size_t n)
{
	for (; n; n--, to++, p += sizeof(*to)) {
		__le32 le;

		memcpy(&le, p, sizeof(le));
		*to = le32_to_cpu(le);
	}
	return p;
}

static const u8 *get64(const u8 *p, u64 *to, size_t n)
{
	for (; n; n--, to++, p += sizeof(*to)) {
		__le64 le;

		memcpy(&le, p, sizeof(le));
		*to = le64_to_cpu(le);
	}
	return p;
}

/* The words that follow the magic. */
enum { VERSION, HEADER_SIZE, CPU_SIZE, CPU_COUNT, PREFIX_WORDS };

static u8 *write_cpu(u8 *p, const struct psiscope_cpu *cpu)
{
	int a;

	p = put64(p, &cpu->now, 1);
	p = put64(p, &cpu->state_start, 1);
	p = put32(p, &cpu->id, 1);
	p = put32(p, &cpu->mask, 1);
	p = put32(p, &cpu->active, 1);
	*p++ = cpu->online;
	*p++ = cpu->coherent;
	*p++ = cpu->stuck;
	*p++ = 0;
	p = put_row(p, cpu->times, PSISCOPE_NR_STATES);
	for (a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
		p = put_row(p, cpu->times_prev[a], PSISCOPE_NR_STATES);
	return put_row(p, cpu->tasks, PSISCOPE_NR_COUNTS);
}

static void read_cpu(const u8 *p, struct psiscope_cpu *cpu)
{
	int a;

	p = get64(p, &cpu->now, 1);
	p = get64(p, &cpu->state_start, 1);
	p = get32(p, &cpu->id, 1);
	p = get32(p, &cpu->mask, 1);
	p = get32(p, &cpu->active, 1);
	cpu->online = p[0];
	cpu->coherent = p[1];
	cpu->stuck = p[2] && !cpu->coherent;
	p = get32(p + 4, cpu->times, PSISCOPE_NR_STATES);
	for (a = 0; a < PSISCOPE_NR_AGGREGATORS; a++)
		p = get32(p, cpu->times_prev[a], PSISCOPE_NR_STATES);
	get32(p, cpu->tasks, PSISCOPE_NR_COUNTS);
}

void psiscope_binary_write(void *data, const struct psiscope_snapshot *snap)
{
	const u32 prefix[PREFIX_WORDS] = {
		[VERSION] = PSISCOPE_FORMAT,
		[HEADER_SIZE] = PSISCOPE_BINARY_HEADER_SIZE,
		[CPU_SIZE] = PSISCOPE_BINARY_CPU_SIZE,
		[CPU_COUNT] = snap->nr_cpus,
	};
	const struct psiscope_cpu *cpu;
	/* One byte, and three that are reserved. */
	const u32 stuck = snap->stuck;
	u8 *p = data;
	int i;

	memcpy(p, PSISCOPE_BINARY_MAGIC, PSISCOPE_BINARY_MAGIC_LEN);
	p = put_row(p + PSISCOPE_BINARY_MAGIC_LEN, prefix, PREFIX_WORDS);
	p = put32(p, &snap->hz, 1);
	p = put32(p, &snap->states, 1);
	*p++ = snap->kernel_clamp;
	*p++ = snap->clock;
	*p++ = snap->enabled;
	*p++ = snap->unlocked;
	p = put32(p, &stuck, 1);
	p = put64(p, &snap->period_ns, 1);
	p = put64(p, &snap->now, 1);
	p = put64(p, &snap->last_update, 1);
	p = put64(p, &snap->next_update, 1);
	p = put64(p, &snap->poll_next_update, 1);
	p = put64(p, &snap->poll_until, 1);
	for (i = 0; i < PSISCOPE_NR_AGGREGATORS; i++)
		p = put64(p, snap->total[i], PSISCOPE_NR_STALLS);
	for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
		p = put64(p, snap->avg[i], PSISCOPE_NR_STALLS);
	p = put64(p, snap->avg_total, PSISCOPE_NR_STALLS);
	psiscope_for_each_cpu(cpu, snap)
		p = write_cpu(p, cpu);
}

static void read_header(const u8 *p, struct psiscope_snapshot *snap)
{
	int i;

	p = get32(p + PSISCOPE_BINARY_PREFIX_SIZE, &snap->hz, 1);
	p = get32(p, &snap->states, 1);
	snap->kernel_clamp = p[0];
	snap->clock = p[1];
	snap->enabled = p[2];
	snap->unlocked = p[3];
	snap->stuck = p[4] & snap->unlocked;
	p = get64(p + 8, &snap->period_ns, 1);
	p = get64(p, &snap->now, 1);
	p = get64(p, &snap->last_update, 1);
	p = get64(p, &snap->next_update, 1);
	p = get64(p, &snap->poll_next_update, 1);
	p = get64(p, &snap->poll_until, 1);
	for (i = 0; i < PSISCOPE_NR_AGGREGATORS; i++)
		p = get64(p, snap->total[i], PSISCOPE_NR_STALLS);
	for (i = 0; i < PSISCOPE_NR_WINDOWS; i++)
		p = get64(p, snap->avg[i], PSISCOPE_NR_STALLS);
	get64(p, snap->avg_total, PSISCOPE_NR_STALLS);
}

static int read_prefix(const u8 *p, size_t len, u32 prefix[PREFIX_WORDS],
		       size_t *size)
{
	if (len < PSISCOPE_BINARY_PREFIX_SIZE)
		return -ENODATA;
	if (memcmp(p, PSISCOPE_BINARY_MAGIC, PSISCOPE_BINARY_MAGIC_LEN) != 0)
		return -ENOMSG;

	get32(p + PSISCOPE_BINARY_MAGIC_LEN, prefix, PREFIX_WORDS);
	if (prefix[VERSION] != PSISCOPE_FORMAT)
		return -EPROTONOSUPPORT;
	if (prefix[HEADER_SIZE] < PSISCOPE_BINARY_HEADER_SIZE ||
	    prefix[HEADER_SIZE] > RECORD_MAX ||
	    prefix[CPU_SIZE] < PSISCOPE_BINARY_CPU_SIZE ||
	    prefix[CPU_SIZE] > RECORD_MAX ||
	    !prefix[CPU_COUNT] || prefix[CPU_COUNT] > PSISCOPE_MAX_CPUS)
		return -EBADMSG;

	*size = prefix[HEADER_SIZE] + (size_t)prefix[CPU_COUNT] * prefix[CPU_SIZE];
	return 0;
}

int psiscope_binary_peek(const void *data, size_t len, u32 *nr_cpus,
			 size_t *size)
{
	u32 prefix[PREFIX_WORDS];
	int err = read_prefix(data, len, prefix, size);

	if (!err)
		*nr_cpus = prefix[CPU_COUNT];
	return err;
}

int psiscope_binary_read(struct psiscope_snapshot *snap, const void *data,
			 size_t len)
{
	u32 prefix[PREFIX_WORDS];
	struct psiscope_cpu *cpu;
	const u8 *p = data;
	size_t size;
	int err;

	err = read_prefix(p, len, prefix, &size);
	if (err)
		return err;
	if (len < size)
		return -ENODATA;

	read_header(p, snap);
	snap->nr_cpus = prefix[CPU_COUNT];
	p += prefix[HEADER_SIZE];
	psiscope_for_each_cpu(cpu, snap) {
		read_cpu(p, cpu);
		p += prefix[CPU_SIZE];
	}
	return psiscope_snapshot_valid(snap) ? 0 : -EBADMSG;
}
