// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <libgen.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "output.h"
#include "util.h"

/* Recordings and plots name tasks and cgroups. */
#define PRIVATE		0600
#define ACL		"system.posix_acl_access"

static int cannot_write(const struct output *out)
{
	return fail("cannot write %s: %m", out->name);
}

static int in_use(const struct output *out)
{
	return fail("another recorder is writing %s", out->name);
}

static int not_asked_to_replace(const struct output *out)
{
	return fail("%s exists; name another file, or add --force to replace it", out->name);
}

/* A start that was killed may have left an empty file, and that has nothing to lose. */
static bool is_own_and_empty(const struct stat *st)
{
	return S_ISREG(st->st_mode) && !st->st_size && st->st_uid == geteuid();
}

static int open_standard(struct output *out)
{
	struct stat st;

	if (isatty(STDOUT_FILENO))
		return fail("this is not for a terminal; name a file with --output");
	out->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	if (out->fd < 0 || fstat(out->fd, &st))
		return fail("cannot write standard output: %m");
	out->regular = S_ISREG(st.st_mode);
	if (out->regular && flock(out->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return in_use(out);
	return 0;
}

/* Whoever held the lock may have removed or replaced the file since it was opened here. */
static int lock_named(struct output *out, enum output_mode mode)
{
	struct stat opened, named;

	if (flock(out->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return in_use(out);
	if (fstat(out->fd, &opened))
		return cannot_write(out);
	if (stat(out->name, &named) || named.st_ino != opened.st_ino)
		return in_use(out);
	out->size = opened.st_size;
	if (mode == OUTPUT_NEW && out->size)
		return not_asked_to_replace(out);
	out->path = realpath(out->name, NULL);
	return out->path ? 0 : cannot_write(out);
}

static int open_named(struct output *out, enum output_mode mode)
{
	int flags = O_CLOEXEC | (mode == OUTPUT_CONTINUE ? O_RDWR : O_WRONLY);
	struct stat st;
	bool found = !stat(out->name, &st);
	bool stream = found && (S_ISCHR(st.st_mode) || S_ISFIFO(st.st_mode));

	out->regular = !found || S_ISREG(st.st_mode);
	if (mode == OUTPUT_REPLACE && !stream)
		flags |= O_CREAT;
	else if (!found)
		flags |= O_CREAT | O_EXCL;
	if (mode == OUTPUT_NEW && found && !stream && !is_own_and_empty(&st))
		return not_asked_to_replace(out);

	out->fd = open(out->name, flags, PRIVATE);
	if (out->fd < 0 && errno == EEXIST)
		return not_asked_to_replace(out);
	if (out->fd < 0)
		return fail("cannot create %s: %m", out->name);
	if (out->regular && lock_named(out, mode))
		return -1;
	out->created = !found && !out->size;
	return 0;
}

int output_open(struct output *out, const char *name, enum output_mode mode)
{
	*out = (struct output){ .fd = -1, .name = name };
	if (!(strcmp(name, "-") != 0 ? open_named(out, mode) : open_standard(out)))
		return 0;
	output_abandon(out);
	return -1;
}

int output_clear(struct output *out)
{
	if (out->path && ftruncate(out->fd, 0))
		return cannot_write(out);
	out->cleared = true;
	return 0;
}

/* A directory that may be written but not read cannot be opened, and so cannot be synced. */
int output_sync_name(const struct output *out)
{
	char *copy;
	int dir, err = 0;

	if (!out->path)
		return 0;
	copy = xstrdup(out->path);
	dir = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	free(copy);
	if (dir < 0)
		return 0;
	if (fsync(dir) && errno != EINVAL)
		err = cannot_write(out);
	close(dir);
	return err;
}

/* With an ACL, the group's bits of the mode are its mask, and alone would open the file wider. */
static int copy_permissions(int to, int from)
{
	char *acl = xzalloc(XATTR_SIZE_MAX);
	ssize_t len = fgetxattr(from, ACL, acl, XATTR_SIZE_MAX);
	struct stat st;
	bool failed;

	fremovexattr(to, ACL);
	failed = fstat(from, &st) || fchown(to, st.st_uid, st.st_gid) ||
		 (len > 0 && fsetxattr(to, ACL, acl, len, 0)) ||
		 fchmod(to, st.st_mode & ACCESSPERMS);
	free(acl);
	return failed ? -1 : 0;
}

int output_rewrite(struct output *out, int (*fill)(int fd, void *arg), void *arg)
{
	struct string name;
	int fd, err = 0;

	string_open(&name);
	fprintf(name.file, "%s.XXXXXX", out->path);
	fd = mkostemp(string_close(&name), O_CLOEXEC);
	if (fd >= 0)
		flock(fd, LOCK_EX);
	if (fd < 0 || copy_permissions(fd, out->fd) || fill(fd, arg) || fsync(fd) ||
	    rename(name.text, out->path))
		err = fail("cannot make a copy of %s with its owner and mode: %m; it is unchanged",
			   out->name);
	if (!err) {
		close(out->fd);
		out->fd = fd;
	} else if (fd >= 0) {
		unlink(name.text);
		close(fd);
	}
	free(name.text);
	return err;
}

int output_close(struct output *out)
{
	int err = 0;

	if (out->regular && fdatasync(out->fd) && errno != EINVAL)
		err = cannot_write(out);
	if (close(out->fd) && !err)
		err = cannot_write(out);
	free(out->path);
	return err;
}

void output_abandon(struct output *out)
{
	if (out->created)
		unlink(out->path);
	else if (out->cleared && out->path && ftruncate(out->fd, 0))
		notice("cannot empty %s again: %m", out->name);
	if (out->fd >= 0)
		close(out->fd);
	free(out->path);
}
