/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files and time. A helper that cannot do its job fails the case, unless its
 * name starts with "try".
 */
#ifndef PSI_UTIL_H
#define PSI_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

#define MB		(1024L * 1024)

/* How long to wait for what must come about, however slow the machine is. */
#define PATIENCE_MS	20000

/* Whether @condition became true in time. */
#define eventually(condition) ({					\
	long long deadline_ = now_ms() + PATIENCE_MS;			\
	bool true_;							\
									\
	while (!(true_ = (condition)) && now_ms() < deadline_)		\
		sleep_ms(2);						\
	true_;								\
})

/* The result of a call that sets errno, unless it is negative. */
#define must(call)	must_at(__FILE__, __LINE__, #call, call)

long must_at(const char *file, int line, const char *what, long result);
noreturn void die(const char *format, ...);

long long now_ms(void);
void sleep_ms(int ms);
void spin_ms(int ms);

bool exists(const char *dir, const char *name);
int try_open(const char *dir, const char *name, int flags);

/* The start of a file, in a buffer that the next call reuses. NULL if unreadable. */
const char *try_read(const char *dir, const char *name);
const char *read_text(const char *dir, const char *name);

/* The number on the line that starts with @key, or -1 if there is none. */
long long read_key(const char *dir, const char *name, const char *key);

/* Returns 0 or an errno. */
int try_write(const char *dir, const char *name, const char *text);
void write_text(const char *dir, const char *name, const char *format, ...);

/* The number of processes named @comm, and in @pid one of them. */
int find_processes(const char *comm, int *pid);
bool has_state(int pid, char state);

#endif
