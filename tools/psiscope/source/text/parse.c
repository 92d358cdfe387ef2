// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "core/binary.h"
#include "core/names.h"
#include "parse.h"
#include "util/util.h"

/* The raw lines. All others can be derived from these. */
enum { TOTAL_AVGS, TOTAL_POLL, AVG10, AVG60, AVG300, AVG_TOTAL, AVG_CLOCK, POLL_CLOCK };
static const char *const group_keys[] = {
	"total.avgs", "total.poll", "avg.10", "avg.60", "avg.300", "avg.total",
	"avg.clock", "poll.clock", NULL
};

enum { TIMES, PREV_AVGS, PREV_POLL, TASKS, STATE };
static const char *const cpu_keys[] = {
	"times", "times_prev.avgs", "times_prev.poll", "tasks", "state", NULL
};

/* Which of @keys a key such as "cpu3.times" is, or -1. */
static int cpu_key(const char *key, const char *const *keys, unsigned long *id)
{
	char *dot;

	if (strncmp(key, "cpu", 3) != 0 || key[3] < '0' || key[3] > '9')
		return -1;
	*id = strtoul(key + 3, &dot, 10);
	return *dot == '.' ? name_index(keys, dot + 1) : -1;
}

bool parser_is_row(const char *key)
{
	static const char *const derived[] = {
		"percent.10", "percent.60", "percent.300", "projected.avgs", NULL
	};
	static const char *const cpu_derived[] = { "pending.avgs", "clamped.avgs", NULL };
	unsigned long id;

	return name_index(group_keys, key) >= 0 || name_index(derived, key) >= 0 ||
	       cpu_key(key, cpu_keys, &id) >= 0 || cpu_key(key, cpu_derived, &id) >= 0;
}

/* The first row decides whether there is an irq_full, and all must agree. */
static int row_states(struct psiscope_snapshot *snap, const struct line *line)
{
	u32 states = BIT(PSISCOPE_NR_STATES) - 1;

	if (!line_find(line, psiscope_state_names[PSISCOPE_IRQ_FULL]))
		states &= ~BIT(PSISCOPE_IRQ_FULL);
	if (snap->states && snap->states != states)
		return fail("only some lines have irq_full=; was one cut or wrapped?");
	snap->states = states;
	return 0;
}

static int stall_row(struct psiscope_snapshot *snap, const struct line *line, u64 *row)
{
	int err = row_states(snap, line);

	for (int s = 0; !err && s < PSISCOPE_NR_STALLS; s++) {
		if (snap->states & BIT(s))
			err = line_u64(line, psiscope_state_names[s], &row[s]);
	}
	return err;
}

static int times_row(struct psiscope_snapshot *snap, const struct line *line, u32 *row)
{
	int err = row_states(snap, line);

	for (int s = 0; !err && s < PSISCOPE_NR_STATES; s++) {
		if (snap->states & BIT(s))
			err = line_u32(line, psiscope_state_names[s], &row[s]);
	}
	return err;
}

static bool bad_group_line(struct psiscope_snapshot *snap, const struct line *line, int key)
{
	switch (key) {
	case TOTAL_AVGS ... TOTAL_POLL:
		return stall_row(snap, line, snap->total[key - TOTAL_AVGS]);
	case AVG10 ... AVG300:
		return stall_row(snap, line, snap->avg[key - AVG10]);
	case AVG_TOTAL:
		return stall_row(snap, line, snap->avg_total);
	case AVG_CLOCK:
		return line_u64(line, "now", &snap->now) ||
		       line_u64(line, "last_update", &snap->last_update) ||
		       line_u64(line, "next_update", &snap->next_update);
	default:
		return line_u64(line, "next_update", &snap->poll_next_update) ||
		       line_u64(line, "until", &snap->poll_until);
	}
}

static bool bad_cpu_line(struct psiscope_snapshot *snap, struct psiscope_cpu *cpu,
			 const struct line *line, int key)
{
	switch (key) {
	case TIMES:
		return times_row(snap, line, cpu->times);
	case PREV_AVGS ... PREV_POLL:
		return times_row(snap, line, cpu->times_prev[key - PREV_AVGS]);
	case TASKS:
		for (int i = 0; i < PSISCOPE_NR_COUNTS; i++) {
			if (line_u32(line, psiscope_flag_names[i], &cpu->tasks[i]))
				return true;
		}
		return false;
	default:
		return (line_find(line, "stuck") && line_bool(line, "stuck", &cpu->stuck)) ||
		       line_u64(line, "now", &cpu->now) ||
		       line_u64(line, "state_start", &cpu->state_start) ||
		       line_u32(line, "mask", &cpu->mask) ||
		       line_bits(line, "active", psiscope_state_names, &cpu->active) ||
		       line_bool(line, "online", &cpu->online) ||
		       line_bool(line, "coherent", &cpu->coherent);
	}
}

static const char *first_missing(const char *const *keys, u32 seen)
{
	return keys[__builtin_ctz(~seen)];
}

static int mark_seen(u32 *seen, int key, const struct line *line)
{
	if (*seen & BIT(key))
		return fail("a second %s line in one snapshot", line->key);
	*seen |= BIT(key);
	return 0;
}

static int finish_cpu(const struct parser *p)
{
	const char *missing = first_missing(cpu_keys, p->seen_cpu);

	if (p->cpus && missing)
		return fail("the line cpu%u.%s is missing above this one",
			    p->snap->cpu[p->cpus - 1].id, missing);
	return 0;
}

static int feed_cpu(struct parser *p, const struct line *line, int key, unsigned long id)
{
	struct psiscope_cpu *cpus = p->snap->cpu;

	if (id >= PSISCOPE_MAX_CPUS)
		return fail("CPU %lu is past the limit of %d CPUs", id, PSISCOPE_MAX_CPUS);
	if (p->cpus && id < cpus[p->cpus - 1].id)
		return fail("CPU %lu comes after CPU %u", id, cpus[p->cpus - 1].id);
	if (!p->cpus || id != cpus[p->cpus - 1].id) {
		if (finish_cpu(p))
			return -1;
		if (p->cpus == p->snap->nr_cpus)
			return fail("more CPUs than the cpus=%u of the first line", p->cpus);
		cpus[p->cpus++].id = id;
		p->seen_cpu = 0;
	}
	if (mark_seen(&p->seen_cpu, key, line) ||
	    bad_cpu_line(p->snap, &cpus[p->cpus - 1], line, key))
		return -1;
	cpus[p->cpus - 1].stuck &= key != STATE || !cpus[p->cpus - 1].coherent;
	return 0;
}

static int feed_header(struct parser *p, const struct line *line)
{
	struct psiscope_snapshot *snap;
	u32 format, cpus, unlocked = 0, stuck = 0;
	bool locked;

	if (line_u32(line, "format", &format))
		return -1;
	if (format != PSISCOPE_FORMAT)
		return fail("format=%u needs a newer psiscope; this one reads format=%d",
			    format, PSISCOPE_FORMAT);
	if (line_u32(line, "cpus", &cpus))
		return -1;
	if (!cpus || cpus > PSISCOPE_MAX_CPUS)
		return fail("cpus=%u is outside the limits of 1 to %d", cpus, PSISCOPE_MAX_CPUS);

	free(p->snap);
	snap = xzalloc(psiscope_snapshot_size(cpus));
	snap->nr_cpus = cpus;
	p->snap = snap;
	if (line_u32(line, "hz", &snap->hz) ||
	    line_u64(line, "period_ns", &snap->period_ns) ||
	    line_bool(line, "enabled", &snap->enabled) ||
	    line_bool(line, "locked", &locked) ||
	    line_enum(line, "kernel_clamp", psiscope_answer_names, &snap->kernel_clamp) ||
	    line_enum(line, "clock", psiscope_clock_names, &snap->clock) ||
	    (!locked && line_bits(line, "unlocked", psiscope_aggregator_names, &unlocked)) ||
	    (line_find(line, "stuck") &&
	     line_bits(line, "stuck", psiscope_aggregator_names, &stuck)))
		return -1;
	snap->unlocked = unlocked;
	snap->stuck = stuck & unlocked;

	if (!p->grouped)
		p->group = (struct psiscope_group){ .id = PSISCOPE_ROOT_CGROUP, .path = "/" };
	p->grouped = false;
	p->open = true;
	p->cpus = 0;
	p->seen = 0;
	return 0;
}

static int feed_group(struct parser *p, const struct line *line)
{
	if (parser_finish(p) || line_group(line, &p->group))
		return -1;
	free(p->path);
	p->path = xstrdup(p->group.path);
	p->group.path = p->path;
	p->grouped = true;
	return 0;
}

static int feed_end(struct parser *p)
{
	const char *missing = first_missing(group_keys, p->seen);

	if (missing)
		return fail("the snapshot ends without its %s line", missing);
	if (finish_cpu(p))
		return -1;
	if (p->cpus != p->snap->nr_cpus)
		return fail("the snapshot ends after %u of its %u CPUs",
			    p->cpus, p->snap->nr_cpus);
	if (!psiscope_snapshot_valid(p->snap))
		return fail("no kernel has this snapshot's hz=%u and period_ns=%llu",
			    p->snap->hz, p->snap->period_ns);
	p->open = false;
	return 1;
}

int parser_feed(struct parser *p, const struct line *line)
{
	unsigned long id = 0;
	int key;

	if (!strcmp(line->key, "group"))
		return feed_group(p, line);
	if (!strcmp(line->key, "psiscope"))
		return p->open ? parser_finish(p) : feed_header(p, line);
	if (!strcmp(line->key, "end"))
		return p->open ? feed_end(p) : 0;
	if (!p->open)
		return 0;

	key = cpu_key(line->key, cpu_keys, &id);
	if (key >= 0)
		return feed_cpu(p, line, key, id);
	key = name_index(group_keys, line->key);
	if (key < 0)
		return 0;
	return mark_seen(&p->seen, key, line) || bad_group_line(p->snap, line, key) ? -1 : 0;
}

bool parser_complete(const struct parser *p)
{
	return p->open && p->cpus == p->snap->nr_cpus && !first_missing(cpu_keys, p->seen_cpu);
}

int parser_finish(const struct parser *p)
{
	if (p->open)
		return fail("the snapshot is cut short: it has no 'end' line");
	if (p->grouped)
		return fail("cut short: cgroup %s has no snapshot", p->group.path);
	return 0;
}

void parser_free(struct parser *p)
{
	free(p->snap);
	free(p->path);
}

int parse_binary(struct psiscope_snapshot **snap, const void *data, size_t len)
{
	size_t size = 0;
	u32 cpus = 0;
	int err = psiscope_binary_peek(data, len, &cpus, &size);

	if (err == -EPROTONOSUPPORT)
		return fail("this version of snapshot.bin needs a newer psiscope");
	if (err == -ENODATA)
		return fail("snapshot.bin is cut short at %zu bytes", len);
	if (err)
		return fail("snapshot.bin has a damaged header");
	if (len < size)
		return fail("snapshot.bin is cut short at %zu of %zu bytes", len, size);
	if (len > size)
		return fail("more data follows the %zu bytes of snapshot.bin", size);

	*snap = xrealloc(*snap, psiscope_snapshot_size(cpus));
	if (psiscope_binary_read(*snap, data, len))
		return fail("snapshot.bin is damaged: a field is out of range");
	return 0;
}

int parse_absence(const char *text, const char *subject)
{
	char key[16], reason[32];
	int remedy = 0;

	if (sscanf(text, "%15s absent %31s %n", key, reason, &remedy) != 2 ||
	    strcmp(key, subject) != 0)
		return 0;
	return fail("%s is absent (%s): %s", subject, reason, text + remedy);
}
