// SPDX-License-Identifier: GPL-2.0
/* psiscope balloon: balance a guest's memory with its host's, and show what each step costs. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "analysis/balance.h"
#include "cmd.h"
#include "host/virtio_balloon.h"
#include "util/quantity.h"

/* How long either side may go without news. A guest that thrashes is slow to report. */
#define SILENCE_NS	(30ULL * NSEC_PER_SEC)
/* The guest's reports are looked for at least this often, however far apart the steps are. */
#define TICK_NS		(200 * NSEC_PER_MSEC)

static const char *const decision_names[] = {
	[BALANCE_WAIT] = "wait",
	[BALANCE_HOLD] = "hold",
	[BALANCE_INFLATE] = "inflate",
	[BALANCE_DEFLATE] = "deflate",
	[BALANCE_RELIEVE] = "relieve",
};

/* The bound on the guest's pressure without --max: mem_some=10%. */
static const struct budget default_budget = {
	.state = PSISCOPE_MEM_SOME,
	.is_share = true,
	.limit = MILLION / 10,
};

/**
 * struct balloon_run - the state of the subcommand
 * @opts: the options
 * @device: the balloon
 * @balance: the policy
 * @host_available: the host's available memory, when it could last be read
 * @host_total: the most that the host can have available
 * @host_read_at: when it could last be read, ns
 * @before: the guest's snapshot at the step before, or NULL
 * @interval: its pressure since then
 * @began: when the run began, ns
 * @step_ns: the time between two steps
 * @next_step: when the next is due, ns after @began
 * @unprinted: the steps for which standard output had no room
 */
struct balloon_run {
	const struct options *opts;
	struct virtio_balloon device;
	struct balance balance;
	s64 host_available;
	s64 host_total;
	u64 host_read_at;
	struct psiscope_snapshot *before;
	struct interval interval;
	u64 began;
	u64 step_ns;
	u64 next_step;
	unsigned long unprinted;
};

static int read_host(struct balloon_run *run)
{
	const char *path = run->opts->balloon.host_cgroup;
	struct kept_files files = {};
	struct usage usage = {};
	const u64 *gauge = usage.gauge;
	u64 limit;

	if (path) {
		files.dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (files.dir < 0)
			return fail("cannot open %s: %m; --host-cgroup takes a cgroup's directory", path);
		read_cgroup_files(&usage, &files, READ_MEMORY);
	} else {
		struct activity activity = {};

		read_machine_files(&usage, &files, &activity, 0);
		free(activity.cpus);
	}
	kept_files_close(&files);
	free(usage.devices);
	if (!usage.has_memory)
		return fail("%s has no memory.current; is its memory controller enabled?", path);
	limit = MIN(gauge[MEMORY_HIGH], gauge[MEMORY_MAX]);
	if (limit > U64_MAX >> 8)
		return fail("%s has no limit in memory.max or memory.high", path);

	run->host_total = (s64)limit;
	run->host_available = (s64)gauge[MEMORY_AVAILABLE];
	if (path)
		run->host_available = (s64)less(limit,
						less(gauge[MEMORY_USED], gauge[MEMORY_FILE]));
	run->host_read_at = monotonic_ns();
	return 0;
}

static bool exceeds(const struct interval *interval, const struct budget *budget)
{
	return interval->growth[budget->state] > budget_allowance(budget, interval->elapsed);
}

static bool over_budget(const struct balloon_run *run)
{
	if (!run->opts->nr_budgets)
		return exceeds(&run->interval, &default_budget);
	for_each_of(budget, run->opts->budgets, run->opts->nr_budgets) {
		if (exceeds(&run->interval, budget))
			return true;
	}
	return false;
}

static struct balloon_step describe(const struct balloon_run *run, enum balance_decision decision,
				    s64 size)
{
	return (struct balloon_step){
		.offset = monotonic_ns() - run->began,
		.ram = run->balance.ram,
		.host_available = run->host_available,
		.host_critical = run->balance.host_critical,
		.guest_available = run->balance.report.guest,
		.guest_critical = run->balance.guest_critical,
		.balloon = run->device.size,
		.target = size,
		.decision = decision_names[decision],
		.resizes = decision != BALANCE_WAIT && decision != BALANCE_HOLD,
		.dry_run = run->opts->balloon.dry_run,
		.mem_some = ratio(run->interval.growth[PSISCOPE_MEM_SOME], run->interval.elapsed),
		.mem_full = ratio(run->interval.growth[PSISCOPE_MEM_FULL], run->interval.elapsed),
	};
}

static int print_step(struct balloon_run *run, enum balance_decision decision, s64 size)
{
	struct pollfd output = { .fd = STDOUT_FILENO, .events = POLLOUT };
	const struct origin origin = options_origin(run->opts, NULL);
	const struct balloon_step described = describe(run, decision, size);

	/* To wait for a reader would leave the guest squeezed and unwatched. */
	if (!poll(&output, 1, 0)) {
		run->unprinted++;
		return 0;
	}
	if (run->opts->format == FORMAT_JSON)
		balloon_json(&origin, &described);
	else
		balloon_text(&described);
	if (fflush(stdout))
		return fail("cannot write standard output: %m");
	return 0;
}

static void observe(struct balloon_run *run)
{
	const struct balance_sample sample = {
		.now = monotonic_ns(),
		.balloon = run->device.size,
		.target = run->device.target,
		.report_id = run->device.reported,
		.available = run->device.available,
		.free_or_cached = run->device.free_or_cached,
	};

	balance_observe(&run->balance, &sample);
}

static int step(struct balloon_run *run, const struct psiscope_snapshot *snap)
{
	enum balance_decision decision;
	s64 host = -1, size;

	interval_measure(&run->interval, run->before, snap);
	interval_bridge(&run->interval, run->before, snap);
	copy_snapshot(&run->before, snap);

	if (!read_host(run))
		host = run->host_available;
	else if (monotonic_ns() - run->host_read_at > SILENCE_NS)
		return -1;

	decision = balance_decide(&run->balance, host, over_budget(run), &size);
	if (!run->opts->balloon.dry_run && virtio_balloon_resize(&run->device, size))
		return -1;
	return print_step(run, decision, size);
}

static bool step_is_due(const struct balloon_run *run, u64 elapsed)
{
	if (elapsed >= run->next_step || elapsed >= run->opts->duration)
		return true;
	/* A dry run never meets the guest's need, and would take a step at every tick. */
	return balance_urgent(&run->balance) && !run->opts->balloon.dry_run;
}

static int tick(const struct psiscope_snapshot *snap, void *arg)
{
	struct balloon_run *run = arg;
	u64 elapsed = monotonic_ns() - run->began;
	sigset_t pending;

	if (options_enabled(run->opts, snap))
		return -1;
	if (!run->before) {
		copy_snapshot(&run->before, snap);
		return 0;
	}
	if (virtio_balloon_read(&run->device))
		return -1;
	observe(run);
	if (monotonic_ns() - run->balance.reported_at > SILENCE_NS)
		return fail("the guest has stopped reporting its memory");

	if (step_is_due(run, elapsed)) {
		run->next_step = (elapsed / run->step_ns + 1) * run->step_ns;
		if (step(run, snap))
			return -1;
	}
	sigpending(&pending);
	return sigismember(&pending, SIGQUIT);
}

static s64 size_or(u64 given, s64 usual)
{
	if (given == U64_MAX)
		return usual;
	return (s64)MIN(given, U64_MAX >> 12);
}

static int choose_levels(struct balloon_run *run)
{
	const struct balloon_options *given = &run->opts->balloon;
	s64 ram = run->device.ram;

	run->balance = (struct balance){
		.ram = ram,
		.guest_critical = size_or(given->guest_critical, balance_default_critical(ram)),
		.guest_critical_given = given->guest_critical != U64_MAX,
		.host_critical = size_or(given->host_critical, run->host_total / 16),
		.bias = size_or(given->bias, ram / 32),
	};
	if (MAX(run->balance.guest_critical, run->balance.bias) > ram)
		return fail("--guest-critical and --bias cannot exceed the guest's %s",
			    bytes(ram).s);
	return 0;
}

static int balance(struct balloon_run *run)
{
	const struct options *opts = run->opts;
	struct sampler sampler = options_sampler(opts, NSEC_PER_SEC, run);
	struct balloon_step first;
	u64 ticks_per_step;

	/*
	 * virtio_balloon_start() is the first change to QEMU, so
	 * what can be refused is before it.
	 */
	if (virtio_balloon_open(&run->device, opts->balloon.qmp) || choose_levels(run) ||
	    virtio_balloon_start(&run->device))
		return -1;
	observe(run);

	run->step_ns = sampler.interval;
	ticks_per_step = howmany(run->step_ns, TICK_NS);
	sampler.interval = howmany(run->step_ns, ticks_per_step);
	run->next_step = run->step_ns;
	run->began = monotonic_ns();
	first = describe(run, BALANCE_WAIT, 0);
	if (opts->format == FORMAT_TEXT)
		balloon_heading(&first);
	sampler.sample = tick;
	return sampler_run(&sampler);
}

static int put_back(struct balloon_run *run)
{
	s64 size = balance_final_size(&run->balance);

	if (virtio_balloon_close(&run->device, size))
		return -1;
	if (run->device.resized && size != run->balance.first_size)
		notice("the balloon is left at %s, since the guest may not bear the %s that it had",
		       bytes(size).s, bytes(run->balance.first_size).s);
	return 0;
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
	return options_enabled(opts, NULL);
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

	err = balance(&run);
	/* The first failure is the one to report. */
	cause = xstrdup(failure());
	if (put_back(&run) && !err)
		err = -1;
	else
		set_failure("%s", cause);
	free(cause);
	if (run.unprinted)
		notice("steps left out because standard output was full: %lu", run.unprinted);
	free(run.before);
	interval_free(&run.interval);
	return err;
}
