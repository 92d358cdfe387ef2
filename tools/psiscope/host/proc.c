// SPDX-License-Identifier: GPL-2.0
/* Tasks, from /proc. */
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"
#include "util/util.h"

#define PF_KTHREAD	0x00200000
#define LOWEST_NICE	19
/* The inode number of the first pid namespace. */
#define FIRST_PID_NS	0xeffffffc

/* The fields of a task's "stat", numbered as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_PARENT,
	STAT_FLAGS = 9,
	STAT_NICE = 19,
	STAT_THREADS,
	STAT_START = 22,
	STAT_RSS = 24,
	STAT_CPU = 39,
	STAT_POLICY = 41,
	NR_STAT_FIELDS
};

/* /proc/TID/ itself would give the sums of the whole process. */
static char *task_file(u32 tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", tid, tid, name);
	return text_file(AT_FDCWD, path);
}

static u64 flags_of(const long long *field)
{
	long long policy = field[STAT_POLICY];
	u64 flags = 0;

	if (field[STAT_FLAGS] & PF_KTHREAD)
		flags |= THREAD_KERNEL;
	if (policy == SCHED_DEADLINE)
		flags |= THREAD_DEADLINE;
	if (policy == SCHED_FIFO || policy == SCHED_RR || policy == SCHED_DEADLINE)
		flags |= THREAD_REALTIME;
	else if (policy == SCHED_IDLE || field[STAT_NICE] == LOWEST_NICE)
		flags |= THREAD_BACKGROUND;
	return flags;
}

u64 tick_ns(void)
{
	return NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
}

bool task_read(struct task *task, u32 tid)
{
	char *text = task_file(tid, "stat");
	/* A name may hold any character, and so its end is the last bracket. */
	char *name = strchr(text, '('), *at = strrchr(text, ')');
	long long field[NR_STAT_FIELDS] = {};

	if (!name || !at || at < name || strlen(at) < sizeof(") S"))
		return false;
	*task = (struct task){ .thread.who.tid = tid, .state = at[2] };
	snprintf(task->thread.who.comm, PSISCOPE_COMM_LEN, "%.*s", (int)(at - name - 1), name + 1);
	at += strlen(") S");
	for (int i = STAT_STATE + 1; i < NR_STAT_FIELDS; i++)
		field[i] = strtoll(at, &at, 10);

	task->thread.flags = flags_of(field);
	task->thread.cpu = field[STAT_CPU];
	task->thread.memory = (u64)field[STAT_RSS] * getpagesize();
	task->start = (u64)field[STAT_START] * tick_ns();
	task->parent = (u32)field[STAT_PARENT];
	task->threads = field[STAT_THREADS];
	return true;
}

void task_read_times(struct task *task)
{
	char *at = task_file(task->thread.who.tid, "schedstat");

	task->ran = strtoull(at, &at, 10);
	task->thread.waited = strtoull(at, &at, 10);
	task->thread.turns = strtoull(at, NULL, 10);
}

void task_read_wchan(struct task *task)
{
	const char *text = task_file(task->thread.who.tid, "wchan");

	/* It is "0" for one that runs, or that this user may not look into. */
	if (*text != '0')
		snprintf(task->thread.wchan, SITE_LEN, "%.*s", (int)strcspn(text, "\n ."), text);
}

u32 task_process(u32 tid)
{
	const char *line = strstr(task_file(tid, "status"), "\nTgid:");

	if (!line)
		return 0;
	return (u32)strtoul(line + strlen("\nTgid:"), NULL, 10);
}

bool process_read_io(struct io_totals *process)
{
	const char *text;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/io", process->pid);
	text = text_file(AT_FDCWD, path);
	process->read = text_sum(text, "read_bytes: ");
	process->written = less(text_sum(text, "write_bytes: "),
				text_sum(text, "cancelled_write_bytes: "));
	process->calls = text_sum(text, "syscr: ") + text_sum(text, "syscw: ");
	return *text;
}

const char *task_cgroup(u32 tid)
{
	char *line = task_file(tid, "cgroup");

	if (!begins(line, "0::"))
		line = strstr(line, "\n0::");
	if (!line)
		return NULL;
	line = strstr(line, "::") + 2;
	line[strcspn(line, "\n")] = '\0';
	return line;
}

u64 process_memory(u32 pid)
{
	char path[32];
	const char *text;

	snprintf(path, sizeof(path), "/proc/%u/statm", pid);
	text = text_file(AT_FDCWD, path);
	return strtoull(text + strcspn(text, " "), NULL, 10) * getpagesize();
}

bool tids_are_global(void)
{
	struct stat ns;

	return stat("/proc/self/ns/pid", &ns) || ns.st_ino == FIRST_PID_NS;
}

/* A task of another pid namespace is listed as 0. */
void ids_parse(struct ids *ids, const char *text)
{
	for (char *end; *text; text = end) {
		u32 id = (u32)strtoul(text, &end, 10);

		if (end == text)
			break;
		if (id)
			*APPEND(ids->list, ids->nr) = id;
	}
}

void ids_list(struct ids *ids, const char *path)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;

	if (!dir)
		return;
	while ((entry = readdir(dir)))
		ids_parse(ids, entry->d_name);
	closedir(dir);
}

bool task_walk_next(struct task_walk *walk, struct task *task)
{
	if (!walk->begun)
		ids_list(&walk->processes, "/proc");
	walk->begun = true;

	while (walk->threads.nr || walk->processes.nr) {
		char path[32];

		if (walk->threads.nr) {
			if (task_read(task, walk->threads.list[--walk->threads.nr]))
				return true;
		} else if (task_read(task, walk->processes.list[--walk->processes.nr])) {
			if (task->threads < 2)
				return true;
			snprintf(path, sizeof(path), "/proc/%u/task", task->thread.who.tid);
			ids_list(&walk->threads, path);
		}
	}
	return false;
}

void task_walk_end(struct task_walk *walk)
{
	free(walk->processes.list);
	free(walk->threads.list);
	*walk = (struct task_walk){};
}
