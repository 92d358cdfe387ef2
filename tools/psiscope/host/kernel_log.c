// SPDX-License-Identifier: GPL-2.0
/*
 * A kill is told in several lines: who called the killer, the limit, the cgroups, and last the
 * victim. All but the last are rate-limited, so a victim may come without the rest.
 */
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "kernel_log.h"
#include "model/cgroup.h"
#include "util/util.h"

/* The kernel gives no record that is longer. */
#define RECORD_MAX	8192
/* A record's first field is its level plus eight times its facility. The kernel's own is 0. */
#define KERNEL_LEVELS	8
#define KIB		1024
#define REFUSED_IN	"cgroup: fork rejected by pids controller in "

/**
 * struct kernel_log - a reader of /dev/kmsg
 * @fd: that file
 * @next: what the lines so far say of the kill that is about to be logged
 * @in_group: whether that is one of the further kills that memory.oom.group asks for
 * @last_pid: the latest victim
 * @top: while it is read, the path of the cgroups whose events are wanted
 */
struct kernel_log {
	int fd;
	struct kill_context {
		enum kill_cause cause;
		u64 limit;
		char path[PATH_MAX];
		char limited[PATH_MAX];
	} next;
	bool in_group;
	u32 last_pid;
	const char *top;
};

struct kernel_log *kernel_log_open(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct kernel_log *log;

	if (fd < 0)
		return NULL;
	lseek(fd, 0, SEEK_END);
	log = xzalloc(sizeof(*log));
	log->fd = fd;
	return log;
}

void kernel_log_close(struct kernel_log *log)
{
	close(log->fd);
	free(log);
}

/* A backslash, and any byte that is not printable ASCII, is "\x" and two digits. */
static void unescape(char *text)
{
	char *to = text;

	for (; *text && *text != '\n'; text++, to++) {
		*to = *text;
		if (begins(text, "\\x") && text[2] && text[3]) {
			*to = (char)strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 3;
		}
	}
	*to = '\0';
}

/* What follows @key in @line, or "". */
static const char *after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	if (!at)
		return "";
	return at + strlen(key);
}

/* Copy the part of @text that comes before @end; nothing, if @end is not there. */
static void copy_until(char *to, size_t size, const char *text, const char *end)
{
	snprintf(to, size, "%.*s", (int)(text_or(strstr(text, end), text) - text), text);
}

static u64 bytes_after(const char *line, const char *key)
{
	return strtoull(after(line, key), NULL, 10) * KIB;
}

static void take_cgroups(struct kill_context *next, const char *line)
{
	copy_until(next->limited, PATH_MAX, after(line, ",oom_memcg="), ",task_memcg=");
	copy_until(next->path, PATH_MAX, after(line, ",task_memcg="), ",task=");
	if (begins(line, "CONSTRAINT_CPUSET") || begins(line, "CONSTRAINT_MEMORY_POLICY"))
		next->cause = KILL_FOR_NODES;
}

/* Whether @kill, the latest, can stand for the next one too. */
static bool stands_for_next(const struct kernel_log *log, const struct kill *kill)
{
	if (log->in_group)
		return path_within(kill->path, log->next.path);
	return kill->cause == log->next.cause && !strcmp(kill->path, log->next.path);
}

static void add_victim(const struct kernel_log *log, struct logged *logged, const char *line)
{
	const struct kill_context *next = &log->next;
	struct kill *kill;

	if (logged->nr_kills && stands_for_next(log, &logged->kills[logged->nr_kills - 1])) {
		logged->kills[logged->nr_kills - 1].count++;
		return;
	}
	kill = APPEND(logged->kills, logged->nr_kills);
	*kill = (struct kill){
		.cause = next->cause,
		.path = xstrdup(next->path),
		.limited = xstrdup(next->limited),
		.limit = next->limit,
		.victim.tid = (u32)strtoul(line, NULL, 10),
		.memory = bytes_after(line, ", anon-rss:") + bytes_after(line, ", file-rss:") +
			  bytes_after(line, ", shmem-rss:"),
		.count = 1,
	};
	copy_until(kill->victim.comm, sizeof(kill->victim.comm), after(line, " ("), ") total-vm:");
}

static void forget_context(struct kernel_log *log)
{
	log->next = (struct kill_context){};
	log->in_group = false;
}

/* @line begins with the victim's pid. A group's kills may have the first victim once more. */
static void take_victim(struct kernel_log *log, struct logged *logged, const char *line,
			enum kill_cause cause)
{
	u32 pid = (u32)strtoul(line, NULL, 10);

	if (!pid || (log->in_group && pid == log->last_pid))
		return;
	if (!log->next.cause)
		log->next.cause = cause;
	if (path_within(log->next.path, log->top))
		add_victim(log, logged, line);
	log->last_pid = pid;
	if (!log->in_group)
		forget_context(log);
}

static void take_line(struct kernel_log *log, struct logged *logged, const char *line)
{
	if (begins(line, "Memory cgroup out of memory: ")) {
		take_victim(log, logged, after(line, ": Killed process "), KILL_AT_LIMIT);
	} else if (begins(line, "Out of memory")) {
		take_victim(log, logged, after(line, ": Killed process "), KILL_FOR_MACHINE);
	} else if (begins(line, "oom-kill:constraint=")) {
		take_cgroups(&log->next, after(line, "="));
	} else if (begins(line, "memory: usage ")) {
		log->next.limit = bytes_after(line, ", limit ");
	} else if (begins(line, "Tasks in /") && strstr(line, " memory.oom.group ")) {
		copy_until(log->next.path, PATH_MAX, after(line, "Tasks in "), " are going to be ");
		log->in_group = true;
	} else if (begins(line, REFUSED_IN "/")) {
		const char *path = after(line, REFUSED_IN);

		if (path_within(path, log->top))
			*APPEND(logged->refusals, logged->nr_refusals) = xstrdup(path);
	} else if (strstr(line, " invoked oom-killer: ")) {
		forget_context(log);
		if (strstr(line, ", order=-1, "))
			log->next.cause = KILL_BY_SYSRQ;
	}
}

void kernel_log_read(struct kernel_log *log, struct logged *logged, const char *top, u64 deadline)
{
	char record[RECORD_MAX + 1];

	log->top = top;
	do {
		ssize_t len = read(log->fd, record, RECORD_MAX);
		char *text;

		/* EPIPE says that some records were written over, and the next read goes on. */
		if (len < 0 && errno == EPIPE)
			continue;
		if (len <= 0)
			break;
		record[len] = '\0';
		text = strchr(record, ';');
		if (!text || strtoul(record, NULL, 10) >= KERNEL_LEVELS)
			continue;
		unescape(text + 1);
		take_line(log, logged, text + 1);
	} while (monotonic_ns() < deadline);
	if (log->in_group)
		forget_context(log);
}
