// SPDX-License-Identifier: GPL-2.0
#include "schema.h"

/* A task's flags and a state_mask are words of 32 bits. */
#define ENUM_MAX	30

enum shape {
	INTEGER,	/* or a pointer, or an array of either */
	OPTIONAL,	/* an INTEGER that some kernels lack */
	EMBEDDED,	/* only its offset is used */
	COPIED,		/* a whole structure */
};

struct wanted {
	size_t at;
	const char *path;
	enum shape shape;
	/* Where PREEMPT_RT or an older kernel has it instead. */
	const char *others[3];
};

#define AT(member)	offsetof(struct schema, member)

static const struct wanted cpus[] = {
	{ .at = AT(cpumask), "cpumask.bits" },
	{ .at = AT(rq.cpu), "rq.cpu" },
	{ .at = AT(rq.idle), "rq.idle" },
	{ .at = AT(rq.clock), "rq.clock" },
	{ .at = AT(key_enabled), "static_key.enabled.counter" },
	{ .at = AT(list.next), "list_head.next" },
	{ .at = AT(list.prev), "list_head.prev" },
	{}
};

static const struct wanted psi[] = {
	{ .at = AT(sequence), "seqcount.sequence" },
	{ .at = AT(tick_raw), "sched_clock_data.tick_raw", OPTIONAL },
	{ .at = AT(group.whole), "psi_group", COPIED },
	{ .at = AT(group.parent), "psi_group.parent" },
	{ .at = AT(group.enabled), "psi_group.enabled" },
	{ .at = AT(group.pcpu), "psi_group.pcpu" },
	{ .at = AT(group.total), "psi_group.total" },
	{ .at = AT(group.avg), "psi_group.avg" },
	{ .at = AT(group.avg_total), "psi_group.avg_total" },
	{ .at = AT(group.avg_last_update), "psi_group.avg_last_update" },
	{ .at = AT(group.avg_next_update), "psi_group.avg_next_update" },
	{ .at = AT(group.rtpoll_next_update), "psi_group.rtpoll_next_update",
	  INTEGER, { "psi_group.polling_next_update" } },
	{ .at = AT(group.rtpoll_until), "psi_group.rtpoll_until",
	  INTEGER, { "psi_group.polling_until" } },
	{ .at = AT(group.owner[PSISCOPE_AVGS]), "psi_group.avgs_lock.owner.counter",
	  INTEGER, { "psi_group.avgs_lock.rtmutex.owner" } },
	{ .at = AT(group.owner[PSISCOPE_POLL]), "psi_group.rtpoll_trigger_lock.owner.counter",
	  INTEGER, { "psi_group.rtpoll_trigger_lock.rtmutex.owner",
		     "psi_group.trigger_lock.owner.counter",
		     "psi_group.trigger_lock.rtmutex.owner" } },
	{ .at = AT(groupc.whole), "psi_group_cpu", COPIED },
	{ .at = AT(groupc.seq), "psi_group_cpu.seq.sequence", OPTIONAL },
	{ .at = AT(groupc.tasks), "psi_group_cpu.tasks" },
	{ .at = AT(groupc.state_mask), "psi_group_cpu.state_mask" },
	{ .at = AT(groupc.state_start), "psi_group_cpu.state_start" },
	{ .at = AT(groupc.times), "psi_group_cpu.times" },
	{ .at = AT(groupc.times_prev), "psi_group_cpu.times_prev" },
	{}
};

static const struct wanted cgroups[] = {
	{ .at = AT(cgroup.root), "cgroup_root.cgrp", EMBEDDED },
	{ .at = AT(cgroup.self), "cgroup.self", EMBEDDED },
	{ .at = AT(cgroup.parent), "cgroup.self.parent" },
	{ .at = AT(cgroup.flags), "cgroup.self.flags" },
	{ .at = AT(cgroup.children), "cgroup.self.children", EMBEDDED },
	{ .at = AT(cgroup.sibling), "cgroup.self.sibling", EMBEDDED },
	{ .at = AT(cgroup.kn), "cgroup.kn" },
	{ .at = AT(cgroup.psi), "cgroup.psi" },
	{ .at = AT(cgroup.id), "kernfs_node.id" },
	{ .at = AT(cgroup.name), "kernfs_node.name" },
	{ .at = AT(task.cgroups), "task_struct.cgroups" },
	{ .at = AT(task.dfl_cgrp), "css_set.dfl_cgrp" },
	{}
};

static const struct wanted tasks[] = {
	{ .at = AT(task.tasks), "task_struct.tasks", EMBEDDED },
	{ .at = AT(task.signal), "task_struct.signal" },
	{ .at = AT(task.thread_head), "signal_struct.thread_head", EMBEDDED },
	{ .at = AT(task.thread_node), "task_struct.thread_node", EMBEDDED },
	{ .at = AT(task.pid), "task_struct.pid" },
	{ .at = AT(task.comm), "task_struct.comm" },
	{ .at = AT(task.cpu), "task_struct.thread_info.cpu" },
	{ .at = AT(task.psi_flags), "task_struct.psi_flags" },
	{ .at = AT(rq.lock), "rq.__lock.raw_lock.val.counter" },
	{ .at = AT(rq.core_enabled), "rq.core_enabled", OPTIONAL },
	{}
};

static const struct wanted runqueue[] = {
	{ .at = AT(rq.curr), "rq.curr" },
	{ .at = AT(rq.nr_running), "rq.nr_running" },
	{ .at = AT(rq.nr_fair), "rq.cfs.h_nr_queued", INTEGER, { "rq.cfs.h_nr_running" } },
	{ .at = AT(rq.cfs_tasks), "rq.cfs_tasks", EMBEDDED },
	{ .at = AT(rq.nr_rt), "rq.rt.rt_nr_running" },
	{ .at = AT(rq.rt_queued), "rq.rt.rt_queued" },
	{ .at = AT(rq.rt_bitmap), "rq.rt.active.bitmap" },
	{ .at = AT(rq.rt_lists), "rq.rt.active.queue", EMBEDDED },
	{ .at = AT(rq.dl_bandwidth), "rq.dl.this_bw" },
	{ .at = AT(rq.server[0].bandwidth), "rq.fair_server.dl_bw", OPTIONAL },
	{ .at = AT(rq.server[0].attached), "rq.fair_server.dl_bw_attached", OPTIONAL },
	{ .at = AT(rq.server[1].bandwidth), "rq.ext_server.dl_bw", OPTIONAL },
	{ .at = AT(rq.server[1].attached), "rq.ext_server.dl_bw_attached", OPTIONAL },
	{ .at = AT(task.fair_node), "task_struct.se.group_node", EMBEDDED },
	{ .at = AT(task.rt_node), "task_struct.rt.run_list", EMBEDDED },
	{ .at = AT(task.rt_group), "task_struct.rt.my_q", OPTIONAL },
	{ .at = AT(task.throttle_node), "task_struct.throttle_node.next", OPTIONAL },
	{}
};

static const struct wanted triggers[] = {
	/* They came with unprivileged polling, in 6.4 and later releases of 6.1. */
	{ .at = AT(group.triggers[PSISCOPE_AVGS]), "psi_group.avg_triggers.next", OPTIONAL },
	{ .at = AT(group.triggers[PSISCOPE_POLL]), "psi_group.rtpoll_triggers",
	  EMBEDDED, { "psi_group.triggers" } },
	{ .at = AT(trigger.whole), "psi_trigger", COPIED },
	{ .at = AT(trigger.node), "psi_trigger.node", EMBEDDED },
	{ .at = AT(trigger.group), "psi_trigger.group" },
	{ .at = AT(trigger.state), "psi_trigger.state" },
	{ .at = AT(trigger.threshold), "psi_trigger.threshold" },
	{ .at = AT(trigger.size), "psi_trigger.win.size" },
	{ .at = AT(trigger.start_time), "psi_trigger.win.start_time" },
	{ .at = AT(trigger.start_value), "psi_trigger.win.start_value" },
	{ .at = AT(trigger.prev_growth), "psi_trigger.win.prev_growth" },
	{ .at = AT(trigger.last_event_time), "psi_trigger.last_event_time" },
	{ .at = AT(trigger.pending_event), "psi_trigger.pending_event" },
	{ .at = AT(trigger.of), "psi_trigger.of", OPTIONAL },
	{}
};

static const struct wanted files[] = {
	{ .at = AT(file.tgid), "task_struct.tgid" },
	{ .at = AT(file.leader), "task_struct.group_leader" },
	{ .at = AT(file.files), "task_struct.files" },
	{ .at = AT(file.fdt), "files_struct.fdt" },
	{ .at = AT(file.max_fds), "fdtable.max_fds" },
	{ .at = AT(file.fd), "fdtable.fd" },
	{ .at = AT(file.private_data), "file.private_data" },
	{ .at = AT(file.seq_file), "seq_file.file" },
	{ .at = AT(file.seq_private), "seq_file.private" },
	{}
};

static const struct wanted *const parts[] = {
	[SCHEMA_CPUS] = cpus,
	[SCHEMA_PSI] = psi,
	[SCHEMA_CGROUPS] = cgroups,
	[SCHEMA_TASKS] = tasks,
	[SCHEMA_RUNQUEUE] = runqueue,
	[SCHEMA_TRIGGERS] = triggers,
	[SCHEMA_FILES] = files,
};

/* In the order of the core's enums, and then the kernel's count of them. */
static const char *const state_names[] = {
	"PSI_IO_SOME", "PSI_IO_FULL", "PSI_MEM_SOME", "PSI_MEM_FULL", "PSI_CPU_SOME",
	"PSI_CPU_FULL", "PSI_IRQ_FULL", "PSI_NONIDLE", "NR_PSI_STATES",
};

static const char *const aggregator_names[] = {
	"PSI_AVGS", "PSI_POLL", "NR_PSI_AGGREGATORS",
};

static const char *const count_names[] = {
	"NR_IOWAIT", "NR_MEMSTALL", "NR_RUNNING", "NR_MEMSTALL_RUNNING", "NR_PSI_TASK_COUNTS",
};

static int find_member(struct btf_search *btf, const struct wanted *wanted, struct member *member)
{
	for (size_t i = 0; i < ARRAY_SIZE(wanted->others) && wanted->others[i]; i++) {
		if (!btf_member(btf, wanted->others[i], member))
			return 0;
	}
	return btf_member(btf, wanted->path, member);
}

static int load_member(struct schema *schema, struct btf_search *btf, const struct wanted *wanted)
{
	struct member *member = (void *)((char *)schema + wanted->at);
	u32 limit = wanted->shape == COPIED ? OBJECT_MAX : sizeof(u64);

	if (find_member(btf, wanted, member))
		return wanted->shape == OPTIONAL ? 0 : -1;
	if (wanted->shape != EMBEDDED && member->size > limit)
		return fail("the kernel's BTF makes %s %u bytes long", wanted->path, member->size);
	return 0;
}

static int load_enum(struct btf_search *btf, const char *type, const char *const *names,
		     int count, int *values, int *end)
{
	if (btf_enumerator(btf, type, names[count], end))
		return -1;
	if (*end < 1 || *end > ENUM_MAX)
		return fail("the kernel's BTF makes %s %d", names[count], *end);

	for (int i = 0; i < count; i++) {
		if (btf_enumerator(btf, type, names[i], &values[i])) {
			if (names[i] != state_names[PSISCOPE_IRQ_FULL])
				return -1;
			values[i] = PSISCOPE_ABSENT;
		} else if (values[i] < 0 || values[i] >= *end) {
			return fail("the kernel's BTF makes %s %d", names[i], values[i]);
		}
	}
	return 0;
}

static int check_array(const struct member *member, int count, const char *path)
{
	if (member->count != count)
		return fail("the kernel's BTF gives %s %u elements, and its enums imply %d",
			    path, member->count, count);
	return 0;
}

static int load_psi_enums(struct schema *s, struct btf_search *btf)
{
	int stalls;

	if (load_enum(btf, "psi_states", state_names, PSISCOPE_NR_STATES,
		      s->states.index, &s->nr_states) ||
	    load_enum(btf, "psi_aggregators", aggregator_names, PSISCOPE_NR_AGGREGATORS,
		      s->aggregators, &s->nr_aggregators) ||
	    load_enum(btf, "psi_task_count", count_names, PSISCOPE_NR_COUNTS,
		      s->counts, &s->nr_counts))
		return -1;

	/* A macro, so not in BTF: the bit after the last state. */
	s->states.oncpu = s->nr_states;
	stalls = s->nr_states - 1;
	for (int i = 0; i < PSISCOPE_NR_STALLS; i++) {
		if (s->states.index[i] == stalls)
			return fail("the kernel's BTF leaves %s without a total", state_names[i]);
	}

	if (check_array(&s->group.total, s->nr_aggregators * stalls, "psi_group.total") ||
	    check_array(&s->group.avg, stalls * PSISCOPE_NR_WINDOWS, "psi_group.avg") ||
	    check_array(&s->group.avg_total, stalls, "psi_group.avg_total") ||
	    check_array(&s->groupc.tasks, s->nr_counts, "psi_group_cpu.tasks") ||
	    check_array(&s->groupc.times, s->nr_states, "psi_group_cpu.times"))
		return -1;
	return check_array(&s->groupc.times_prev, s->nr_aggregators * s->nr_states,
			   "psi_group_cpu.times_prev");
}

int schema_load(struct schema *schema, const struct btf *types, enum schema_part part)
{
	struct btf_search search = { .btf = types }, *btf = &search;

	if (schema->loaded & BIT(part))
		return 0;

	for (const struct wanted *wanted = parts[part]; wanted->path; wanted++) {
		if (load_member(schema, btf, wanted))
			return -1;
	}
	if (part == SCHEMA_PSI && load_psi_enums(schema, btf))
		return -1;
	if (part == SCHEMA_CGROUPS && btf_enumerator(btf, "", "CSS_ONLINE", &schema->css_online))
		return -1;
	schema->loaded |= BIT(part);
	return 0;
}
