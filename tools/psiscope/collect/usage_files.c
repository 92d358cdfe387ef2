// SPDX-License-Identifier: GPL-2.0
/* Where each counter and limit is found, in a cgroup's files and in the machine's. */
#include <fcntl.h>

#include "collect.h"
#include "util/util.h"

#define KIB	1024
#define SECTOR	512

/* A key ends in a space, unless it stands for all that begin so. */
struct key {
	enum counter counter;
	const char *text;
};

static const struct key cpu_stat[] = {
	{ CPU_USAGE_US,		"usage_usec " },
	{ CPU_PERIODS,		"nr_periods " },
	{ CPU_THROTTLES,	"nr_throttled " },
	{ CPU_THROTTLED_US,	"throttled_usec " },
	{}
}, memory_events[] = {
	{ HIGH_HITS,		"high " },
	{ MAX_HITS,		"max " },
	{ OOM_HITS,		"oom " },
	{ TASKS_KILLED,		"oom_kill " },
	{}
}, pids_events[] = {
	{ PIDS_HITS,		"max " },
	{}
}, page_events[] = {
	{ FILE_REFAULTS,	"workingset_refault_file " },
	{ ANON_REFAULTS,	"workingset_refault_anon " },
	{ ZSWAP_INS,		"zswpin " },
	{}
}, memory_stat[] = {
	{ PAGES_RECLAIMED,	"pgsteal " },
	{}
}, cpu_stat_local[] = {
	{ CPU_HELD_US,		"throttled_usec " },
	{}
}, swap_events[] = {
	{ SWAP_HIGH_HITS,	"high " },
	{}
}, vmstat[] = {
	{ PAGES_RECLAIMED,	"pgsteal_kswapd " },
	{ PAGES_RECLAIMED,	"pgsteal_direct " },
	{ PAGES_DIRTIED,	"nr_dirtied " },
	{ ALLOC_STALLS,		"allocstall_" },
	{ KSWAPD_SCANS,		"pgscan_kswapd " },
	{ COMPACT_STALLS,	"compact_stall " },
	{ READ_KIB,		"pgpgin " },
	{ TASKS_KILLED,		"oom_kill " },
	{}
};

static void count(struct usage *usage, const char *text, const struct key *keys)
{
	for (const struct key *key = keys; key->text; key++)
		usage->counter[key->counter] = 0;
	for (const struct key *key = keys; key->text; key++)
		usage->counter[key->counter] += text_sum(text, key->text);
}

/* "max", or no file at all, is no limit. */
static u64 limit_in(const char *text)
{
	if (*text < '0' || *text > '9')
		return NO_LIMIT;
	return strtoull(text, NULL, 10);
}

static void read_cpu_max(struct usage *usage, struct kept_files *files)
{
	const char *text = kept_text(files, "cpu.max");

	*usage->cpu_max = '\0';
	if (limit_in(text) != NO_LIMIT)
		snprintf(usage->cpu_max, LIMIT_LEN, "%.*s", (int)strcspn(text, "\n"), text);
	usage->cpu_period = strtoull(text + strcspn(text, " "), NULL, 10) * NSEC_PER_USEC;
}

static void read_size(struct usage *usage, struct kept_files *files)
{
	const char *text = kept_text(files, "memory.current");

	usage->has_memory = *text;
	usage->gauge[MEMORY_USED] = strtoull(text, NULL, 10);
}

static void read_swap(struct usage *usage, struct kept_files *files)
{
	usage->gauge[SWAP_HIGH] = limit_in(kept_text(files, "memory.swap.high"));
	if (usage->gauge[SWAP_HIGH] == NO_LIMIT)
		return;
	usage->gauge[SWAP_USED] = strtoull(kept_text(files, "memory.swap.current"), NULL, 10);
	count(usage, kept_text(files, "memory.swap.events"), swap_events);
}

static void read_memory(struct usage *usage, struct kept_files *files)
{
	const char *text;

	usage->gauge[MEMORY_HIGH] = NO_LIMIT;
	usage->gauge[MEMORY_MAX] = NO_LIMIT;
	usage->gauge[SWAP_HIGH] = NO_LIMIT;
	usage->gauge[SWAP_USED] = NO_LIMIT;
	if (!usage->has_memory)
		return;
	read_swap(usage, files);
	usage->gauge[MEMORY_HIGH] = limit_in(kept_text(files, "memory.high"));
	usage->gauge[MEMORY_MAX] = limit_in(kept_text(files, "memory.max"));
	/* Plain memory.events has the descendants' limits in it too. */
	count(usage, kept_text(files, "memory.events.local"), memory_events);
	text = kept_text(files, "memory.stat");
	count(usage, text, page_events);
	count(usage, text, memory_stat);
	uses_of_cgroup(usage, text);
	usage->gauge[MEMORY_ANON] = text_sum(text, "anon ") + text_sum(text, "shmem ");
	usage->gauge[MEMORY_FILE] = less(text_sum(text, "file "), text_sum(text, "shmem "));
}

static struct device *device_of(struct usage *usage, const char *line)
{
	struct device blank = { .limit = { NO_LIMIT, NO_LIMIT, NO_LIMIT, NO_LIMIT } };

	snprintf(blank.number, sizeof(blank.number), "%.*s", (int)strcspn(line, " "), line);
	if (!usage_device(usage, blank.number))
		*APPEND(usage->devices, usage->nr_devices) = blank;
	return usage_device(usage, blank.number);
}

static const char *value_of(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	if (!at)
		return "";
	return at + strlen(key);
}

static void read_io(struct usage *usage, struct kept_files *files)
{
	static const char *const limits[] = { " rbps=", " wbps=", " riops=", " wiops=" };
	static const char *const counts[] = { " rbytes=", " wbytes=", " rios=", " wios=" };
	char *rest, *line;

	usage->nr_devices = 0;
	for (rest = kept_text(files, "io.max"); (line = strsep(&rest, "\n")) && *line;) {
		struct device *device = device_of(usage, line);

		snprintf(device->line, LIMIT_LEN, "%s", line);
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			device->limit[rate] = limit_in(value_of(line, limits[rate]));
	}
	for (rest = kept_text(files, "io.stat"); (line = strsep(&rest, "\n")) && *line;) {
		/* Some kernels put the number of an unused device before the next one's. */
		for (const char *end; (end = strchr(line, ' ')) && end[1] >= '0' && end[1] <= '9';)
			line += end + 1 - line;
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			device_of(usage, line)->done[rate] = strtoull(value_of(line, counts[rate]),
								      NULL, 10);
	}
}

/* From Linux 6.11 on, plain pids.events has the descendants' limits in it too. */
static void read_pids(struct usage *usage, struct kept_files *files)
{
	const char *text = kept_text(files, "pids.events.local");

	if (!*text)
		text = kept_text(files, "pids.events");
	count(usage, text, pids_events);
}

u64 read_descendants(int dir)
{
	return text_sum(text_file(dir, "cgroup.stat"), "nr_descendants ");
}

bool read_cgroup_files(struct usage *reading, struct kept_files *files, u32 which)
{
	u64 throttles = reading->counter[CPU_THROTTLES];
	const char *text;

	files->failed = false;
	if (which & (READ_SIZE | READ_MEMORY))
		read_size(reading, files);
	if (which & READ_MEMORY)
		read_memory(reading, files);
	if (which & READ_IO)
		read_io(reading, files);
	if (which & READ_SETTINGS) {
		reading->descendants = text_sum(kept_text(files, "cgroup.stat"), "nr_descendants ");
		reading->idle = *kept_text(files, "cpu.idle") == '1';
		read_pids(reading, files);
	}
	/* A cgroup that was removed meanwhile would seem to have lost its limits. */
	if (!(which & READ_CPU))
		return !files->failed && reading->has_memory &&
		       (!(which & READ_MEMORY) || *kept_text(files, "memory.current"));

	/*
	 * Every cgroup has cpu.stat, so it comes after the others
	 * and shows that they were there.
	 */
	text = kept_text(files, "cpu.stat");
	if (!*text)
		return false;
	count(reading, text, cpu_stat);
	if (which & READ_HELD)
		count(reading, kept_text(files, "cpu.stat.local"), cpu_stat_local);
	if (which & READ_SETTINGS || reading->counter[CPU_THROTTLES] != throttles)
		read_cpu_max(reading, files);
	return !files->failed;
}

/* Only the disks that have ever been busy. */
static void read_disks(struct usage *usage, char *rest)
{
	enum {
		MAJOR, MINOR, NAME, NR_READ, SECTORS_READ = 5, NR_WRITTEN = 7, SECTORS_WRITTEN = 9,
		BUSY_MS = 12, QUEUED_MS, NR_FIELDS
	};
	char *line;

	usage->nr_devices = 0;
	while ((line = strsep(&rest, "\n"))) {
		char *field[NR_FIELDS], *more = NULL;
		struct device *device;
		size_t nr = 0;

		for (; nr < NR_FIELDS && (field[nr] = strtok_r(line, " ", &more)); nr++)
			line = NULL;
		if (nr < NR_FIELDS || !strcmp(field[BUSY_MS], "0"))
			continue;
		device = APPEND(usage->devices, usage->nr_devices);
		snprintf(device->number, sizeof(device->number), "%s:%s", field[MAJOR],
			 field[MINOR]);
		snprintf(device->name, sizeof(device->name), "%s", field[NAME]);
		device->busy = strtoull(field[BUSY_MS], NULL, 10) * NSEC_PER_MSEC;
		device->queued = strtoull(field[QUEUED_MS], NULL, 10) * NSEC_PER_MSEC;
		device->done[READS] = strtoull(field[NR_READ], NULL, 10);
		device->done[WRITES] = strtoull(field[NR_WRITTEN], NULL, 10);
		device->done[READ_BYTES] = strtoull(field[SECTORS_READ], NULL, 10) * SECTOR;
		device->done[WRITE_BYTES] = strtoull(field[SECTORS_WRITTEN], NULL, 10) * SECTOR;
	}
}

/* The fields of a line of /proc/stat. The time of guests is in the first two as well. */
enum { TICKS_IDLE = 3, TICKS_IOWAIT, TICKS_STOLEN = 7, NR_TICKS };

static void parse_ticks(u64 ticks[NR_TICKS], char *line)
{
	line += strcspn(line, " ");
	for (int i = 0; i < NR_TICKS; i++)
		ticks[i] = strtoull(line, &line, 10);
}

static void read_ticks(struct usage *usage, struct activity *activity, char *text)
{
	u64 ticks[NR_TICKS], all = 0;

	parse_ticks(ticks, text);
	for (int i = 0; i < NR_TICKS; i++)
		all += ticks[i];
	usage->counter[ALL_TICKS] = all;
	usage->counter[STOLEN_TICKS] = ticks[TICKS_STOLEN];
	usage->counter[BUSY_TICKS] = all - ticks[TICKS_IDLE] - ticks[TICKS_IOWAIT] -
				     ticks[TICKS_STOLEN];

	for_each_of(cpu, activity->cpus, activity->nr_cpus)
		cpu->idle = 0;
	while ((text = strchr(text, '\n')) && begins(++text, "cpu")) {
		size_t id = strtoul(text + strlen("cpu"), NULL, 10) % CPU_SETSIZE;
		struct idleness *cpu;
		u64 idle;

		while (activity->nr_cpus <= id)
			APPEND(activity->cpus, activity->nr_cpus)->idle = 0;
		cpu = &activity->cpus[id];
		parse_ticks(ticks, text);
		idle = (ticks[TICKS_IDLE] + ticks[TICKS_IOWAIT]) * tick_ns();
		if (cpu->total)
			cpu->idle = less(idle, cpu->total);
		cpu->total = MAX(idle, 1);
	}
}

void read_machine_files(struct usage *reading, struct kept_files *files, struct activity *activity,
			u32 which)
{
	char *text;

	if (!files->in_parts)
		files->dir = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	files->in_parts = true;
	text = kept_text(files, "vmstat");
	count(reading, text, page_events);
	count(reading, text, vmstat);
	if (which & READ_MEMORY)
		dirty_allowed(reading, text);
	read_disks(reading, kept_text(files, "diskstats"));

	text = kept_text(files, "meminfo");
	reading->has_memory = true;
	reading->gauge[MEMORY_HIGH] = NO_LIMIT;
	reading->gauge[MEMORY_MAX] = text_sum(text, "MemTotal:") * KIB;
	reading->gauge[MEMORY_USED] = reading->gauge[MEMORY_MAX] - text_sum(text, "MemFree:") * KIB;
	reading->gauge[MEMORY_AVAILABLE] = text_sum(text, "MemAvailable:") * KIB;
	reading->gauge[SWAP_TOTAL] = text_sum(text, "SwapTotal:") * KIB;
	reading->gauge[SWAP_USED] = NO_LIMIT;
	reading->gauge[SWAP_HIGH] = NO_LIMIT;
	if (which & READ_MEMORY)
		uses_of_machine(reading, text);

	text = kept_text(files, "stat");
	read_ticks(reading, activity, text);
	activity->active = text_sum(text, "procs_running ") + text_sum(text, "procs_blocked ");
	text = strrchr(kept_text(files, "loadavg"), ' ');
	if (text)
		activity->last_pid = (u32)strtoul(text, NULL, 10);
}
