// SPDX-License-Identifier: GPL-2.0
#include "core/names.h"
#include "reason_words.h"
#include "util/units.h"

const char *const note_names[NR_NOTES] = {
	[NOTE_BLOCKED_NOT_COUNTED]	= "blocked-not-counted",
	[NOTE_IDLE_PRIORITY]		= "idle-priority",
	[NOTE_MIGRATING_WAITER]		= "migrating-waiter",
	[NOTE_DILUTED]			= "diluted",
	[NOTE_BUSY_NOT_STALLED]		= "busy-not-stalled",
	[NOTE_FULL_NOT_STALLED]		= "full-not-stalled",
};

static void tell_blocked(FILE *out, const struct scene *scene, const struct note *note)
{
	const char *wchan = evidence_thread(&scene->evidence, note->tasks.list->who.tid)->wchan;

	name_parties(out, &note->tasks);
	fputs(" slept in state D throughout", out);
	if (*wchan)
		fprintf(out, ", %sin %s()", note->tasks.nr > 1 ? "the first " : "", wchan);
	say(out, ".");
	say(out, "  That adds to the load, but PSI counts only iowait and memory stalls.");
}

static void tell_diluted(FILE *out, const struct note *note)
{
	if (note->cpu)
		fprintf(out, "CPU %u", note->cpu->id);
	else
		fputs(note->cgroup->group.path, out);
	say(out, " stalls %s of the time, yet %s is %s.", percent(note->figure).s,
	    psiscope_state_names[note->state], percent(note->level).s);
	say(out, "  PSI is a mean over the busy CPUs, so work on the others dilutes it.");
}

static void tell_busy(FILE *out, const struct note *note)
{
	if (note->cgroup->group.id == PSISCOPE_ROOT_CGROUP)
		say(out, "the CPUs are %s busy, yet what fills them waits only %s.",
		    percent(note->figure).s, percent(note->level).s);
	else
		say(out, "%s uses %s of a CPU, yet cpu_some is %s.", note->cgroup->group.path,
		    percent(note->figure).s, percent(note->level).s);
	say(out, "  PSI counts the wait for a CPU, and a task that has one to itself never waits.");
}

static void tell_full(FILE *out, const struct note *note)
{
	if (note->cgroup->group.id == PSISCOPE_ROOT_CGROUP)
		fprintf(out, "memory is %s full, with %s available", percent(note->figure).s,
			bytes(note->usage->gauge[MEMORY_AVAILABLE]).s);
	else
		fprintf(out, "%s has %s of its memory limit", note->cgroup->group.path,
			percent(note->figure).s);
	say(out, ", yet mem_some is %s.", percent(note->level).s);
	say(out, "  PSI counts time lost to reclaim and refaults, not how much is in use.");
}

void tell_note(FILE *out, const struct scene *scene, const struct note *note)
{
	fprintf(out, "%s: ", note_names[note->kind]);
	switch (note->kind) {
	case NOTE_BLOCKED_NOT_COUNTED:
		tell_blocked(out, scene, note);
		break;
	case NOTE_IDLE_PRIORITY:
		fputs("only background work waits: ", out);
		name_parties(out, &note->tasks);
		say(out, ".");
		say(out, "  SCHED_IDLE, nice 19 or cpu.idle has %s of the waiting; PSI counts it in full.",
		    percent(note->figure).s);
		break;
	case NOTE_MIGRATING_WAITER:
		name_parties(out, &note->tasks);
		say(out, " waits %s of the time, yet cpu_some of %s is %s.", percent(note->figure).s,
		    note->cgroup->group.path, percent(note->level).s);
		say(out, "  It moves between CPUs, and PSI takes the mean of their parts, not the sum.");
		break;
	case NOTE_DILUTED:
		tell_diluted(out, note);
		break;
	case NOTE_BUSY_NOT_STALLED:
		tell_busy(out, note);
		break;
	default:
		tell_full(out, note);
	}
}
