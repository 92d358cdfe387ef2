// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sampler.h"
#include "util/units.h"
#include "util/util.h"

/* The module's ring of anomalies is read no more often than this. */
#define POLL_NS	(100 * NSEC_PER_MSEC)

/* The signals are blocked, and taken only while waiting for the next sample. */
struct run {
	sigset_t signals;
	sigset_t old_mask;
	struct urgency urgency;
};

int sampler_watch(const struct options *opts)
{
	struct source *src = opts->src;

	if (src->gives & SOURCE_WATCH)
		return src->ops->watch(src);
	return src->watched ? 0 : fail("this source has no watcher");
}

static int poll_events(struct sampler *s, const struct options *opts)
{
	s->events.arg = s->arg;
	return events_poll(&s->events, opts->src);
}

static struct timespec timespec_of(u64 ns)
{
	return (struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
}

static void sleep_until(u64 ns)
{
	struct timespec until = timespec_of(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

static int take(struct sampler *s, const struct options *opts)
{
	const struct psiscope_snapshot *snap;
	int err;

	/* Any sooner, the source would give the same sample again. */
	if (s->samples && opts->src->pace)
		sleep_until(s->taken + opts->src->pace);
	err = options_snapshot(opts, &snap);
	s->taken = monotonic_ns();
	if (err == SOURCE_GONE && s->samples) {
		opts->src->removed = true;
		return fail("cgroup %s was removed after %s", opts->group.path,
			    duration(s->elapsed).s);
	}
	if (err)
		return -1;
	if (opts->end && snap->now > opts->end)
		return 1;
	if (!s->samples++)
		s->first = snap->now;
	s->elapsed = snap->now > s->first ? snap->now - s->first : 0;
	return s->sample(snap, s->arg);
}

int sampler_take(struct sampler *s, const struct options *opts)
{
	return poll_events(s, opts) ? -1 : take(s, opts);
}

int sampler_step(struct sampler *s, const struct options *opts)
{
	int more;

	if (opts->end && s->first + s->elapsed >= opts->end)
		return 1;
	more = opts->src->ops->next(opts->src);
	if (more > 0)
		return sampler_take(s, opts);
	return more < 0 || poll_events(s, opts) ? -1 : 1;
}

static int spawn(struct sampler *s, const struct run *run, const struct options *opts)
{
	const struct child_setup setup = {
		.argv = opts->command,
		.mask = &run->old_mask,
		.procs = s->procs,
		.urgency = s->urgent ? &run->urgency : NULL,
		/* Keep its output out of what a program is to read. */
		.quiet = opts->format != FORMAT_TEXT ||
			 (opts->output && !strcmp(opts->output, "-")),
	};

	return child_spawn(&s->child, &setup);
}

static void take_signal(struct sampler *s, const siginfo_t *info)
{
	if (info->si_signo != SIGCHLD) {
		s->interrupted = info->si_signo;
		/* A terminal's signal has reached the command already. */
		if (!s->child.pid)
			s->stopping = true;
		else if (info->si_code != SI_KERNEL)
			kill(s->child.pid, info->si_signo);
	} else if (child_exited(&s->child)) {
		if (s->exited)
			s->exited(s->arg);
		child_reap(&s->child);
		s->stopping = true;
	}
}

static void wait_until(struct sampler *s, struct run *run, u64 deadline)
{
	u64 now = monotonic_ns();

	do {
		struct timespec timeout = timespec_of(deadline > now ? deadline - now : 0);
		siginfo_t info;

		if (sigtimedwait(&run->signals, &info, &timeout) > 0)
			take_signal(s, &info);
		now = monotonic_ns();
	} while (!s->stopping && now < deadline);
}

static int tick(struct sampler *s, const struct options *opts, struct run *run)
{
	u64 start = monotonic_ns(), polled = 0;
	int err = 0;

	while (!err && !s->stopping) {
		/* A tick that has been missed is not made up for. */
		u64 due = ((monotonic_ns() - start) / s->interval + 1) * s->interval;

		wait_until(s, run, start + (due < s->duration ? due : s->duration));
		s->stopping |= due >= s->duration;
		if (s->stopping || due - polled >= POLL_NS) {
			polled = due;
			err = poll_events(s, opts);
		}
		if (s->stopping && s->prompt)
			opts->src->pace = 0;
		if (!err)
			err = take(s, opts);
		if (s->urgent)
			urgency_review(&run->urgency, s->interval);
	}
	return err;
}

static int run_live(struct sampler *s, const struct options *opts)
{
	static const int signals[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP };
	struct run run = {};
	int err;

	/* Were it ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&run.signals);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		struct sigaction action;

		/* What nohup has set aside stays aside. */
		if (!sigaction(signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&run.signals, signals[i]);
	}
	sigprocmask(SIG_BLOCK, &run.signals, &run.old_mask);

	opts->src->interval = s->interval;
	if (s->urgent)
		urgency_begin(&run.urgency, opts->src->via == VIA_IMAGE);
	err = sampler_take(s, opts);
	if (!err && opts->command)
		err = spawn(s, &run, opts);
	if (!err && s->started)
		err = s->started(s->arg);
	if (!err && s->duration)
		err = tick(s, opts, &run);

	if (s->urgent)
		urgency_end(&run.urgency);
	if (s->child.pid)
		notice("%s; waiting for %s to end", failure(), *opts->command);
	else if (opts->src->removed)
		notice("%s", failure());
	while (s->child.pid)
		wait_until(s, &run, monotonic_ns() + NSEC_PER_SEC);
	sigprocmask(SIG_SETMASK, &run.old_mask, NULL);
	/* The samples so far stand, and so do the anomalies since the last of them. */
	return opts->src->removed ? poll_events(s, opts) : err;
}

int sampler_run(struct sampler *s, const struct options *opts)
{
	enum source_kind kind = opts->src->kind;
	int err = kind == SOURCE_LIVE ? run_live(s, opts) : sampler_take(s, opts);

	if (!err && kind != SOURCE_LIVE && s->started)
		err = s->started(s->arg);
	while (!err && kind == SOURCE_REPLAY && s->elapsed < s->duration)
		err = sampler_step(s, opts);
	if (err > 0 && opts->at)
		return fail("--at %s is past the end of the recording, which spans 0 to %s",
			    duration(s->duration).s, duration(s->elapsed).s);
	return err < 0 ? -1 : 0;
}

int sampler_verdict(const struct sampler *s, const struct options *opts)
{
	int status = s->child.status;

	if (WIFSIGNALED(status))
		return fail("%s was killed by signal %d", *opts->command, WTERMSIG(status));
	if (status)
		return fail("%s exited with status %d", *opts->command, WEXITSTATUS(status));
	return 0;
}

static int sweep_group(const struct psiscope_group *group, const struct psiscope_snapshot *snap,
		       void *sweep)
{
	cgroup_sweep_add(sweep, group, snap);
	return 0;
}

int sample_cgroups(struct cgroup_table *table, struct source *src)
{
	struct cgroup_sweep sweep = { .old = table };
	int err = src->ops->groups(src, sweep_group, &sweep);

	cgroup_sweep_end(&sweep);
	return err;
}

int sample_some_cgroups(struct cgroup_table *table, struct source *src,
			const struct psiscope_group *wanted, size_t nr, enum sweep_kind kind)
{
	struct cgroup_sweep sweep = { .old = table, .kind = kind };
	int err = src->ops->some_groups(src, wanted, nr, sweep_group, &sweep);

	cgroup_sweep_end(&sweep);
	return err;
}

static void add_stall(const struct stall *line, void *arg)
{
	struct stalls *stalls = arg;

	*APPEND(stalls->lines, stalls->nr) = *line;
}

int sample_stalls(struct stalls *stalls, struct source *src)
{
	stalls_free(stalls);
	if (!(src->gives & SOURCE_STALLS))
		return fail("only the module accounts stalls to tasks");
	return src->ops->stalls(src, add_stall, stalls, &stalls->elapsed, &stalls->lost);
}
