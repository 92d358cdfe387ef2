// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing here works out for itself whether a task is stalled. Each event reads
 * the flags that PSI has given the task, under the lock of the task's chain, so
 * events that race agree in the end.
 */
#include <linux/hash.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "accounts.h"
#include "closed.h"
#include "identity.h"
#include "pool.h"
#include "turns.h"

#define NR_CHAINS	BIT(PSISCOPE_CHAIN_BITS)
#define WAITS(name)	BIT(PSISCOPE_WAIT_##name)

/*
 * The most recently used account is first. So a task that has been in several
 * cgroups is found in the last of them, where any stall under way is.
 */
struct chain {
	raw_spinlock_t lock; /* nests in a run queue's */
	struct hlist_head accounts;
	u64 version; /* see mark_changed() */
} ____cacheline_aligned_in_smp;

static struct chain *chains __read_mostly;

/*
 * An account that moved to the pool in the midst of a copy would be seen twice
 * or never. So while @copying, those of dead tasks stay in their chains.
 */
static DEFINE_MUTEX(copy_lock);
static bool copying;

static atomic64_t refused;

static struct chain *chain_of(const struct task_struct *task)
{
	return &chains[hash_ptr(task, PSISCOPE_CHAIN_BITS)];
}

/* With @cgroup 0, in whichever it was last. */
static struct psiscope_account *find(struct chain *chain, const struct task_struct *task,
				     u64 cgroup)
{
	struct psiscope_account *account;

	hlist_for_each_entry(account, &chain->accounts, node) {
		if (account->task == task && (!cgroup || account->ledger.who.cgroup == cgroup))
			break;
	}
	return account;
}

/*
 * A reader of stalls.bin remembers each chain's version, and lists the accounts with a
 * later one. An account gains time only while it has a stall under way. So it is marked
 * when a stall begins, and again whenever a read finds one under way.
 */
static __always_inline void mark_changed(struct chain *chain, struct psiscope_account *account)
{
	account->version = chain->version + 1;
	WRITE_ONCE(chain->version, account->version);
}

static unsigned int waits_of(const struct task_struct *task)
{
	unsigned int flags = READ_ONCE(task->psi_flags);

	return ((flags & (TSK_RUNNING | TSK_ONCPU)) == TSK_RUNNING ? WAITS(CPU) : 0) |
	       (flags & TSK_IOWAIT ? WAITS(IO) : 0) |
	       (flags & TSK_MEMSTALL ? WAITS(MEM) : 0);
}

static void blame(struct psiscope_ledger *ledger, const struct psiscope_account *account, u64 now)
{
	psiscope_turns_blame(ledger, account->task,
			     (struct psiscope_span) { account->blamed, now });
}

static struct psiscope_tally stall_of(const struct psiscope_account *account,
				      enum psiscope_wait wait, u64 now)
{
	/* Two CPUs' clocks may differ a little. */
	u64 ns = now - min(now, account->since[wait]);

	return (struct psiscope_tally) { ns, ns, 1, account->site[wait], wait };
}

/* This and set_waits() are on the path of every switch, where calls add up. */
static __always_inline void enter_cpu_wait(struct psiscope_ledger *ledger,
					   const struct psiscope_account *account, u64 now)
{
	struct psiscope_tally stall = stall_of(account, PSISCOPE_WAIT_CPU, now);

	psiscope_tally_add(&ledger->cpu, &stall);
	blame(ledger, account, now);
}

static noinline void enter_at_site(struct psiscope_account *account, enum psiscope_wait wait,
				   u64 now)
{
	struct psiscope_tally stall = stall_of(account, wait, now);

	psiscope_pool_add(account, &stall);
}

static __always_inline void set_waits(struct psiscope_account *account, unsigned int waits, u64 now)
{
	unsigned int beginning = waits & ~account->waits;
	unsigned int ending = account->waits & ~waits;

	if (account->paused) {
		account->since[PSISCOPE_WAIT_MEM] += now - min(now, account->paused);
		account->paused = 0;
	}
	if (ending & WAITS(CPU))
		enter_cpu_wait(&account->ledger, account, now);
	if (ending & WAITS(IO))
		enter_at_site(account, PSISCOPE_WAIT_IO, now);
	if (ending & WAITS(MEM))
		enter_at_site(account, PSISCOPE_WAIT_MEM, now);
	if (beginning & WAITS(CPU))
		account->blamed = now;
	for (; beginning; beginning &= beginning - 1) {
		account->since[__ffs(beginning)] = now;
		account->site[__ffs(beginning)] = NULL;
	}
	account->waits = waits;
}

/*
 * kprobes can miss the return of psi_memstall_leave(), and on_switch() ignores a task
 * that goes to sleep without flags. So the next event may come long after the stall
 * ended. If the stall is gone, end it at the last time that it was seen.
 */
static noinline void confirm_memstall(struct psiscope_account *account, u64 now)
{
	const struct task_struct *task = account->task;

	/* Between two CPUs a task has no psi_flags, but keeps in_memstall. */
	if (READ_ONCE(task->psi_flags) & TSK_MEMSTALL || task->in_memstall)
		account->confirmed = max(account->confirmed, now);
	else
		set_waits(account, account->waits & ~WAITS(MEM), account->confirmed);
}

/* Every event calls this before it changes an account's waits. */
static __always_inline void check_memstall(struct psiscope_account *account, u64 now)
{
	if (account->waits & WAITS(MEM))
		confirm_memstall(account, now);
}

/* A task can be renamed, and an exec gives a thread the tid of its process's leader. */
static void update_names(struct psiscope_account *account)
{
	account->ledger.who.tid = account->task->pid;
	account->ledger.tgid = account->task->tgid;
	memcpy(account->ledger.who.comm, account->task->comm, PSISCOPE_COMM_LEN);
}

/* With the pool empty, give up the account in this chain that has been quiet for longest. */
static struct psiscope_account *evict(struct chain *chain)
{
	struct psiscope_account *account, *oldest = NULL;

	hlist_for_each_entry(account, &chain->accounts, node) {
		if (!account->waits)
			oldest = account;
	}
	if (!oldest)
		return NULL;

	/* psiscope_follow_death() has closed the account of a dead task already. */
	if (oldest->task) {
		update_names(oldest);
		psiscope_closed_add(oldest);
	}
	hlist_del(&oldest->node);
	psiscope_pool_discard(oldest);
	return oldest;
}

static struct psiscope_account *open_account(struct chain *chain, struct task_struct *task)
{
	struct psiscope_account *account = psiscope_pool_take();

	if (!account)
		account = evict(chain);
	if (!account)
		return NULL;

	memset(account, 0, sizeof(*account));
	account->task = task;
	mark_changed(chain, account);
	/* Unique, and rising within a chain, with no counter that all CPUs would share. */
	account->id = account->version * NR_CHAINS + (chain - chains);
	hlist_add_head(&account->node, &chain->accounts);
	return account;
}

/*
 * A task that exits in a memory stall or in iowait keeps that flag until it is freed,
 * but psiscope_follow_death() will not come again to close an account for it. Ask
 * under the chain's lock: a task is TASK_DEAD before that function takes the lock.
 */
static bool is_dead(const struct task_struct *task)
{
	return READ_ONCE(task->__state) & TASK_DEAD;
}

static void set_sites(struct psiscope_account *account, const char *const *sites)
{
	int wait;

	for (wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		account->site[wait] = account->site[wait] ?: sites[wait];
}

static __always_inline void follow(struct chain *chain, struct task_struct *task, u64 now,
				   const char *const *sites)
{
	struct psiscope_account *account = find(chain, task, 0);
	const char *carried[PSISCOPE_NR_WAITS];
	unsigned int waits = waits_of(task);
	struct psiscope_who who;

	if (!account && !waits)
		return;
	/* For a stall that ends now, and was under way at the start. */
	if (account && sites)
		set_sites(account, sites);
	if (account)
		check_memstall(account, now);

	psiscope_identify(&who, task);
	if (account && account->ledger.who.cgroup != who.cgroup) {
		if (account->waits & waits & ~WAITS(CPU))
			sites = memcpy(carried, account->site, sizeof(carried));
		set_waits(account, 0, now);
		account = find(chain, task, who.cgroup);
	}
	if (!account && waits && !is_dead(task)) {
		account = open_account(chain, task);
		if (!account)
			atomic64_add(hweight32(waits), &refused);
	}
	if (!account)
		return;

	if (chain->accounts.first != &account->node) {
		hlist_del(&account->node);
		hlist_add_head(&account->node, &chain->accounts);
	}
	account->ledger.who = who;
	account->ledger.tgid = task->tgid;
	set_waits(account, waits, now);
	if (waits)
		mark_changed(chain, account);
	if (sites)
		set_sites(account, sites);
}

void psiscope_follow(struct task_struct *task, u64 now, const char *const *sites)
{
	struct chain *chain = chain_of(task);

	raw_spin_lock(&chain->lock);
	follow(chain, task, now, sites);
	raw_spin_unlock(&chain->lock);
}

void psiscope_follow_memstall(struct task_struct *task, u64 now, const char *site)
{
	const char *sites[PSISCOPE_NR_WAITS] = { [PSISCOPE_WAIT_MEM] = site };
	struct chain *chain = chain_of(task);
	struct psiscope_account *account;

	raw_spin_lock(&chain->lock);
	/* A stall that has just ended lasted until @now, though its flag is gone. */
	account = find(chain, task, 0);
	if (account)
		account->confirmed = max(account->confirmed, now);
	follow(chain, task, now, sites);
	raw_spin_unlock(&chain->lock);
}

void psiscope_backdate_memstall(struct task_struct *task, u64 began)
{
	struct chain *chain = chain_of(task);
	struct psiscope_account *account;

	raw_spin_lock(&chain->lock);
	account = find(chain, task, 0);
	if (account && account->waits & WAITS(MEM))
		account->since[PSISCOPE_WAIT_MEM] = min(account->since[PSISCOPE_WAIT_MEM], began);
	raw_spin_unlock(&chain->lock);
}

/* PSI has taken its flags away, for now. The stalls that will go on stay open, to count once. */
void psiscope_follow_migration(struct task_struct *task, u64 now, bool queued)
{
	struct chain *chain = chain_of(task);
	struct psiscope_account *account;

	raw_spin_lock(&chain->lock);
	account = find(chain, task, 0);
	if (account)
		check_memstall(account, now);
	if (account && !queued) {
		set_waits(account, account->waits & WAITS(MEM), now);
		account->paused = account->waits ? now : 0;
	} else if (account && account->waits & WAITS(CPU)) {
		blame(&account->ledger, account, now);
		account->blamed = now;
	}
	raw_spin_unlock(&chain->lock);
}

static void fold_dead(struct chain *chain)
{
	struct psiscope_account *account;
	struct hlist_node *next;

	hlist_for_each_entry_safe(account, next, &chain->accounts, node) {
		if (!account->task) {
			hlist_del(&account->node);
			psiscope_pool_fold(account);
		}
	}
}

void psiscope_follow_death(struct task_struct *task, u64 now)
{
	struct chain *chain = chain_of(task);
	struct psiscope_account *account;

	raw_spin_lock(&chain->lock);
	while ((account = find(chain, task, 0))) {
		check_memstall(account, now);
		set_waits(account, 0, now);
		/* It may never have waited since its exec. */
		memcpy(account->ledger.who.comm, task->comm, PSISCOPE_COMM_LEN);
		account->task = NULL;
		psiscope_closed_add(account);
	}
	if (!READ_ONCE(copying))
		fold_dead(chain);
	raw_spin_unlock(&chain->lock);
}

/*
 * A task that keeps its CPU has no event that would make up for a missed probe, so a
 * read does. Returns the time up to which the account's stalls under way have lasted.
 */
static u64 update_for_copy(struct chain *chain, struct psiscope_account *account)
{
	const struct task_struct *task = account->task;
	u64 now;

	if (account->paused)
		return account->paused;

	now = cpu_clock(task_cpu(task));
	/* Only the account of the task's latest cgroup may have a stall under way. */
	if (READ_ONCE(task->psi_flags) & TSK_MEMSTALL && account == find(chain, task, 0))
		set_waits(account, account->waits | WAITS(MEM), now);
	check_memstall(account, now);

	/* By the time that the wait ends, the CPU's log may have lost these holders. */
	if (account->waits & WAITS(CPU) && now > account->blamed) {
		blame(&account->ledger, account, now);
		account->blamed = now;
	}
	return now;
}

/* Add @stall to the first of @count ledgers that it fits, or to one more. Returns their count. */
static unsigned int add_to_copy(struct psiscope_ledger *ledgers, unsigned int count,
				struct psiscope_tally stall)
{
	unsigned int i = 0;

	while (i < count && !psiscope_ledger_fits(&ledgers[i], &stall))
		i++;
	if (i == count) {
		memset(&ledgers[i], 0, sizeof(ledgers[i]));
		ledgers[i].who = ledgers[0].who;
		ledgers[i].tgid = ledgers[0].tgid;
		count++;
	}
	psiscope_ledger_add(&ledgers[i], &stall);
	return count;
}

/* As psiscope_account_copy(), with the stalls under way, which may need one more ledger. */
static unsigned int copy_living(struct chain *chain, struct psiscope_account *account,
				struct psiscope_ledger *to, unsigned int room)
{
	u64 now = update_for_copy(chain, account);
	unsigned int i, count = psiscope_account_copy(account, to, room);

	if (account->waits)
		mark_changed(chain, account);
	if (count >= room)
		return count + 1;

	for (i = 0; i < count; i++)
		memcpy(to[i].who.comm, account->task->comm, PSISCOPE_COMM_LEN);
	if (account->waits & WAITS(CPU))
		enter_cpu_wait(to, account, now);
	if (account->waits & WAITS(IO))
		count = add_to_copy(to, count, stall_of(account, PSISCOPE_WAIT_IO, now));
	if (account->waits & WAITS(MEM))
		count = add_to_copy(to, count, stall_of(account, PSISCOPE_WAIT_MEM, now));
	return count;
}

/* As psiscope_pool_copy(). */
static unsigned int copy_chain(struct chain *chain, struct psiscope_ledger *to, unsigned int room)
{
	struct psiscope_account *account;
	unsigned int count = 0;

	raw_spin_lock(&chain->lock);
	hlist_for_each_entry(account, &chain->accounts, node) {
		unsigned int done = min(count, room);

		if (account->task)
			count += copy_living(chain, account, to + done, room - done);
		else
			count += psiscope_account_copy(account, to + done, room - done);
	}
	raw_spin_unlock(&chain->lock);
	return count;
}

/* The living first: once every chain has been locked, no fold is under way. */
static void copy_all(struct psiscope_stalls *copy, unsigned int room)
{
	unsigned int i, done;

	copy->count = 0;
	for (i = 0; i < NR_CHAINS + PSISCOPE_POOL_PARTS; i++) {
		done = min(copy->count, room);
		local_irq_disable();
		if (i < NR_CHAINS)
			copy->count += copy_chain(&chains[i], copy->ledgers + done, room - done);
		else
			copy->count += psiscope_pool_copy(i - NR_CHAINS, copy->ledgers + done,
							  room - done);
		local_irq_enable();
	}
	copy->lost = psiscope_pool_lost() + psiscope_accounts_refused();
}

int psiscope_accounts_copy(struct psiscope_stalls *copy)
{
	unsigned int i, room;

	if (mutex_lock_killable(&copy_lock))
		return -EINTR;

	/* The accounts in use may grow meanwhile, but only to the size of the pool. */
	*copy = (struct psiscope_stalls) { .count = psiscope_pool_used() };
	do {
		room = copy->count + copy->count / 4 + 16;
		kvfree(copy->ledgers);
		copy->ledgers = kvmalloc_array(room, sizeof(*copy->ledgers), GFP_KERNEL);
		if (!copy->ledgers)
			break;
		WRITE_ONCE(copying, true);
		copy_all(copy, room);
	} while (copy->count > room);
	WRITE_ONCE(copying, false);

	for (i = 0; i < NR_CHAINS; i++) {
		raw_spin_lock_irq(&chains[i].lock);
		fold_dead(&chains[i]);
		raw_spin_unlock_irq(&chains[i].lock);
	}
	mutex_unlock(&copy_lock);
	return copy->ledgers ? 0 : -ENOMEM;
}

u64 psiscope_accounts_refused(void)
{
	return atomic64_read(&refused);
}

static void put_account(struct chain *chain, struct psiscope_account *account,
			struct psiscope_text *text)
{
	u64 now = update_for_copy(chain, account);
	struct psiscope_changes_account *record;
	const struct psiscope_account *part;
	struct psiscope_tally stall;
	int wait;

	update_names(account);
	record = psiscope_begin_account(text, account->id, &account->ledger);
	for (part = account; part; part = part->extension)
		psiscope_put_ledger_lines(text, &part->ledger);
	for (wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		if (!(account->waits & BIT(wait)))
			continue;
		stall = stall_of(account, wait, now);
		psiscope_put_tally_line(text, &stall);
	}
	psiscope_end_account(text, record);

	account->listed = true;
	if (account->waits)
		mark_changed(chain, account);
}

/*
 * A chain is reordered while it is unlocked, so a walk takes its accounts in the order of
 * their ids. It leaves out those that were opened after it reached the chain, and so ends.
 */
static struct psiscope_account *next_changed(struct chain *chain, u64 seen,
					     const struct psiscope_walk *walk)
{
	struct psiscope_account *account, *next = NULL;

	hlist_for_each_entry(account, &chain->accounts, node) {
		if (!account->task || account->version <= seen || account->id <= walk->id ||
		    account->id >> PSISCOPE_CHAIN_BITS > walk->version)
			continue;
		if (!next || account->id < next->id)
			next = account;
	}
	return next;
}

bool psiscope_accounts_put_next(struct psiscope_seen *seen, struct psiscope_walk *walk,
				struct psiscope_text *text)
{
	struct psiscope_account *account;
	unsigned int i;

	for (i = walk->chain; i < NR_CHAINS; i++) {
		struct chain *chain = &chains[i];

		/* A change that races with this test is found by the next listing. */
		if (READ_ONCE(chain->version) == seen->versions[i])
			continue;

		raw_spin_lock_irq(&chain->lock);
		if (!walk->version)
			walk->version = chain->version;
		account = next_changed(chain, seen->versions[i], walk);
		if (account) {
			put_account(chain, account, text);
			walk->chain = i;
			walk->id = account->id;
		}
		raw_spin_unlock_irq(&chain->lock);
		if (account)
			return true;

		seen->versions[i] = walk->version;
		walk->version = 0;
		walk->id = 0;
	}
	return false;
}

int psiscope_accounts_start(void)
{
	int i;

	atomic64_set(&refused, 0);
	chains = kvcalloc(NR_CHAINS, sizeof(*chains), GFP_KERNEL);
	if (!chains)
		return -ENOMEM;
	for (i = 0; i < NR_CHAINS; i++)
		raw_spin_lock_init(&chains[i].lock);
	return 0;
}

void psiscope_accounts_stop(void)
{
	kvfree(chains);
	chains = NULL;
}
