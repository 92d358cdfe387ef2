// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>

#include "text_file.h"
#include "usage.h"
#include "util/util.h"

#define KIB	1024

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
	{ OOM_KILLS,		"oom " },
	{}
}, page_events[] = {
	{ FILE_REFAULTS,	"workingset_refault_file " },
	{ ANON_REFAULTS,	"workingset_refault_anon " },
	{ ZSWAP_INS,		"zswpin " },
	{ PAGES_RECLAIMED,	"pgsteal_kswapd " },
	{ PAGES_RECLAIMED,	"pgsteal_direct " },
	{}
}, vmstat[] = {
	{ ALLOC_STALLS,		"allocstall_" },
	{ KSWAPD_SCANS,		"pgscan_kswapd " },
	{ COMPACT_STALLS,	"compact_stall " },
	{ READ_KIB,		"pgpgin " },
	{}
};

static void count(struct usage *usage, const char *text, const struct key *keys)
{
	for (; keys->text; keys++)
		usage->counter[keys->counter] += text_sum(text, keys->text);
}

/* "max", or no file at all, is no limit. */
static u64 limit_in(const char *text)
{
	return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : NO_LIMIT;
}

static void read_cpu(struct usage *usage, struct controls *files)
{
	const char *text;

	count(usage, control_text(files, "cpu.stat"), cpu_stat);
	text = control_text(files, "cpu.max");
	if (limit_in(text) != NO_LIMIT) {
		snprintf(usage->cpu_max, LIMIT_LEN, "%.*s", (int)strcspn(text, "\n"), text);
		usage->cpu_period = strtoull(text + strcspn(text, " "), NULL, 10) * NSEC_PER_USEC;
	}
	usage->idle = *text && *control_text(files, "cpu.idle") == '1';
}

static void read_memory(struct usage *usage, struct controls *files)
{
	const char *text = control_text(files, "memory.current");

	usage->has_memory = *text;
	usage->gauge[MEMORY_USED] = strtoull(text, NULL, 10);
	usage->gauge[MEMORY_HIGH] = NO_LIMIT;
	usage->gauge[MEMORY_MAX] = NO_LIMIT;
	if (!usage->has_memory)
		return;
	usage->gauge[MEMORY_HIGH] = limit_in(control_text(files, "memory.high"));
	usage->gauge[MEMORY_MAX] = limit_in(control_text(files, "memory.max"));
	/* Plain memory.events has the descendants' limits in it too. */
	count(usage, control_text(files, "memory.events.local"), memory_events);
	text = control_text(files, "memory.stat");
	count(usage, text, page_events);
	usage->gauge[MEMORY_ANON] = text_sum(text, "anon ") + text_sum(text, "shmem ");
	usage->gauge[MEMORY_FILE] = text_sum(text, "file ") - MIN(text_sum(text, "file "),
								  text_sum(text, "shmem "));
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

	return at ? at + strlen(key) : NULL;
}

static void read_io(struct usage *usage, struct controls *files)
{
	static const char *const limits[] = { " rbps=", " wbps=", " riops=", " wiops=" };
	static const char *const counts[] = { " rbytes=", " wbytes=", " rios=", " wios=" };
	char *rest, *line;

	for (rest = control_text(files, "io.max"); (line = strsep(&rest, "\n")) && *line;) {
		struct device *device = device_of(usage, line);

		snprintf(device->line, LIMIT_LEN, "%s", line);
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			device->limit[rate] = limit_in(value_of(line, limits[rate]));
	}
	for (rest = control_text(files, "io.stat"); (line = strsep(&rest, "\n")) && *line;) {
		/* Some kernels put the number of an unused device before the next one's. */
		for (const char *end; (end = strchr(line, ' ')) && end[1] >= '0' && end[1] <= '9';)
			line += end + 1 - line;
		for (int rate = 0; rate < NR_IO_RATES; rate++)
			device_of(usage, line)->done[rate] =
				strtoull(value_of(line, counts[rate]) ?: "", NULL, 10);
	}
}

u64 read_descendants(int dir)
{
	return text_sum(text_file(dir, "cgroup.stat"), "nr_descendants ");
}

bool read_cgroup_usage(struct usage *usage, struct controls *files)
{
	const char *text;

	read_cpu(usage, files);
	read_memory(usage, files);
	read_io(usage, files);
	usage->elapsed = monotonic_ns();
	/* Every cgroup has this file, so it comes last and vouches for the others. */
	text = control_text(files, "cgroup.stat");
	usage->descendants = text_sum(text, "nr_descendants ");
	if (*text)
		return true;
	free(usage->devices);
	usage->devices = NULL;
	usage->nr_devices = 0;
	return false;
}

static void read_disks(struct usage *usage)
{
	char *rest = text_file(AT_FDCWD, "/proc/diskstats"), *line;

	while ((line = strsep(&rest, "\n"))) {
		char *field[13], *more = NULL;
		struct device *device;
		size_t nr = 0;

		while (nr < ARRAY_SIZE(field) && (field[nr] = strtok_r(nr ? NULL : line, " ", &more)))
			nr++;
		if (nr < ARRAY_SIZE(field))
			continue;
		device = APPEND(usage->devices, usage->nr_devices);
		snprintf(device->number, sizeof(device->number), "%s:%s", field[0], field[1]);
		snprintf(device->name, sizeof(device->name), "%s", field[2]);
		device->busy = strtoull(field[12], NULL, 10) * NSEC_PER_MSEC;
	}
}

static void read_ticks(struct usage *usage)
{
	enum { IDLE = 3, IOWAIT, NR_FIELDS = 8 };
	char *at = text_file(AT_FDCWD, "/proc/stat");

	at += strcspn(at, " ");
	for (int i = 0; i < NR_FIELDS; i++) {
		u64 value = strtoull(at, &at, 10);

		usage->counter[ALL_TICKS] += value;
		usage->counter[BUSY_TICKS] += i == IDLE || i == IOWAIT ? 0 : value;
	}
}

void read_machine_usage(struct usage *usage)
{
	const char *text = text_file(AT_FDCWD, "/proc/vmstat");

	count(usage, text, page_events);
	count(usage, text, vmstat);

	text = text_file(AT_FDCWD, "/proc/meminfo");
	usage->cgroup = PSISCOPE_ROOT_CGROUP;
	usage->has_memory = true;
	usage->gauge[MEMORY_HIGH] = NO_LIMIT;
	usage->gauge[MEMORY_MAX] = text_sum(text, "MemTotal:") * KIB;
	usage->gauge[MEMORY_USED] = usage->gauge[MEMORY_MAX] - text_sum(text, "MemFree:") * KIB;
	usage->gauge[MEMORY_AVAILABLE] = text_sum(text, "MemAvailable:") * KIB;
	usage->gauge[SWAP_TOTAL] = text_sum(text, "SwapTotal:") * KIB;
	read_disks(usage);
	read_ticks(usage);
	usage->elapsed = monotonic_ns();
}
