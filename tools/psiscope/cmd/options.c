// SPDX-License-Identifier: GPL-2.0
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

int options_output(const struct options *opts, struct output *out)
{
	const char *name = opts->output ? opts->output : "-";
	bool named = strcmp(name, "-") != 0;
	struct stat st;
	bool found = named && !stat(name, &st);

	if (found && is_input(opts, &st))
		return fail("%s is the input; name another --output", name);
	if (opts->max_size && !named)
		return fail("--max-size needs a file, not standard output");
	if (opts->max_size && found && !S_ISREG(st.st_mode))
		return fail("--max-size needs a regular file, which %s is not", name);
	if (opts->force)
		return output_open(out, name, OUTPUT_REPLACE);
	return output_open(out, name, opts->max_size ? OUTPUT_CONTINUE : OUTPUT_NEW);
}
