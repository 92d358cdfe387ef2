// SPDX-License-Identifier: GPL-2.0
/* psiscope balloon: balance a guest's memory with its host's, and show what each step costs. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/balance.h"
#include "analysis/interval.h"
#include "cmd.h"
#include "core/names.h"
#include "host/usage.h"
#include "host/virtio_balloon.h"
#include "provenance.h"
#include "sampler.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

/* How long either side may go without news. A guest that thrashes is slow to report. */
#define SILENCE_NS	(30ULL * NSEC_PER_SEC)

enum decision { WAIT, HOLD, INFLATE, DEFLATE, RELIEVE };

static const char *const decision_names[] = { "wait", "hold", "inflate", "deflate", "relieve" };

/**
 * struct balloon_run - the state of the subcommand
 * @opts: the options
 * @device: the balloon
 * @balance: the policy
 * @reading: the latest
 * @host_total: the most that the host can have available
 * @before: the guest's snapshot at the step before, or NULL
 * @interval: its pressure since then
 * @spent: the latest report that is too old to decide by
 * @began: when the first step was, ns
 * @heard: and the latest that had news of both sides
 */
struct balloon_run {
	const struct options *opts;
	struct virtio_balloon device;
	struct balance balance;
	struct balance_reading reading;
	s64 host_total;
	struct psiscope_snapshot *before;
	struct interval interval;
	s64 spent;
	u64 began;
	u64 heard;
};

static int read_host(struct balloon_run *run)
{
	const char *path = run->opts->balloon.host_cgroup;
	struct controls files = { .dir = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1 };
	struct usage usage = {};
	const u64 *gauge = usage.gauge;
	u64 limit, available;

	if (path && files.dir < 0)
		return fail("cannot open %s: %m; --host-cgroup takes a cgroup's directory", path);
	if (path)
		read_cgroup_usage(&usage, &files);
	else
		read_machine_usage(&usage);
	controls_close(&files);
	free(usage.devices);
	if (!usage.has_memory)
		return fail("%s has no memory.current; is its memory controller enabled?", path);
	limit = MIN(gauge[MEMORY_HIGH], gauge[MEMORY_MAX]);
	if (limit > U64_MAX >> 8)
		return fail("%s has no limit in memory.max or memory.high", path);

	available = limit -
		    MIN(limit, gauge[MEMORY_USED] - MIN(gauge[MEMORY_USED], gauge[MEMORY_FILE]));
	run->host_total = (s64)limit;
	run->reading.host = (s64)(path ? available : gauge[MEMORY_AVAILABLE]);
	return 0;
}

static bool over_budget(const struct balloon_run *run)
{
	for_each_of(budget, run->opts->budgets, run->opts->nr_budgets) {
		if (run->interval.growth[budget->state] >
		    budget_allowance(budget, run->interval.elapsed))
			return true;
	}
	return false;
}

/* A report tells of the balloon's present size only if that has stood still since before it. */
static enum decision decide(struct balloon_run *run, bool have_host, s64 *size)
{
	const struct virtio_balloon *device = &run->device;
	bool moving = device->size != run->reading.balloon;
	s64 least = MIN(device->size, device->target);

	run->reading.balloon = device->size;
	run->reading.guest = device->available;
	if (moving)
		run->spent = device->reported;
	*size = device->target;
	if (over_budget(run)) {
		*size = balance_relieve(&run->balance, least);
		return least ? RELIEVE : HOLD;
	}
	if (!have_host || device->reported == run->spent ||
	    (run->opts->budgets && run->interval.gap))
		return WAIT;

	run->spent = device->reported;
	*size = balance_step(&run->balance, &run->reading);
	return *size == device->size ? HOLD : *size > device->size ? INFLATE : DEFLATE;
}

static void print_json(const struct balloon_run *run, enum decision decision, s64 size)
{
	json_on_one_line();
	provenance_json(run->opts, "balloon");
	json_u64("offset_ns", monotonic_ns() - run->began);
	json_s64("host_available", run->reading.host);
	json_s64("host_critical", run->balance.host_critical);
	json_s64("guest_available", run->reading.guest);
	json_s64("guest_critical", run->balance.guest_critical);
	json_s64("balloon", run->reading.balloon);
	json_string("decision", decision_names[decision]);
	json_s64("target", size);
	json_bool("dry_run", run->opts->balloon.dry_run);
	for (int state = PSISCOPE_MEM_SOME; state <= PSISCOPE_MEM_FULL && !run->interval.gap;
	     state++)
		json_hundredths(psiscope_state_names[state], interval_level(&run->interval, state));
	json_close('}');
}

static void print_text(const struct balloon_run *run, enum decision decision, s64 size)
{
	printf("%7.1f s %11s %11s %11s", (double)(monotonic_ns() - run->began) / NSEC_PER_SEC,
	       bytes(run->reading.host).s, bytes(run->reading.guest).s,
	       bytes(run->reading.balloon).s);
	for (int state = PSISCOPE_MEM_SOME; state <= PSISCOPE_MEM_FULL; state++)
		printf(" %9s",
		       run->interval.gap ? "-" : percent(interval_level(&run->interval, state)).s);
	printf("  %s", decision_names[decision]);
	if (decision > HOLD)
		printf(" to %s", bytes(size).s);
	putchar('\n');
}

static void print_heading(const struct balloon_run *run)
{
	printf("The guest has %s. It is critical with %s available, and the host with %s.\n",
	       bytes(run->balance.ram).s, bytes(run->balance.guest_critical).s,
	       bytes(run->balance.host_critical).s);
	if (run->opts->balloon.dry_run)
		puts("This is a dry run: no decision is carried out.");
	printf("\n%9s %11s %11s %11s %9s %9s  %s\n", "TIME", "HOST AVAIL", "GUEST AVAIL", "BALLOON",
	       "mem_some", "mem_full", "DECISION");
}

static int step(const struct psiscope_snapshot *snap, void *arg)
{
	struct balloon_run *run = arg;
	s64 reported = run->device.reported, size;
	enum decision decision;
	sigset_t pending;
	bool have_host;

	if (!run->before) {
		copy_snapshot(&run->before, snap);
		return 0;
	}
	interval_measure(&run->interval, run->before, snap);
	interval_bridge(&run->interval, run->before, snap);
	copy_snapshot(&run->before, snap);

	if (virtio_balloon_read(&run->device))
		return -1;
	have_host = !read_host(run);
	if (have_host && run->device.reported != reported)
		run->heard = monotonic_ns();
	if (monotonic_ns() - run->heard > SILENCE_NS)
		return have_host ? fail("the guest has stopped reporting its memory") : -1;

	decision = decide(run, have_host, &size);
	if (!run->opts->balloon.dry_run && virtio_balloon_resize(&run->device, size))
		return -1;
	(run->opts->format == FORMAT_JSON ? print_json : print_text)(run, decision, size);
	if (fflush(stdout))
		return fail("cannot write standard output: %m");
	sigpending(&pending);
	return sigismember(&pending, SIGQUIT);
}

static s64 size_or(u64 given, s64 usual)
{
	return given == U64_MAX ? usual : (s64)MIN(given, U64_MAX >> 12);
}

static int balance(struct balloon_run *run)
{
	const struct options *opts = run->opts;
	struct sampler sampler = {
		.interval = options_interval(opts, NSEC_PER_SEC), .duration = opts->duration,
		.sample = step, .arg = run,
	};
	s64 ram = run->device.ram;

	run->balance = (struct balance){
		.ram = ram,
		.guest_critical = size_or(opts->balloon.guest_critical, ram / 8),
		.host_critical = size_or(opts->balloon.host_critical, run->host_total / 16),
		.bias = size_or(opts->balloon.bias, ram / 32),
	};
	if (MAX(run->balance.guest_critical, run->balance.bias) > ram)
		return fail("--guest-critical and --bias cannot exceed the guest's %s",
			    bytes(ram).s);
	run->reading.balloon = run->device.size;
	run->began = monotonic_ns();
	run->heard = run->began;
	if (opts->format == FORMAT_TEXT)
		print_heading(run);
	return sampler_run(&sampler, opts);
}

static int check_options(const struct options *opts)
{
	if (!opts->balloon.qmp)
		return fail("balloon needs --qmp, the socket that QEMU's -qmp unix:PATH makes");
	if (opts->src->via != VIA_IMAGE || opts->src->kind != SOURCE_LIVE)
		return fail("%s is not the RAM of a guest that runs", *opts->from);
	for_each_of(budget, opts->budgets, opts->nr_budgets) {
		if (!budget->is_share ||
		    (budget->state != PSISCOPE_MEM_SOME && budget->state != PSISCOPE_MEM_FULL))
			return fail("--max %s: balloon takes a share of mem_some or mem_full, as in mem_some=10%%",
				    budget->text);
	}
	return 0;
}

int balloon_main(struct options *opts)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	struct balloon_run run = { .opts = opts };
	sigset_t held;
	char *cause;
	int err;

	if (check_options(opts) || read_host(&run))
		return -1;
	/* None of them may come between a change and its undoing. The sampler takes them. */
	sigemptyset(&held);
	for_each_of(number, signals, ARRAY_SIZE(signals))
		sigaddset(&held, *number);
	sigprocmask(SIG_BLOCK, &held, NULL);

	err = virtio_balloon_open(&run.device, opts->balloon.qmp) ?: balance(&run);
	/* The first failure is the one to report. */
	cause = xstrdup(err ? failure() : "");
	if (virtio_balloon_close(&run.device) && !err)
		err = -1;
	else
		set_failure("%s", cause);
	free(cause);
	free(run.before);
	interval_free(&run.interval);
	return err;
}
