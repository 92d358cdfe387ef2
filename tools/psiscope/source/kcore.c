// SPDX-License-Identifier: GPL-2.0
/*
 * The running kernel publishes its symbols and types, and translates its own
 * addresses. So unlike an image it needs no search, and no page tables.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "image/format/file.h"
#include "image/format/kcore.h"
#include "image/kernel/published.h"
#include "image/kernel/setup.h"
#include "image/reader.h"
#include "kcore.h"
#include "util/capability.h"

#define KCORE		"/proc/kcore"
#define ELF64_LSB	ELFMAG "\2\1"

/* Lockdown and a missing capability have the same error number. */
static int refused(int error)
{
	if (error == EACCES && geteuid())
		return fail("only root can read " KCORE);
	if (error == ENOENT)
		return fail("there is no " KCORE "; it needs CONFIG_PROC_KCORE, and /proc mounted");
	if (error != EPERM)
		return fail("cannot open " KCORE ": %s", strerror(error));
	if (!has_capability(CAP_SYS_RAWIO))
		return fail("reading " KCORE " needs CAP_SYS_RAWIO, which this process lacks");
	return fail("the kernel is locked down, and lets nobody read " KCORE);
}

static int check_file(int fd)
{
	if (!file_begins(fd, ELFMAG))
		return fail(KCORE " is masked here, as it is in most containers");
	if (!file_begins(fd, ELF64_LSB))
		return fail("reading " KCORE " needs a 64-bit, little-endian kernel");
	return 0;
}

static int open_file(void)
{
	int fd = open(KCORE, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return refused(errno);
	if (!check_file(fd))
		return fd;
	close(fd);
	return -1;
}

/* Memory hotplug can add to the file's headers, and so shift all that follows them. */
static int verify(struct kernel *k)
{
	if (setup_check_system(k))
		return fail("it has changed since it was opened: %s", failure());
	return 0;
}

/* The symbols take longest, so a kernel that will not do is refused before them. */
static int attach(struct reader *reader, int fd)
{
	struct kernel *k = &reader->kernel;
	struct utsname names;

	reader->verify = verify;
	reader->mem = kcore_open(fd, 0);
	if (!reader->mem)
		return -1;
	k->vm.mem = reader->mem;
	uname(&names);
	snprintf(k->info.release, sizeof(k->info.release), "%s", names.release);

	kernel_begin(k);
	return published_types(k, &reader->vmlinux) ?: setup_types(k) ?:
	       published_symbols(k, &reader->vmlinux) ?: setup_symbols(k) ?: setup_cpus(k) ?:
	       setup_check_cpus(k) ?: setup_psi(k);
}

/* As with --from, the file stays open for as long as the process lasts. */
struct source *kcore_source_open(const char *vmlinux)
{
	int fd = open_file();
	struct reader *reader = fd < 0 ? NULL : reader_new(KCORE, vmlinux);
	struct source *src = reader ? reader_start(reader, attach(reader, fd)) : NULL;

	if (!src && fd >= 0)
		close(fd);
	return src;
}
