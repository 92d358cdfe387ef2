// SPDX-License-Identifier: GPL-2.0
#include "../module/core/format.h"
#include "../module/core/line.h"
#include "fixture.h"

#define HEADER \
	"psiscope format=1 hz=250 period_ns=2004000000 cpus=1 enabled=1 locked=1" \
	" kernel_clamp=no clock=kernel\n"

#define TOTAL \
	"total.avgs io_some=1000 io_full=2000 mem_some=3000 mem_full=4000" \
	" cpu_some=15724431977 cpu_full=6000\n" \
	"total.poll io_some=1 io_full=2 mem_some=3 mem_full=4 cpu_some=5 cpu_full=6\n"

#define AVG \
	"avg.10 io_some=0 io_full=0 mem_some=0 mem_full=0 cpu_some=146595 cpu_full=2048\n" \
	"avg.60 io_some=1000000 io_full=0 mem_some=0 mem_full=0 cpu_some=102400 cpu_full=0\n" \
	"avg.300 io_some=0 io_full=0 mem_some=0 mem_full=0 cpu_some=103 cpu_full=0\n" \
	"percent.10 io_some=0.00 io_full=0.00 mem_some=0.00 mem_full=0.00" \
	" cpu_some=71.57 cpu_full=1.00\n" \
	"percent.60 io_some=100.00 io_full=0.00 mem_some=0.00 mem_full=0.00" \
	" cpu_some=50.00 cpu_full=0.00\n" \
	"percent.300 io_some=0.00 io_full=0.00 mem_some=0.00 mem_full=0.00" \
	" cpu_some=0.05 cpu_full=0.00\n" \
	"avg.total io_some=10 io_full=20 mem_some=30 mem_full=40 cpu_some=50 cpu_full=60\n" \
	"avg.clock now=1000008000000 last_update=1000000000000 next_update=1002004000000\n"

#define REST \
	"poll.clock next_update=77 until=88\n" \
	"projected.avgs io_some=100 io_full=0 mem_some=4294966796 mem_full=0" \
	" cpu_some=8000000 cpu_full=0\n"

#define PERCPU \
	"cpu12.times io_some=100 io_full=0 mem_some=0 mem_full=0 cpu_some=0 cpu_full=0" \
	" nonidle=200\n" \
	"cpu12.times_prev.avgs io_some=0 io_full=0 mem_some=500 mem_full=0 cpu_some=0" \
	" cpu_full=0 nonidle=0\n" \
	"cpu12.times_prev.poll io_some=0 io_full=9 mem_some=0 mem_full=0 cpu_some=0" \
	" cpu_full=0 nonidle=0\n" \
	"cpu12.pending.avgs io_some=100 io_full=0 mem_some=4294966796 mem_full=0" \
	" cpu_some=8000000 cpu_full=0 nonidle=8000200\n" \
	"cpu12.clamped.avgs io_some=100 io_full=0 mem_some=0 mem_full=0" \
	" cpu_some=8000000 cpu_full=0 nonidle=8000200\n" \
	"cpu12.tasks iowait=1 memstall=2 running=4 memstall_running=3\n" \
	"cpu12.state now=1000008000000 state_start=1000000000000 mask=208" \
	" active=cpu_some,nonidle,oncpu online=1 coherent=1 live=8000000\n"

/* What the text above says, on a kernel without IRQ time. */
static struct psiscope_snapshot *example(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_cpu *cpu = snap->cpu;
	int s;

	snap->states &= ~STATE(IRQ_FULL);
	for (s = 0; s < PSISCOPE_IRQ_FULL; s++) {
		snap->total[PSISCOPE_AVGS][s] = 1000 * (s + 1);
		snap->total[PSISCOPE_POLL][s] = s + 1;
		snap->avg_total[s] = 10 * (s + 1);
	}
	snap->total[PSISCOPE_AVGS][PSISCOPE_CPU_SOME] = 15724431977ULL;
	snap->avg[PSISCOPE_AVG10][PSISCOPE_CPU_SOME] = 146595;
	snap->avg[PSISCOPE_AVG10][PSISCOPE_CPU_FULL] = 2048;
	snap->avg[PSISCOPE_AVG60][PSISCOPE_IO_SOME] = 1000000;
	snap->avg[PSISCOPE_AVG60][PSISCOPE_CPU_SOME] = 102400;
	snap->avg[PSISCOPE_AVG300][PSISCOPE_CPU_SOME] = 103;
	snap->poll_next_update = 77;
	snap->poll_until = 88;

	cpu->id = 12;
	cpu->mask = 208;
	cpu->active = STATE(CPU_SOME) | STATE(NONIDLE) | STATE(ONCPU);
	cpu->times[PSISCOPE_IO_SOME] = 100;
	cpu->times[PSISCOPE_NONIDLE] = 200;
	cpu->times_prev[PSISCOPE_AVGS][PSISCOPE_MEM_SOME] = 500;
	cpu->times_prev[PSISCOPE_POLL][PSISCOPE_IO_FULL] = 9;
	cpu->tasks[PSISCOPE_IOWAIT] = 1;
	cpu->tasks[PSISCOPE_MEMSTALL] = 2;
	cpu->tasks[PSISCOPE_RUNNING] = 4;
	cpu->tasks[PSISCOPE_MEMSTALL_RUNNING] = 3;
	fixture_wait(snap, 8 * MSEC);
	return snap;
}

static const struct file_text {
	const char *name;
	void (*format)(struct psiscope_text *text, const struct psiscope_snapshot *snap);
	const char *text;
} files[] = {
	{ "snapshot", psiscope_format_snapshot, HEADER TOTAL AVG REST PERCPU "end\n" },
	{ "total", psiscope_format_total, TOTAL },
	{ "avg", psiscope_format_avg, AVG },
	{ "percpu", psiscope_format_percpu, PERCPU },
};

DEFINE_TABLE(files);

static void file_reads_as_documented(struct kunit *test)
{
	const struct file_text *row = test->param_value;
	struct psiscope_text *text = fixture_text(test);

	row->format(text, example(test));
	KUNIT_EXPECT_STREQ(test, text->data, row->text);
}

static void put_snapshot(struct psiscope_text *text, const void *snap)
{
	psiscope_format_snapshot(text, snap);
}

static void short_buffer_holds_the_beginning(struct kunit *test)
{
	fixture_expect_cuts(test, put_snapshot, example(test), files[0].text);
}

static struct psiscope_text *formatted(struct kunit *test,
				       const struct psiscope_snapshot *snap)
{
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_snapshot(text, snap);
	return text;
}

static void expect_cpu_as_printf(struct kunit *test, struct psiscope_snapshot *snap,
				 struct psiscope_text *text, u64 value)
{
	struct psiscope_cpu *cpu = snap->cpu;
	u32 low = value;
	char want[160];

	cpu->id = low;
	cpu->now = value;
	cpu->state_start = 0;
	cpu->active = STATE(NONIDLE);
	cpu->times[PSISCOPE_IO_SOME] = low;
	cpu->tasks[PSISCOPE_IOWAIT] = low;
	text->len = 0;
	psiscope_format_percpu(text, snap);
	psiscope_put_char(text, '\0');

	snprintf(want, sizeof(want), "cpu%u.times io_some=%u io_full=0 ", low, low);
	EXPECT_HAS(test, text, &want[0]);
	snprintf(want, sizeof(want), "\ncpu%u.tasks iowait=%u memstall=0 ", low, low);
	EXPECT_HAS(test, text, &want[0]);
	snprintf(want, sizeof(want), "\ncpu%u.state now=%llu state_start=0 ", low, value);
	EXPECT_HAS(test, text, &want[0]);
	snprintf(want, sizeof(want), " live=%lld\n", (s64)value);
	EXPECT_HAS(test, text, &want[0]);
}

static void cpu_numbers_of_every_length_equal_printf(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_text *text = fixture_text(test);
	u64 power = 1;
	int i;

	for (i = 0; i < 20; i++, power *= 10) {
		expect_cpu_as_printf(test, snap, text, power - 1);
		expect_cpu_as_printf(test, snap, text, power);
		expect_cpu_as_printf(test, snap, text, -power);
	}
	expect_cpu_as_printf(test, snap, text, 1ULL << 63);
}

static void idle_irq_accounting_reads_a_real_zero(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_text *text = formatted(test, snap);

	EXPECT_HAS(test, text, " cpu_full=0 irq_full=0\ntotal.poll ");
	EXPECT_HAS(test, text, " irq_full=0.00\npercent.60 ");
	EXPECT_HAS(test, text, " irq_full=0 nonidle=0\ncpu0.tasks ");
	psiscope_format_pressure(text, snap, true);
	EXPECT_HAS(test, text, "\nirq_full avg10=0.00 avg60=0.00 avg300=0.00 total=0\n");
}

static void capture_that_gave_up_says_so(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 2);
	struct psiscope_text *text;

	snap->unlocked = BIT(PSISCOPE_POLL);
	snap->kernel_clamp = PSISCOPE_UNKNOWN;
	snap->clock = PSISCOPE_CLOCK_STORED;
	snap->cpu[0].online = false;
	snap->cpu[1].coherent = false;
	text = formatted(test, snap);
	EXPECT_HAS(test, text, " locked=0 kernel_clamp=unknown clock=stored unlocked=poll\n");
	EXPECT_HAS(test, text, " active=none online=0 coherent=1 live=0\ncpu1.times ");
	EXPECT_HAS(test, text, " active=none online=1 coherent=0 live=0\nend\n");
}

static void disabled_group_shows_no_pressure(struct kunit *test)
{
	struct psiscope_snapshot *snap = example(test);
	struct psiscope_text *text;

	snap->enabled = false;
	text = formatted(test, snap);
	EXPECT_HAS(test, text, " enabled=0 ");
	EXPECT_HAS(test, text, TOTAL);
	EXPECT_LACKS(test, text, "percent.");
	EXPECT_LACKS(test, text, "projected.");
}

/*
 * The CPU has just gone from "some" to "full", by a clock that is 371 ns ahead
 * of the reader's. Both lose 371 ns, but only "some" has that much to lose.
 */
static void clock_skew_shows_as_full_above_some(struct kunit *test)
{
	struct psiscope_snapshot *snap = fixture_snapshot(test, 1);
	struct psiscope_cpu *cpu = snap->cpu;
	struct psiscope_text *text;

	fixture_wait(snap, SEC);
	cpu->active = STATE(IO_SOME) | STATE(IO_FULL) | STATE(NONIDLE);
	cpu->state_start = cpu->now + 371;
	cpu->times[PSISCOPE_IO_SOME] = MSEC;
	cpu->times[PSISCOPE_NONIDLE] = SEC;

	text = formatted(test, snap);
	EXPECT_HAS(test, text, " live=-371\n");
	EXPECT_HAS(test, text, "cpu0.pending.avgs io_some=999629 io_full=4294966925 ");
	EXPECT_HAS(test, text, "cpu0.clamped.avgs io_some=999629 io_full=0 ");
	EXPECT_HAS(test, text, "projected.avgs io_some=999629 io_full=4294966925 ");

	snap->kernel_clamp = PSISCOPE_YES;
	text = formatted(test, snap);
	EXPECT_HAS(test, text, " kernel_clamp=yes ");
	EXPECT_HAS(test, text, "projected.avgs io_some=999629 io_full=0 ");
}

#define PRESSURE \
	"io_some avg10=0.00 avg60=488.28 avg300=0.00 total=1\n" \
	"io_full avg10=0.00 avg60=0.00 avg300=0.00 total=2\n" \
	"mem_some avg10=0.00 avg60=0.00 avg300=0.00 total=3\n" \
	"mem_full avg10=0.00 avg60=0.00 avg300=0.00 total=4\n" \
	"cpu_some avg10=71.57 avg60=50.00 avg300=0.05 total=15724431\n"

static void pressure_has_no_cap(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_pressure(text, example(test), false);
	KUNIT_EXPECT_STREQ(test, text->data,
			   PRESSURE "cpu_full avg10=1.00 avg60=0.00 avg300=0.00 total=6\n");
}

static void pressure_hides_the_systems_cpu_full(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);

	psiscope_format_pressure(text, example(test), true);
	KUNIT_EXPECT_STREQ(test, text->data,
			   PRESSURE "cpu_full avg10=0.00 avg60=0.00 avg300=0.00 total=0\n");
}

static const struct machine {
	const char *name;
	u32 nr_cpus;
} machines[] = {
	{ "1 CPU", 1 },
	{ "2 CPUs", 2 },
	{ "128 CPUs", 128 },
};

DEFINE_TABLE(machines);

static void widest_text_fits_the_stated_size(struct kunit *test)
{
	u32 nr_cpus = ((const struct machine *)test->param_value)->nr_cpus;
	struct psiscope_snapshot *snap = fixture_widest(test, nr_cpus);
	struct psiscope_text whole = {}, cpus = {}, pressure = {};

	psiscope_format_snapshot(&whole, snap);
	psiscope_format_percpu(&cpus, snap);
	psiscope_format_pressure(&pressure, snap, false);
	KUNIT_EXPECT_LE(test, whole.len, psiscope_format_size(nr_cpus));
	KUNIT_EXPECT_LE(test, pressure.len, psiscope_format_size(nr_cpus));
	/* The CPUs do not borrow from the rest, so any number of them fits. */
	KUNIT_EXPECT_LE(test, cpus.len,
			psiscope_format_size(nr_cpus) - psiscope_format_size(0));
}

static void widest_cpu_lines_fit_their_room(struct kunit *test)
{
	struct psiscope_text *text = fixture_text(test);
	const char *line, *end;

	psiscope_format_percpu(text, fixture_widest(test, 1));
	EXPECT_HAS(test, text, ",irq_full,nonidle,oncpu online=");
	for (line = text->data; (end = strchr(line, '\n')); line = end + 1)
		KUNIT_EXPECT_LE(test, end - line + sizeof(struct psiscope_key), PSISCOPE_LINE_ROOM);
}

static struct kunit_case cases[] = {
	TABLE_CASE(file_reads_as_documented, files),
	KUNIT_CASE(short_buffer_holds_the_beginning),
	KUNIT_CASE(cpu_numbers_of_every_length_equal_printf),
	KUNIT_CASE(idle_irq_accounting_reads_a_real_zero),
	KUNIT_CASE(capture_that_gave_up_says_so),
	KUNIT_CASE(disabled_group_shows_no_pressure),
	KUNIT_CASE(clock_skew_shows_as_full_above_some),
	KUNIT_CASE(pressure_has_no_cap),
	KUNIT_CASE(pressure_hides_the_systems_cpu_full),
	TABLE_CASE(widest_text_fits_the_stated_size, machines),
	KUNIT_CASE(widest_cpu_lines_fit_their_room),
	{}
};

DEFINE_SUITE(format, cases);
