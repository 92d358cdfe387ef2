// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "textfile.h"
#include "util.h"

#define PUBLIC	0644

/* Returns its descriptor, or -1 with errno set. A run that was killed may have left one. */
static int create_temporary(const struct textfile *file)
{
	unlink(file->temporary);
	return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PUBLIC);
}

static int write_version(void *text, size_t len, void *arg)
{
	struct textfile *file = arg;
	int fd = create_temporary(file);
	bool failed = fd < 0 || fchmod(fd, PUBLIC) || write_all(fd, text, len) ||
		      rename(file->temporary, file->path);

	if (failed && !file->is_failing)
		notice("cannot write %s: %m; it is tried again, and the recording goes on",
		       file->path);
	file->is_failing = failed;
	if (failed)
		unlink(file->temporary);
	if (fd >= 0)
		close(fd);
	return 0;
}

static bool file_begins(const char *name, const char *beginning)
{
	char start[64] = "";
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	bool same = fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 && begins(start, beginning);

	if (fd >= 0)
		close(fd);
	return same;
}

static int check_old(const char *name, const char *beginning)
{
	struct stat st;

	if (stat(name, &st))
		return 0;
	if (!S_ISREG(st.st_mode))
		return fail("%s is no regular file, and so cannot be replaced", name);
	if (st.st_size && strcmp(text_or(strrchr(name, '.'), ""), ".prom") != 0 &&
	    !file_begins(name, beginning))
		return fail("%s exists, and has no metrics in it; name another file", name);
	return 0;
}

int textfile_open(struct textfile *file, const char *name, const char *beginning)
{
	struct string temporary;
	int fd;

	if (check_old(name, beginning))
		return -1;
	file->path = realpath(name, NULL);
	if (!file->path)
		file->path = xstrdup(name);
	string_open(&temporary);
	fprintf(temporary.file, "%s.psiscope-new", file->path);
	file->temporary = string_close(&temporary);
	spool_init(&file->spool, write_version, file);

	fd = create_temporary(file);
	if (fd < 0) {
		set_failure("cannot create a file beside %s: %m", name);
		textfile_close(file);
		return -1;
	}
	close(fd);
	unlink(file->temporary);
	return 0;
}

void textfile_replace(struct textfile *file, const char *text, size_t len)
{
	spool_add(&file->spool, "", 0, text, len);
}

void textfile_close(struct textfile *file)
{
	spool_end(&file->spool);
	free(file->path);
	free(file->temporary);
}
