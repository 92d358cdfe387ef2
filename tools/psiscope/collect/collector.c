// SPDX-License-Identifier: GPL-2.0
/* Which collectors a source allows, and the order in which they fill a frame. */
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "collect.h"
#include "util/util.h"

/* With more cgroups than this, a short run has no time to read them all. */
#define CROWD		500
/* Looks that nobody asked for take at most one part in so many of the time. */
#define LOOK_PART	500

/* A name that does not fit is left out, and then no command writes to a cgroup's file. */
static void describe_host(struct host *host, const struct hierarchy *hierarchy)
{
	host->has_systemd = !access("/run/systemd/system", F_OK);
	host->hidden = hierarchy_hidden(hierarchy);
	if (strlen(hierarchy->mount) < sizeof(host->mount) &&
	    strlen(hierarchy->top_path) < sizeof(host->mounted)) {
		memcpy(host->mount, hierarchy->mount, strlen(hierarchy->mount) + 1);
		memcpy(host->mounted, hierarchy->top_path, strlen(hierarchy->top_path) + 1);
	}
}

static void open_host(struct collector *c)
{
	struct setting *setting = &c->frame.setting;
	const char *boot = text_file(AT_FDCWD, "/proc/sys/kernel/random/boot_id");
	u64 cgroups;

	snprintf(setting->boot, sizeof(setting->boot), "%.*s", (int)strcspn(boot, "\n"), boot);
	setting->cpus = (u32)sysconf(_SC_NPROCESSORS_ONLN);
	setting->page_size = getpagesize();
	/* In a pid namespace, the accountant's tids would name other tasks in /proc. */
	if (!c->stalls || tids_are_global())
		setting->self = getpid();

	hierarchy_open(&c->hierarchy);
	setting->has |= HAS_COUNTERS | HAS_KILLS;
	describe_host(&setting->host, &c->hierarchy);
	/* The pressure files' paths are from the top of the mount. */
	if (c->src->via == VIA_FILES)
		*setting->host.mounted = '\0';
	cpu_list_parse(&c->activity.isolated,
		       text_file(AT_FDCWD, "/sys/devices/system/cpu/isolated"));
	if (!(setting->host.hidden & BIT(CONTROLLER_CPU)))
		setting->has |= HAS_ALL_LIMITS;
	/* The kernel may lack CONFIG_SCHED_INFO, and /proc may hide other users' tasks. */
	if (!c->stalls && c->hierarchy.top >= 0 && tids_are_global() &&
	    *text_file(AT_FDCWD, "/proc/1/schedstat"))
		setting->has |= HAS_WAITERS;
	if (!collects(c, HAS_TRAFFIC) && tids_are_global() && *text_file(AT_FDCWD, "/proc/1/io"))
		setting->has |= HAS_PROCESS_IO;
	/* The log has the paths and the pids of the initial namespaces. */
	if (hierarchy_id_at(&c->hierarchy, "/") == PSISCOPE_ROOT_CGROUP && tids_are_global())
		c->kernel_log = kernel_log_open();
	if (c->plan.scope == SCOPE_ALL)
		c->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	cgroups = read_descendants(c->hierarchy.top);
	if (c->plan.scope == SCOPE_STALLED && cgroups > CROWD)
		c->crowd = cgroups;
}

static u32 evidence_of(const struct accountant *accountant)
{
	u32 has = HAS_STALLS;

	if (accountant->via == STALLS_BY_BPF)
		has |= HAS_BPF_STALLS;
	if (accountant->take_traffic)
		has |= HAS_TRAFFIC;
	return has;
}

void collector_open(struct collector *c, struct source *src, const struct psiscope_group *chosen,
		    const struct plan *plan)
{
	struct setting *setting = &c->frame.setting;

	*c = (struct collector){ .src = src, .chosen = chosen, .plan = *plan, .inotify = -1 };
	setting->top = xstrdup(text_or(plan->top, "/"));
	snprintf(setting->via, sizeof(setting->via), "%s", source_via_names[src->via]);
	memcpy(setting->release, src->release, sizeof(setting->release));
	if (!src->rounded)
		setting->has |= HAS_CPUS;
	if (src->kind == SOURCE_REPLAY)
		c->plan.scope = SCOPE_ALONE;
	if (c->plan.scope == SCOPE_ALONE)
		return;

	setting->has |= HAS_CGROUPS;
	c->stalls = plan->stalls;
	if (c->stalls)
		setting->has |= evidence_of(c->stalls);
	if (src->via < NR_LIVE_VIAS)
		open_host(c);
}

void collector_close(struct collector *c)
{
	if (collects(c, HAS_COUNTERS))
		hierarchy_close(&c->hierarchy);
	if (c->machine.in_parts)
		kept_files_close(&c->machine);
	for_each_of(track, c->frame.tracks, c->frame.nr_tracks)
		collected_free(c, *track);
	if (c->kernel_log)
		kernel_log_close(c->kernel_log);
	if (c->inotify >= 0)
		close(c->inotify);
	frame_free(&c->frame);
	interval_free(&c->interval);
	tasks_age(c, true);
	task_walk_end(&c->sleepers.walk);
	free(c->sleepers.watched.list);
	free(c->activity.cpus);
	free(c->process_io.list);
	free(c->process_io.busiest.list);
	free(c->largest.list);
	free(c->sightings.list);
	free(c->wanted);
}

static int add_sighting(const struct psiscope_task *task, void *sightings)
{
	bool io = task->flags & BIT(PSISCOPE_IOWAIT), mem = task->flags & BIT(PSISCOPE_MEMSTALL);
	bool runnable = task->flags & BIT(PSISCOPE_RUNNING);
	bool waits = runnable && !(task->flags & BIT(PSISCOPE_TASK_ONCPU));
	/* A task on the CPU has no stall of its own, but makes the others wait. */
	struct sighting sighting = {
		.who = { .cgroup = task->cgroup, .tid = task->tid },
		.cpu = task->cpu,
		.seen = { io, io, mem, mem, runnable, waits },
	};

	memcpy(sighting.who.comm, task->comm, sizeof(task->comm));
	sightings_add(sightings, &sighting);
	return 0;
}

static int look_at_flags(struct collector *c)
{
	u64 began = monotonic_ns();
	int err;

	/* kcore finds the tasks by a walk over all cgroups. */
	if (!(c->src->gives & SOURCE_TASKS) || (c->crowd && c->src->via == VIA_KCORE))
		return 0;
	c->sightings.looks++;
	err = c->src->ops->tasks(c->src, add_sighting, &c->sightings);
	c->next_look = began + (monotonic_ns() - began) * LOOK_PART;
	return err;
}

int collect_look(struct collector *c)
{
	sleepers_look(c);
	return look_at_flags(c);
}

/* Without their stalls, a look is all that can name the tasks that wait for memory or I/O. */
static bool look_is_due(const struct collector *c)
{
	if (!collects(c, HAS_CGROUPS) || collects(c, HAS_STALLS) || monotonic_ns() < c->next_look)
		return false;
	for_each_of(track, c->frame.changed, c->frame.nr_changed) {
		if (collected_level(c, *track, PSISCOPE_MEM_SOME) >= NOTABLE ||
		    collected_level(c, *track, PSISCOPE_IO_SOME) >= NOTABLE ||
		    (collected_level(c, *track, PSISCOPE_CPU_SOME) >= NOTABLE &&
		     !collects(c, HAS_COUNTERS)))
			return true;
	}
	return c->src->kind == SOURCE_INSTANT;
}

/* The frame's list is empty, and so takes over from the one that it gets. */
static int take_sightings(struct collector *c)
{
	struct sightings empty = c->frame.sightings;

	if (look_is_due(c) && look_at_flags(c))
		return -1;
	c->frame.sightings = c->sightings;
	c->sightings = empty;
	return 0;
}

/*
 * The first frame takes the readings that the next is measured from. That is slow, and makes
 * stalls of its own. So the pressure is then read once more, unless it would only be the same.
 */
static int collect_first(struct collector *c)
{
	if (!collects(c, HAS_COUNTERS))
		return pressure_sweep(c);

	c->thorough = true;
	if (c->crowd) {
		crowd_want_path(c, c->chosen->path);
		crowd_want(c, c->chosen);
	}
	if (c->frame.setting.self)
		threads_begin(c);
	if (pressure_sweep(c))
		return -1;
	frame_close(&c->frame);
	usages_collect(c);
	if (c->frame.setting.self && c->plan.scope == SCOPE_STALLED) {
		if (!collects(c, HAS_TRAFFIC))
			process_io_begin(c);
		sleepers_watch_stalled(c);
	}
	if (stalls_collect(c) || traffic_collect(c))
		return -1;
	c->own_time = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (c->src->pace)
		return 0;
	frame_close(&c->frame);
	c->clock = 0;
	return pressure_sweep(c);
}

static int collect_next(struct collector *c)
{
	if (pressure_sweep(c))
		return -1;
	if (!c->opened)
		return 0;
	if (stalls_collect(c) || traffic_collect(c))
		return -1;
	if (!collects(c, HAS_COUNTERS))
		return 0;

	frame_close(&c->frame);
	watches_collect(c);
	usages_collect(c);
	events_collect(c);
	if (rivals_collect(c))
		return -1;
	tunings_collect(c);
	if (c->frame.setting.self) {
		threads_collect(c);
		sleepers_collect(c);
	}
	largest_collect(c);
	tasks_age(c, false);
	return 0;
}

int collect(struct collector *c, bool thorough, const struct frame **frame)
{
	*frame = NULL;
	if (c->src->ops->frame) {
		*frame = c->src->ops->frame(c->src);
		return 0;
	}

	c->thorough = thorough;
	if (!c->frames && collect_first(c))
		return -1;
	if (c->frames && collect_next(c))
		return -1;
	if (!c->opened)
		return 0;
	if (take_sightings(c))
		return -1;
	frame_close(&c->frame);
	c->frames++;
	*frame = &c->frame;
	return 0;
}
