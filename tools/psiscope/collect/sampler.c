// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sampler.h"
#include "source/cgroup.h"
#include "util/util.h"

/* The module's ring of anomalies is read no more often than this. */
#define POLL_NS	(100 * NSEC_PER_MSEC)

/* The signals are blocked, and taken only while waiting for the next sample. */
struct run {
	sigset_t signals;
	sigset_t old_mask;
	struct urgency urgency;
};

void sampler_open(struct sampler *s, const struct plan *plan)
{
	collector_open(&s->collector, s->src, s->group, plan);
}

void sampler_close(struct sampler *s)
{
	collector_close(&s->collector);
	free(s->coverage.gaps);
}

int sampler_follow_path(struct sampler *s)
{
	struct psiscope_group top;

	if (cgroup_find(s->src, NULL, &top))
		return -1;
	free((char *)top.path);
	s->sampled = top.id;
	return 0;
}

int sampler_watch(struct sampler *s)
{
	if (s->src->gives & SOURCE_WATCH)
		return s->src->ops->watch(s->src);
	if (!s->src->watched)
		return fail("this source has no watcher");
	return 0;
}

/* A recording's frame that ends at the first sample lies before it, unless the cgroup is new. */
int sampler_frame(struct sampler *s, bool thorough)
{
	const struct frame *frame;
	const struct track *top;

	if (collect(&s->collector, thorough, &frame))
		return -1;
	/* The pace of the pressure files counts from the last of them that was read. */
	s->taken = MAX(s->taken, s->collector.swept_at);
	if (!frame || frame->now < s->from)
		return 0;
	if (frame->setting.has & HAS_BPF_STALLS)
		s->src->stalls_via = STALLS_BY_BPF;
	else if (frame->setting.has & HAS_STALLS)
		s->src->stalls_via = STALLS_BY_MODULE;
	top = frame_chosen(frame, s->group);
	if (s->src->kind != SOURCE_REPLAY || !top)
		return s->frame(frame, top, s->arg);

	if (!s->coverage.first.now && frame->elapsed && !track_is_new(frame, top)) {
		s->coverage.first = frame_end(frame);
		s->coverage.last = frame_end(frame);
		return 0;
	}
	coverage_add(&s->coverage, frame, top);
	return s->frame(frame, top, s->arg);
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

static int take(struct sampler *s)
{
	const struct psiscope_snapshot *snap;
	u64 id = s->group->id;
	int err;

	if (s->sampled)
		id = s->sampled;
	/* Any sooner, the source would give the same sample again. */
	if (s->samples && s->src->pace)
		sleep_until(s->taken + s->src->pace);
	err = s->src->ops->snapshot(s->src, id, &snap);
	s->taken = monotonic_ns();
	if (err == SOURCE_GONE && s->samples) {
		s->src->removed = true;
		return fail("cgroup %s was removed after %s", s->group->path,
			    duration(s->elapsed).s);
	}
	if (err)
		return -1;
	if (s->end && snap->now > s->end)
		return 1;
	if (!s->samples++)
		s->first = snap->now;
	s->elapsed = less(snap->now, s->first);
	if (!s->sample)
		return sampler_frame(s, false);
	return s->sample(snap, s->arg);
}

int sampler_take(struct sampler *s)
{
	if (events_poll(&s->events, s->src))
		return -1;
	return take(s);
}

int sampler_step(struct sampler *s)
{
	int more;

	if (s->end && s->first + s->elapsed >= s->end)
		return 1;
	more = s->src->ops->next(s->src);
	if (more > 0)
		return sampler_take(s);
	if (more < 0 || events_poll(&s->events, s->src))
		return -1;
	return 1;
}

static int spawn(struct sampler *s, const struct run *run)
{
	struct child_setup setup = {
		.argv = s->command, .mask = &run->old_mask, .procs = s->procs, .quiet = s->quiet
	};

	if (s->urgent)
		setup.urgency = &run->urgency;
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
		struct timespec timeout = timespec_of(less(deadline, now));
		siginfo_t info;

		if (sigtimedwait(&run->signals, &info, &timeout) > 0)
			take_signal(s, &info);
		now = monotonic_ns();
	} while (!s->stopping && now < deadline);
}

static int tick(struct sampler *s, struct run *run)
{
	u64 start = monotonic_ns(), polled = 0;
	int err = 0;

	while (!err && !s->stopping) {
		/* A tick that has been missed is not made up for. */
		u64 due = ((monotonic_ns() - start) / s->interval + 1) * s->interval;

		wait_until(s, run, start + MIN(due, s->duration));
		s->stopping |= due >= s->duration;
		if (s->stopping || due - polled >= POLL_NS) {
			polled = due;
			err = events_poll(&s->events, s->src);
		}
		if (s->stopping && s->prompt)
			s->src->pace = 0;
		if (!err)
			err = take(s);
		if (s->urgent)
			urgency_review(&run->urgency, s->interval);
	}
	return err;
}

static int run_live(struct sampler *s)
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

	s->src->interval = s->interval;
	if (s->urgent)
		urgency_begin(&run.urgency, s->src->via == VIA_IMAGE);
	err = sampler_take(s);
	if (!err && s->command)
		err = spawn(s, &run);
	if (!err && s->started)
		err = s->started(s->arg);
	if (!err && s->duration)
		err = tick(s, &run);

	if (s->urgent)
		urgency_end(&run.urgency);
	if (s->child.pid)
		notice("%s; waiting for %s to end", failure(), *s->command);
	else if (s->src->removed)
		notice("%s", failure());
	while (s->child.pid)
		wait_until(s, &run, monotonic_ns() + NSEC_PER_SEC);
	sigprocmask(SIG_SETMASK, &run.old_mask, NULL);
	/* The samples so far stand, and so do the anomalies since the last of them. */
	if (s->src->removed)
		return events_poll(&s->events, s->src);
	return err;
}

static int run_saved(struct sampler *s)
{
	int err = sampler_take(s);

	if (!err && s->started)
		err = s->started(s->arg);
	while (!err && s->src->kind == SOURCE_REPLAY && s->elapsed < s->duration)
		err = sampler_step(s);
	s->past_end = err > 0;
	return err;
}

int sampler_run(struct sampler *s)
{
	if (s->src->kind == SOURCE_LIVE && run_live(s) < 0)
		return -1;
	if (s->src->kind != SOURCE_LIVE && run_saved(s) < 0)
		return -1;
	return 0;
}

int sampler_verdict(const struct sampler *s)
{
	int status = s->child.status;

	if (WIFSIGNALED(status))
		return fail("%s was killed by signal %d", *s->command, WTERMSIG(status));
	if (status)
		return fail("%s exited with status %d", *s->command, WEXITSTATUS(status));
	return 0;
}
