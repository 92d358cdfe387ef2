// SPDX-License-Identifier: GPL-2.0
/* Each finding as a sentence, and what to do about it. */
#include "analysis/findings.h"
#include "core/decode.h"
#include "util/units.h"
#include "util/util.h"

static const char *value(const struct finding *f, const char *name)
{
	const char *text = line_find(&f->line, name);

	return text ? text : "?";
}

static struct word time_of(const struct finding *f, const char *name)
{
	return duration(line_number(&f->line, name));
}

static void anomaly(FILE *out, const struct finding *f)
{
	fprintf(out, "%s (%s) aggregated a %s delta of %s ns on CPU %s, and added %s to the total",
		value(f, "comm"), value(f, "tid"), value(f, "state"), value(f, "delta"),
		value(f, "cpu"), time_of(f, "added_ns").s);
}

static void error(FILE *out, const struct finding *f)
{
	switch (f->kind) {
	case PSISCOPE_FIND_UNDERFLOW:
		fprintf(out, "the %s delta of CPU %s is %s ns, which the %s aggregator will see as %s",
			value(f, "state"), value(f, "cpu"), value(f, "delta"),
			value(f, "aggregator"), time_of(f, "pending").s);
		break;
	case PSISCOPE_FIND_TASK_COUNT:
		fprintf(out, "the %s count of CPU %s is %s, but the tasks with that flag number %s",
			value(f, "counter"), value(f, "cpu"), value(f, "value"),
			value(f, "holders"));
		break;
	case PSISCOPE_FIND_STATE_MASK:
		fprintf(out, "CPU %s is in the states %s, but its task counts imply %s",
			value(f, "cpu"), value(f, "active"), value(f, "expected"));
		break;
	case PSISCOPE_FIND_AVG_RANGE:
		fprintf(out, "avg%s of %s is %s", value(f, "window"), value(f, "state"),
			percent(psiscope_hundredths(line_number(&f->line, "value"))).s);
		break;
	case PSISCOPE_FIND_PSI_BUG:
		fputs("the kernel has logged a task underflow or an inconsistent task state", out);
		break;
	case PSISCOPE_FIND_STUCK_SEQUENCE:
		fprintf(out, "the sequence counter of CPU %s stays odd, and aggregators spin on it",
			value(f, "cpu"));
		break;
	case PSISCOPE_FIND_STUCK_LOCK:
		fprintf(out, "the lock of the %s aggregator stays held", value(f, "aggregator"));
		break;
	default:
		fputs("a finding of a later version", out);
	}
}

static void meaning(FILE *out, const struct finding *f)
{
	switch (f->kind) {
	case PSISCOPE_FIND_AGGREGATOR_LATE:
		fprintf(out, "CPU %s is busy, and the averages have not been updated for %s",
			value(f, "cpu"), time_of(f, "elapsed_ns").s);
		break;
	case PSISCOPE_FIND_STALE_TRIGGER:
		fprintf(out, "a %s trigger (%s in %s) counts stall from before it was armed: ",
			value(f, "state"), time_of(f, "threshold_ns").s, time_of(f, "window_ns").s);
		fprintf(out, "its window was seeded from total[PSI_POLL], %s, ",
			time_of(f, "window_value").s);
		fprintf(out, "and is judged against total[PSI_AVGS], %s",
			time_of(f, "total_avgs").s);
		break;
	case PSISCOPE_FIND_FAST_POLLER:
		fprintf(out, "%s (%s) has read a pressure file %s times, every %s, ",
			value(f, "comm"), value(f, "tid"), value(f, "reads"),
			time_of(f, "interval_ns").s);
		fprintf(out, "which discarded %s of stall time", time_of(f, "discarded_ns").s);
		break;
	default:
		error(out, f);
	}
}

char *finding_words(const struct finding *f)
{
	struct string words;

	string_open(&words);
	fprintf(words.file, "%s in ", f->name);
	if (f->cgroup == PSISCOPE_ROOT_CGROUP)
		fputs("the system: ", words.file);
	else if (f->path)
		fprintf(words.file, "cgroup %s: ", f->path);
	else if (f->cgroup)
		fprintf(words.file, "the cgroup with id %llu: ", f->cgroup);
	else
		fputs("a cgroup that is gone: ", words.file);

	if (f->latched)
		anomaly(words.file, f);
	else
		meaning(words.file, f);
	fputc('.', words.file);
	return string_close(&words);
}

const char *finding_next_step(const struct finding *f)
{
	static const char *const steps[NR_FINDING_KINDS] = {
		[PSISCOPE_FIND_UNDERFLOW] =
		"Discount a jump of up to 4.29 s. The cure is a kernel that clamps deltas.",
		[PSISCOPE_FIND_TASK_COUNT] =
		"Look for 'psi:' in dmesg, and report it. The count will not right itself.",
		[PSISCOPE_FIND_STATE_MASK] =
		"Save 'psiscope show --raw' and report it; suspect psi_group_change().",
		[PSISCOPE_FIND_AVG_RANGE] =
		"No aggregation gives this, so look for memory corruption, as with KASAN.",
		[PSISCOPE_FIND_PSI_BUG] =
		"Type 'dmesg | grep psi:' for the task and the CPU.",
		[PSISCOPE_FIND_STUCK_SEQUENCE] =
		"Read no pressure file, as that would hang. Take a crash dump and report it.",
		[PSISCOPE_FIND_STUCK_LOCK] =
		"Find its holder in the stacks from 'echo t > /proc/sysrq-trigger'.",
		[PSISCOPE_FIND_AGGREGATOR_LATE] =
		"Look for a starved kworker or a paused guest. Past 4.29 s, stall time is lost.",
		[PSISCOPE_FIND_STALE_TRIGGER] =
		"Ignore its first event, or arm it with CAP_SYS_RESOURCE.",
		[PSISCOPE_FIND_FAST_POLLER] =
		"Poll a few times a second at most, or use a trigger or 'psiscope record'.",
	};

	return f->kind < 0 ? "Upgrade psiscope to the module's version." : steps[f->kind];
}
