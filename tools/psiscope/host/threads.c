// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text_file.h"
#include "threads.h"
#include "util/util.h"

#define PF_KTHREAD	0x00200000
#define LOWEST_NICE	19
/* The inode number of the first pid namespace. */
#define FIRST_PID_NS	0xeffffffc

/* The fields of a task's "stat", numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_FLAGS = 9,
	STAT_NICE = 19,
	STAT_THREADS,
	STAT_START = 22,
	STAT_RSS = 24,
	STAT_CPU = 39,
	STAT_POLICY = 41,
	NR_STAT_FIELDS
};

static char *thread_file(const struct thread *thread, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", thread->tgid, thread->who.tid, name);
	return text_file(AT_FDCWD, path);
}

/* This and the next return how many threads its process has, or 0. */
static long long read_stat(struct thread *thread)
{
	char *text = thread_file(thread, "stat");
	/* A name may hold any character, and so its end is the last bracket. */
	char *name = strchr(text, '('), *at = strrchr(text, ')');
	long long field[NR_STAT_FIELDS] = {};

	if (!name || !at || at < name || strlen(at) < sizeof(") S"))
		return 0;
	snprintf(thread->who.comm, PSISCOPE_COMM_LEN, "%.*s", (int)(at - name - 1), name + 1);
	thread->state = at[2];
	at += strlen(") S");
	for (int i = STAT_STATE + 1; i < NR_STAT_FIELDS; i++)
		field[i] = strtoll(at, &at, 10);

	thread->kernel = field[STAT_FLAGS] & PF_KTHREAD;
	thread->background = field[STAT_POLICY] == SCHED_IDLE ||
			     (field[STAT_NICE] == LOWEST_NICE &&
			      (field[STAT_POLICY] == SCHED_OTHER || field[STAT_POLICY] == SCHED_BATCH));
	thread->realtime = field[STAT_POLICY] == SCHED_FIFO || field[STAT_POLICY] == SCHED_RR ||
			   field[STAT_POLICY] == SCHED_DEADLINE;
	thread->start = (u64)field[STAT_START];
	thread->cpu = (u32)field[STAT_CPU];
	if (thread->who.tid == thread->tgid)
		thread->memory = (u64)field[STAT_RSS] * getpagesize();
	return field[STAT_THREADS];
}

static long long read_one(struct thread *thread, u32 tgid, u32 tid)
{
	long long threads;
	char *at;

	thread->tgid = tgid;
	thread->who.tid = tid;
	threads = read_stat(thread);
	if (!threads)
		return 0;
	at = thread_file(thread, "schedstat");
	thread->ran = strtoull(at, &at, 10);
	thread->waited = strtoull(at, &at, 10);
	thread->turns = strtoull(at, NULL, 10);
	thread->elapsed = monotonic_ns();

	/* It is "0" for one that runs, or that this user may not look into. */
	at = thread->state == 'D' ? thread_file(thread, "wchan") : "0";
	if (*at != '0')
		snprintf(thread->wchan, SITE_LEN, "%.*s", (int)strcspn(at, "\n ."), at);
	return threads;
}

bool read_thread(struct thread *thread, u32 tgid, u32 tid)
{
	return read_one(thread, tgid, tid);
}

static long long append(struct evidence *evidence, u32 tgid, u32 tid)
{
	struct thread thread = {};
	long long threads = read_one(&thread, tgid, tid);

	if (threads)
		*APPEND(evidence->threads, evidence->nr_threads) = thread;
	return threads;
}

/* The numbers among a directory's names. The caller frees them. */
static u32 *list_ids(const char *path, size_t *nr)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;
	u32 *ids = NULL;

	for (*nr = 0; dir && (entry = readdir(dir));) {
		u32 id = (u32)strtoul(entry->d_name, NULL, 10);

		if (id)
			*APPEND(ids, *nr) = id;
	}
	if (dir)
		closedir(dir);
	return ids;
}

static bool in_time(struct evidence *evidence, u64 deadline)
{
	evidence->unread = monotonic_ns() > deadline;
	return !evidence->unread;
}

/* The newest first, in case the time runs out. */
void read_threads(struct evidence *evidence, u64 deadline)
{
	size_t processes, tasks;
	u32 *tgids = list_ids("/proc", &processes);

	while (processes-- && in_time(evidence, deadline)) {
		u32 tgid = tgids[processes], *tids;
		char path[32];

		if (append(evidence, tgid, tgid) < 2)
			continue;
		snprintf(path, sizeof(path), "/proc/%u/task", tgid);
		tids = list_ids(path, &tasks);
		while (tasks-- && in_time(evidence, deadline)) {
			if (tids[tasks] != tgid)
				append(evidence, tgid, tids[tasks]);
		}
		free(tids);
	}
	free(tgids);
}

void read_processes(struct evidence *evidence, u64 deadline)
{
	size_t nr;
	u32 *tgids = list_ids("/proc", &nr);

	while (nr-- && in_time(evidence, deadline)) {
		struct thread process = { .who.tid = tgids[nr], .tgid = tgids[nr] };
		char path[32], *text;

		/* This is far less work for the kernel than "stat". */
		snprintf(path, sizeof(path), "/proc/%u/statm", process.tgid);
		text = text_file(AT_FDCWD, path);
		process.memory = strtoull(text + strcspn(text, " "), NULL, 10) * getpagesize();
		if (process.memory)
			*APPEND(evidence->threads, evidence->nr_threads) = process;
	}
	free(tgids);
}

const char *thread_cgroup(const struct thread *thread)
{
	char *text = thread_file(thread, "cgroup");
	char *line = begins(text, "0::") ? text : strstr(text, "\n0::");

	if (!line)
		return NULL;
	line = strstr(line, "::") + 2;
	line[strcspn(line, "\n")] = '\0';
	return line;
}

bool threads_are_global(void)
{
	struct stat ns;

	return stat("/proc/self/ns/pid", &ns) || ns.st_ino == FIRST_PID_NS;
}
