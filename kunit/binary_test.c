// SPDX-License-Identifier: GPL-2.0
/* The offsets here are those of Documentation/debugfs.rst, and never change. */
#include "../module/core/binary.h"
#include "fixture.h"

#define HEADER	424
#define RECORD	144
#define WHOLE	(HEADER + 2 * RECORD)

static void poke(u8 *at, size_t width, u64 value)
{
	for (; width; width--, value >>= 8)
		*at++ = value;
}

/* Both forms of one snapshot, built side by side. */
struct pair {
	struct psiscope_snapshot *snap;
	u8 *data;
	u64 serial;
};

/* Put a value that no other field has at @at, and return it. */
static u64 unique(struct pair *pair, u8 *at, size_t width)
{
	u64 value = 0x8877665544332200ULL + ++pair->serial;

	poke(at, width, value);
	return value;
}

static void build_cpu(struct pair *pair, u8 *at, u32 index)
{
	struct psiscope_cpu *cpu = &pair->snap->cpu[index];
	int i;

	cpu->now = unique(pair, at, 8);
	cpu->state_start = unique(pair, at + 8, 8);
	cpu->id = 300 + index;
	poke(at + 16, 4, cpu->id);
	cpu->mask = unique(pair, at + 20, 4);
	cpu->active = 0x190;
	poke(at + 24, 4, 0x190);
	cpu->online = index;
	at[28] = index;
	cpu->coherent = !index;
	at[29] = !index;
	for (i = 0; i < 8; i++)
		cpu->times[i] = unique(pair, at + 32 + 4 * i, 4);
	for (i = 0; i < 16; i++)
		cpu->times_prev[i / 8][i % 8] = unique(pair, at + 64 + 4 * i, 4);
	for (i = 0; i < 4; i++)
		cpu->tasks[i] = unique(pair, at + 128 + 4 * i, 4);
}

static struct pair build(struct kunit *test, u32 header, u32 record)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);
	/* One byte in, as the form promises no alignment. */
	u8 *at = fixture_alloc(test, 1 + header + 2 * record) + 1;
	struct pair pair = { snap, at };
	int i;

	memcpy(at, "PSISCOPE", 8);
	poke(at + 8, 4, 1);
	poke(at + 12, 4, header);
	poke(at + 16, 4, record);
	poke(at + 20, 4, 2);
	poke(at + 24, 4, 250);
	poke(at + 28, 4, 0xff);
	snap->kernel_clamp = PSISCOPE_YES;
	at[32] = 2;
	snap->clock = PSISCOPE_CLOCK_STORED;
	at[33] = 1;
	snap->enabled = false;
	snap->unlocked = BIT(PSISCOPE_AVGS) | BIT(PSISCOPE_POLL);
	at[35] = 3;
	poke(at + 40, 8, PERIOD);
	snap->now = unique(&pair, at + 48, 8);
	snap->last_update = unique(&pair, at + 56, 8);
	snap->next_update = unique(&pair, at + 64, 8);
	snap->poll_next_update = unique(&pair, at + 72, 8);
	snap->poll_until = unique(&pair, at + 80, 8);
	for (i = 0; i < 14; i++)
		snap->total[i / 7][i % 7] = unique(&pair, at + 88 + 8 * i, 8);
	for (i = 0; i < 21; i++)
		snap->avg[i / 7][i % 7] = unique(&pair, at + 200 + 8 * i, 8);
	for (i = 0; i < 7; i++)
		snap->avg_total[i] = unique(&pair, at + 368 + 8 * i, 8);
	build_cpu(&pair, at + header, 0);
	build_cpu(&pair, at + header + record, 1);
	return pair;
}

static void expect_same(struct kunit *test, const void *got, const void *want,
			size_t size)
{
	const u8 *a = got, *b = want;
	size_t i;

	for (i = 0; i < size; i++)
		KUNIT_ASSERT_EQ_MSG(test, a[i], b[i], "at offset %zu", i);
}

static void fields_are_written_where_documented(struct kunit *test)
{
	struct pair pair = build(test, HEADER, RECORD);
	u8 *out = fixture_alloc(test, WHOLE + 2) + 1;

	KUNIT_ASSERT_EQ(test, psiscope_binary_size(2), WHOLE);
	memset(out, 0xee, WHOLE + 1);
	psiscope_binary_write(out, pair.snap);
	expect_same(test, out, pair.data, WHOLE);
	KUNIT_EXPECT_EQ(test, out[WHOLE], 0xee);

	pair.snap->enabled = true;
	pair.data[34] = 1;
	psiscope_binary_write(out, pair.snap);
	expect_same(test, out, pair.data, WHOLE);
}

static const struct release {
	const char *name;
	u32 header;
	u32 record;
} releases[] = {
	{ "today's sizes", HEADER, RECORD },
	{ "a grown header", HEADER + 16, RECORD },
	{ "grown records", HEADER, RECORD + 12 },
	{ "the largest of both", 4096, 4096 },
};

DEFINE_TABLE(releases);

static void fields_are_read_where_documented(struct kunit *test)
{
	const struct release *row = test->param_value;
	struct pair pair = build(test, row->header, row->record);
	struct psiscope_snapshot *got = fixture_alloc(test, psiscope_snapshot_size(2));
	u32 nr_cpus;
	size_t size;

	KUNIT_ASSERT_EQ(test, psiscope_binary_peek(pair.data, 24, &nr_cpus, &size), 0);
	KUNIT_ASSERT_EQ(test, nr_cpus, 2);
	KUNIT_ASSERT_EQ(test, size, row->header + 2 * row->record);
	KUNIT_ASSERT_EQ(test, psiscope_binary_read(got, pair.data, size), 0);
	expect_same(test, got, pair.snap, psiscope_snapshot_size(2));

	pair.data[34] = 1;
	KUNIT_ASSERT_EQ(test, psiscope_binary_read(got, pair.data, size), 0);
	KUNIT_EXPECT_TRUE(test, got->enabled);
}

static void cut_at_any_byte_is_refused(struct kunit *test)
{
	struct pair pair = build(test, HEADER, RECORD);
	size_t len, size;
	u32 nr_cpus;

	for (len = 0; len < WHOLE; len++) {
		KUNIT_ASSERT_EQ_MSG(test, psiscope_binary_read(pair.snap, pair.data, len),
				    -ENODATA, "cut at %zu", len);
		KUNIT_ASSERT_EQ_MSG(test, psiscope_binary_peek(pair.data, len, &nr_cpus, &size),
				    len < 24 ? -ENODATA : 0, "cut at %zu", len);
	}
}

static const struct damage {
	const char *name;
	u32 offset;
	u32 width;
	u32 value;
	int error;
} damages[] = {
	{ "first byte of the magic", 0, 1, 'p', -ENOMSG },
	{ "last byte of the magic", 7, 1, 'e', -ENOMSG },
	{ "version 0", 8, 4, 0, -EPROTONOSUPPORT },
	{ "version 2", 8, 4, 2, -EPROTONOSUPPORT },
	{ "a short header", 12, 4, HEADER - 1, -EBADMSG },
	{ "a huge header", 12, 4, 4097, -EBADMSG },
	{ "short records", 16, 4, RECORD - 1, -EBADMSG },
	{ "huge records", 16, 4, 4097, -EBADMSG },
	{ "no CPU", 20, 4, 0, -EBADMSG },
	{ "more CPUs than records", 20, 4, 8192, -ENODATA },
	{ "more CPUs than Linux has", 20, 4, 8193, -EBADMSG },
	{ "hz 0", 24, 4, 0, -EBADMSG },
	{ "an unknown answer", 32, 1, 3, -EBADMSG },
	{ "period 0", 40, 8, 0, -EBADMSG },
	{ "a CPU twice", HEADER + RECORD + 16, 4, 300, -EBADMSG },
	{ "the header's reserved bytes", 38, 2, U16_MAX, 0 },
	{ "a record's reserved byte", HEADER + 31, 1, U8_MAX, 0 },
};

DEFINE_TABLE(damages);

static void damage_gets_its_own_error(struct kunit *test)
{
	struct pair pair = build(test, HEADER, RECORD);
	const struct damage *row = test->param_value;

	poke(pair.data + row->offset, row->width, row->value);
	KUNIT_EXPECT_EQ(test, psiscope_binary_read(pair.snap, pair.data, WHOLE), row->error);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(fields_are_written_where_documented),
	TABLE_CASE(fields_are_read_where_documented, releases),
	KUNIT_CASE(cut_at_any_byte_is_refused),
	TABLE_CASE(damage_gets_its_own_error, damages),
	{}
};

DEFINE_SUITE(binary, cases);
