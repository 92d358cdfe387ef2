// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options.h"
#include "util/util.h"

int options_snapshot(const struct options *opts, const struct psiscope_snapshot **snap)
{
	return opts->src->ops->snapshot(opts->src, opts->group.id, snap);
}

int options_enabled(const struct options *opts, const struct psiscope_snapshot *snap)
{
	if (!snap && options_snapshot(opts, &snap))
		return -1;
	if (snap->enabled)
		return 0;
	return fail("PSI is switched off for cgroup %s; write 1 to its cgroup.pressure",
		    opts->group.path);
}

u64 options_interval(const struct options *opts, u64 usual)
{
	/*
	 * Not a divisor of the kernel's period: a reader that once falls between
	 * an update's due time and the kernel's worker would do so again and again.
	 */
	u64 least = opts->src->pace + opts->src->pace / 20;

	if (opts->interval)
		return opts->interval;
	return usual > least ? usual : least;
}

static bool is_input(const struct options *opts, const struct stat *out)
{
	for (size_t i = 0; i < opts->nr_from; i++) {
		const char *path = opts->from[i];
		struct stat in;

		if (!(strcmp(path, "-") != 0 ? stat(path, &in) : fstat(STDIN_FILENO, &in)) &&
		    in.st_dev == out->st_dev && in.st_ino == out->st_ino)
			return true;
	}
	return false;
}

int options_create(const struct options *opts)
{
	int flags = O_WRONLY | O_CLOEXEC | O_CREAT | (opts->force ? O_TRUNC : O_EXCL);
	const char *path = opts->output;
	struct stat st;
	int fd;

	if (!path || !strcmp(path, "-")) {
		if (isatty(STDOUT_FILENO))
			return fail("this is not for a terminal; name a file with --output");
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return fd < 0 ? fail("cannot write standard output: %m") : fd;
	}

	if (!stat(path, &st)) {
		if (is_input(opts, &st))
			return fail("%s is the input; name another --output", path);
		if (S_ISCHR(st.st_mode) || S_ISFIFO(st.st_mode))
			flags = O_WRONLY | O_CLOEXEC;
	}
	fd = open(path, flags, 0666);
	if (fd < 0 && errno == EEXIST)
		return fail("%s exists; name another file, or add --force to replace it", path);
	return fd < 0 ? fail("cannot create %s: %m", path) : fd;
}
