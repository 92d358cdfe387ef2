/* SPDX-License-Identifier: GPL-2.0 */
/* What a check is, and what it yields: see Documentation/debugfs.rst. */
#ifndef PSISCOPE_CORE_FINDING_H
#define PSISCOPE_CORE_FINDING_H

#include "records.h"

/* Add at the end: the command numbers its KTAP results in this order. */
enum psiscope_kind {
	PSISCOPE_FIND_UNDERFLOW,
	PSISCOPE_FIND_TASK_COUNT,
	PSISCOPE_FIND_STATE_MASK,
	PSISCOPE_FIND_AVG_RANGE,
	PSISCOPE_FIND_PSI_BUG,
	PSISCOPE_FIND_STUCK_SEQUENCE,
	PSISCOPE_FIND_STUCK_LOCK,
	PSISCOPE_FIND_AGGREGATOR_LATE,
	PSISCOPE_FIND_STALE_TRIGGER,
	PSISCOPE_FIND_FAST_POLLER,
	PSISCOPE_FIND_TRIGGER_STARVED,
	PSISCOPE_NR_KINDS,
};

/**
 * struct psiscope_finding - a fault, with its evidence
 * @check: what found it. Its evidence says which of the members count.
 * @cgroup: the id of the group's cgroup
 * @time: sched_clock() when it was seen, or 0 if that is not known
 * @cpu: a CPU's number
 * @state: a psiscope_state
 * @aggregator: a psiscope_aggregator
 * @name: a task's name, terminated
 *
 * Every number is a u64, so that one routine can print, parse or compare any.
 */
struct psiscope_finding {
	const struct psiscope_check *check;
	u64 cgroup;
	u64 time;
	u64 cpu;
	u64 state;
	u64 aggregator;
	char name[32];
	/* private: each check's own, named as in its line */
	union {
		struct {
			u64 delta, pending, times, times_prev, live;
		} underflow;
		struct {
			u64 seq, delta, added_ns, tid;
		} event;
		struct {
			u64 counter, value, holders;
		} count;
		struct {
			u64 mask, active, expected;
		} mask;
		struct {
			u64 window, value, max;
		} avg;
		struct {
			u64 elapsed_ns, pending, clamp_ns;
		} late;
		struct {
			u64 threshold_ns, window_ns, window_value;
			u64 total_poll, total_avgs, age_ns, remedy;
		} trigger;
		struct {
			u64 tid, reads, interval_ns, discarded_ns;
		} poller;
		u64 psi_bug, online, locks;
	};
};

enum psiscope_field_type {
	PSISCOPE_FIELD_NUMBER,
	PSISCOPE_FIELD_SIGNED,
	PSISCOPE_FIELD_NS,
	PSISCOPE_FIELD_AVG,	/* percent * 2048 */
	PSISCOPE_FIELD_ENUM,
	PSISCOPE_FIELD_SET,
	PSISCOPE_FIELD_NAME,	/* the only one that is no u64 */
};

/* The value of an optional field that is left out. */
#define PSISCOPE_OMITTED	(1ULL << 63)

/**
 * struct psiscope_field - one pair of a finding's line
 * @key: its key
 * @offset: of its value in struct psiscope_finding
 * @type: the type of that
 * @names: of the members of an enum or a set, then NULL
 * @identifies: whether it tells one fault from another, rather than how far
 *	a fault has come
 * @optional: whether it may be PSISCOPE_OMITTED
 */
struct psiscope_field {
	const char *key;
	u16 offset;
	enum psiscope_field_type type;
	const char *const *names;
	bool identifies;
	bool optional;
};

#define PSISCOPE_FIELD(text, member, what, ...) {			\
	.key = text,							\
	.offset = offsetof(struct psiscope_finding, member),		\
	.type = PSISCOPE_FIELD_##what,					\
	__VA_ARGS__							\
}

enum psiscope_subject_type {
	PSISCOPE_OF_GROUP,
	PSISCOPE_OF_COUNT,
	PSISCOPE_OF_TRIGGER,
	PSISCOPE_OF_POLLER,
	PSISCOPE_OF_EVENT,
	PSISCOPE_OF_KERNEL,
};

/**
 * struct psiscope_subject - one thing for the checks to look at
 * @type: which member of the union it is
 * @cgroup: the id of its cgroup
 * @snap: the group. For a trigger, a capture of its group, or NULL.
 * @count: a counter beside the tasks that it should count
 * @trigger: a trigger
 * @poller: a reader of pressure files
 * @event: what the watcher saw an aggregation do
 * @psi_bug: whether the kernel has logged an inconsistent task state
 */
struct psiscope_subject {
	enum psiscope_subject_type type;
	u64 cgroup;
	const struct psiscope_snapshot *snap;
	union {
		const struct psiscope_recounted *count;
		const struct psiscope_trigger *trigger;
		const struct psiscope_poller *poller;
		const struct psiscope_event *event;
		enum psiscope_answer psi_bug;
	};
};

struct psiscope_report;

/**
 * struct psiscope_check - one way to look for one kind of fault
 * @kind: the kind
 * @name: the kind's name
 * @error: whether it proves a fault; a warning explains a strange number
 * @subject: what it looks at
 * @examine: look at one such subject. @f is a blank with its @check and
 *	@cgroup set, to fill in for each psiscope_report_finding().
 * @evidence: its fields, then an empty one
 * @meaning: a sentence, in which {key} stands for a field
 * @next: what to do about it
 */
struct psiscope_check {
	enum psiscope_kind kind;
	const char *name;
	bool error;
	enum psiscope_subject_type subject;
	void (*examine)(struct psiscope_report *report,
			const struct psiscope_subject *of, struct psiscope_finding *f);
	const struct psiscope_field *evidence;
	const char *meaning;
	const char *next;
};

#define psiscope_for_each_field(field, check) \
	for ((field) = (check)->evidence; (field)->key; (field)++)

static inline u64 psiscope_field_value(const struct psiscope_finding *f,
				       const struct psiscope_field *field)
{
	return *(const u64 *)((const char *)f + field->offset);
}

static inline bool psiscope_field_omitted(const struct psiscope_finding *f,
					  const struct psiscope_field *field)
{
	return field->optional && psiscope_field_value(f, field) == PSISCOPE_OMITTED;
}

/* Append " key=value", or nothing if the field is omitted. */
void psiscope_format_field(struct psiscope_text *text, const struct psiscope_finding *f,
			   const struct psiscope_field *field);

/* Append its line of the "check" file. */
void psiscope_format_finding(struct psiscope_text *text, const struct psiscope_finding *f);

/* Whether two findings are sightings of one fault by one check. */
bool psiscope_finding_same(const struct psiscope_finding *a, const struct psiscope_finding *b);

#endif
