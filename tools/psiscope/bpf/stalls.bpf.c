// SPDX-License-Identifier: GPL-2.0
/*
 * A tracing program can take no lock. But PSI changes a task's flags in only two functions, for
 * every cause: wake-ups, migrations, moves between cgroups and memory stalls alike. Both run
 * under the lock of the task's run queue, with interrupts off. So follow the flags at the exit
 * of the one, and at the tracepoint that comes just after the other. There that lock guards the
 * task's accounts and its CPU's log as well.
 */
#include "blame.h"
#include "clock.h"
#include "sites.h"

char LICENSE[] SEC("license") = "GPL";

/* The stalls whose end came without a beginning. */
u64 missed;
/* The program "tell_time" sets this. */
u64 time_told;

/* Returns the account's index, or -1. */
static __always_inline int open_account(const struct task_struct *task, u64 cgroup,
					enum psiscope_wait wait)
{
	u64 key = key_of(cgroup, task->pid, wait);
	int index = find_slot(key);

	if (index < 0)
		return take_slot(key);
	return index;
}

static __always_inline void update_names(struct stall_account *account,
					 const struct task_struct *task, u64 cgroup)
{
	identify(&account->ledger.who, task, cgroup);
	account->ledger.tgid = task->tgid;
}

/* Without a @site, a stall that goes on from another CPU keeps the one that it had there. */
static __always_inline void begin_in(int index, const struct task_struct *task, u64 cgroup,
				     enum psiscope_wait wait, u64 site, u64 now)
{
	struct stall_account *account = account_at(index);

	if (!account)
		return;
	begin_change(account);
	account->wait = wait;
	account->task = (u64)task;
	account->since = now;
	if (wait != PSISCOPE_WAIT_CPU && (site || !account->carried))
		account->site = site;
	/* A wait for a CPU, which is by far the commonest, gets them when it ends. */
	if (wait != PSISCOPE_WAIT_CPU || !account->ledger.tgid)
		update_names(account, task, cgroup);
	end_change(account);
	mark_changed(index);
}

static __always_inline void begin(const struct task_struct *task, u64 cgroup,
				  enum psiscope_wait wait, u64 site, u64 now)
{
	begin_in(open_account(task, cgroup, wait), task, cgroup, wait, site, now);
}

/* The stall under way, which ends now; or which @goes_on on another CPU, and counts only once. */
static __always_inline struct psiscope_tally take_stall(struct stall_account *account, bool goes_on,
							u64 now)
{
	u64 ns = now - min(now, account->since);
	struct psiscope_tally stall = {
		.ns = ns,
		.max_ns = account->carried + ns,
		.count = !account->carried,
		.site = (const char *)account->site,
		.wait = account->wait,
	};

	account->since = 0;
	account->carried = 0;
	if (goes_on)
		account->carried = stall.max_ns;
	return stall;
}

/* The account at @index, if there is one and it has a stall under way. */
static __always_inline struct stall_account *stalled_account(int index)
{
	struct stall_account *account = account_at(index);

	if (!account || account->since)
		return account;
	atomic_add(&missed, 1);
	return NULL;
}

/* End a stall for I/O or memory. */
__noinline int end_at_site(int index, bool goes_on, u64 now)
{
	struct stall_account *account = stalled_account(index);
	struct psiscope_tally stall;

	if (!account)
		return 0;
	begin_change(account);
	stall = take_stall(account, goes_on, now);
	psiscope_ledger_add(&account->ledger, &stall);
	end_change(account);
	return 0;
}

/* @log is given if the task has got the CPU. Otherwise it is leaving the CPU, or its cgroup. */
static __always_inline void end_cpu_wait(const struct task_struct *task, u64 cgroup, u32 cpu,
					 const struct cpu_log *log, u64 now)
{
	int index = find_slot(key_of(cgroup, task->pid, PSISCOPE_WAIT_CPU));
	struct stall_account *account = stalled_account(index);
	struct psiscope_tally stall;

	if (!account)
		return;
	begin_change(account);
	update_names(account, task, cgroup);
	if (log)
		blame_ended(index, log, cpu, account->since, now);
	else
		blame_waiting(index, cpu, RUNNING_FOR_HOOK, account->since, now);
	stall = take_stall(account, !log && task->on_rq == TASK_ON_RQ_MIGRATING, now);
	psiscope_tally_add(&account->ledger.cpu, &stall);
	end_change(account);
}

/* Between two CPUs a task has no psi_flags, but keeps in_memstall. */
static __always_inline void end_memstall(void *ctx, struct task_struct *task, u64 cgroup, u64 now)
{
	int index = find_slot(key_of(cgroup, task->pid, PSISCOPE_WAIT_MEM));
	struct stall_account *account = account_at(index);

	/* This stall began before the accounting did, or in another cgroup. Its site counts it. */
	if (account && !account->site && task == current_task()) {
		account->site = site_of_memstall(ctx, &memstall_leave_text);
		if (account->site)
			account->carried = 0;
	}
	end_at_site(index, BPF_CORE_READ_BITFIELD_PROBED(task, in_memstall), now);
}

/* Only the current task's stack tells where it stalls. Any other is just being moved. */
static __always_inline void change_sited_waits(void *ctx, struct task_struct *task, u32 ending,
					       u32 beginning, u64 now)
{
	u64 cgroup = id_of(cgroup_of(task)), site = 0;

	if (ending & WAITS(IO))
		end_at_site(find_slot(key_of(cgroup, task->pid, PSISCOPE_WAIT_IO)),
			    task->on_rq == TASK_ON_RQ_MIGRATING, now);
	if (ending & WAITS(MEM))
		end_memstall(ctx, task, cgroup, now);

	if (beginning & WAITS(IO)) {
		if (task == current_task())
			site = site_of_sleep(ctx);
		begin(task, cgroup, PSISCOPE_WAIT_IO, site, now);
	}
	if (beginning & WAITS(MEM)) {
		if (task == current_task())
			site = site_of_memstall(ctx, &memstall_enter_text);
		begin(task, cgroup, PSISCOPE_WAIT_MEM, site, now);
	}
}

SEC("fexit/psi_task_change")
int BPF_PROG(after_change, struct task_struct *task, int clear, int set)
{
	u32 cpu = cpu_of(task), flags = task->psi_flags;
	u32 before = waits_in((flags & ~set) | clear), after = waits_in(flags);
	const struct cgroup *cgroup = cgroup_of(task);
	struct cpu_log *log = log_of(cpu);
	u64 now;

	if (!task->pid || !log)
		return 0;
	now = change_time(&log->clock, cgroup);
	if (after & ~before & WAITS(CPU))
		begin(task, id_of(cgroup), PSISCOPE_WAIT_CPU, 0, now);
	else if (before & ~after & WAITS(CPU))
		end_cpu_wait(task, id_of(cgroup), cpu, NULL, now);
	if ((before ^ after) & ~WAITS(CPU))
		change_sited_waits(ctx, task, before & ~after, after & ~before, now);
	return 0;
}

/* Before Linux 5.13, psi_task_change() has begun this stall already, in the same turn. */
static __always_inline void begin_iowait(void *ctx, const struct task_struct *task, u64 cgroup,
					 u64 turn_began, u64 now)
{
	int index = open_account(task, cgroup, PSISCOPE_WAIT_IO);
	const struct stall_account *account = account_at(index);

	if (account && account->since <= turn_began)
		begin_in(index, task, cgroup, PSISCOPE_WAIT_IO, site_of_sleep(ctx), now);
}

/* A task that exits in a memory stall keeps that flag. It may never have waited since its exec. */
static __always_inline void close_accounts(const struct task_struct *task, u64 cgroup, u64 now)
{
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		int index = find_slot(key_of(cgroup, task->pid, wait));
		struct stall_account *account = account_at(index);
		struct slot *slot = slot_at(index);

		if (!account || !slot)
			continue;
		if (account->since && wait == PSISCOPE_WAIT_MEM)
			end_at_site(index, false, now);
		begin_change(account);
		update_names(account, task, cgroup);
		end_change(account);
		WRITE_ONCE(slot->changed, 1);
		/* From here on, the reader may free it. */
		WRITE_ONCE(slot->key, KEY_CLOSED);
	}
}

SEC("tp_btf/sched_switch")
int BPF_PROG(after_switch, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	const struct cgroup *from = cgroup_of(prev), *to = cgroup_of(next);
	u64 cgroup = id_of(from), turn_began, now;
	u32 cpu = cpu_of(prev), flags = prev->psi_flags;
	struct cpu_log *log = log_of(cpu);

	if (!log)
		return 0;
	now = switch_time(&log->clock, from, to, !(flags & BIT(NR_RUNNING)));
	turn_began = log->switched;
	log_turn(log, prev, cgroup, next, now);

	if (flags & BIT(NR_RUNNING))
		begin(prev, cgroup, PSISCOPE_WAIT_CPU, 0, now);
	else if (prev->exit_state)
		close_accounts(prev, cgroup, now);
	else if (flags & BIT(NR_IOWAIT))
		begin_iowait(ctx, prev, cgroup, turn_began, now);
	if (next->pid)
		end_cpu_wait(next, id_of(to), cpu, log, now);
	return 0;
}

/*
 * Begin the stalls that were under way before the hooks were in place. One may end just as this
 * begins it. It then never counts: peek finds its flag gone, and the next stall replaces it.
 */
SEC("iter/task")
int seed(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct cpu_log *log;
	u32 waits;

	if (!task || task->exit_state)
		return 0;
	log = log_of(cpu_of(task));
	if (log && !log->running && task->psi_flags & on_cpu_flag())
		log->running = (u64)task;

	waits = waits_in(task->psi_flags);
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		u64 cgroup = id_of(cgroup_of(task)), site = 0;
		u64 key = key_of(cgroup, task->pid, wait);

		if (!(waits & BIT(wait)) || find_slot(key) >= 0)
			continue;
		if (wait == PSISCOPE_WAIT_IO)
			site = site_of_sleeper(task);
		begin_in(take_slot(key), task, cgroup, wait, site, bpf_ktime_get_ns());
	}
	return 0;
}

/* The reader runs this for a long stall under way. It changes no account but the spare one. */
SEC("raw_tp")
int peek(struct bpf_raw_tracepoint_args *ctx)
{
	const struct peek args = { ctx->args[0], ctx->args[1], ctx->args[2] };
	const struct stall_account *account = account_at(args.index);
	struct stall_account *spare = account_at(nr_slots);
	const struct task_struct *task;
	struct psiscope_who who;

	if (!account || !spare)
		return PEEK_OVER;
	task = (const void *)account->task;
	probe_identity(&who, task);
	if (!(waits_in(BPF_CORE_READ(task, psi_flags)) & BIT(account->wait)) ||
	    find_slot(key_of(who.cgroup, who.tid, account->wait)) != args.index)
		return PEEK_OVER;

	spare->task = account->task;
	if (account->wait == PSISCOPE_WAIT_CPU &&
	    blame_waiting(nr_slots, probe_cpu_of(task), RUNNING_FOR_PEEK, args.from, args.until))
		return PEEK_BLAMED;
	return PEEK_STALLED;
}

/* The reader's own CLOCK_MONOTONIC is another in a time namespace. */
SEC("raw_tp")
int tell_time(void *ctx)
{
	time_told = bpf_ktime_get_ns();
	return 0;
}
