// SPDX-License-Identifier: GPL-2.0
/* The actors that reload the module and switch its watcher and its accounting of stalls. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "actors.h"
#include "file.h"
#include "soak.h"

/* About as many allocations as the module's init makes, and the watcher's start. */
#define INIT_ALLOCATIONS	50
#define WATCH_ALLOCATIONS	130
#define NEVER			1000000

/* The most that a whole load has made, without and with watch=1. */
static int load_allocations[2];

/* Where the kernel can, make the @nth allocation of the load fail. */
static bool load(int fd, bool watch, int nth)
{
	bool counted = !access(FAIL_NTH, F_OK), loaded;
	int made;

	if (counted)
		soak_fail_nth(nth);
	loaded = !syscall(SYS_finit_module, fd, watch ? "watch=1" : "", 0);
	made = counted ? nth - soak_fail_nth(0) : 0;
	if (made > load_allocations[watch])
		load_allocations[watch] = made;
	return loaded;
}

/*
 * Fail only one of the last allocations, which are the module's own. Earlier
 * ones include the tracing core's, which warns if it cannot have them.
 */
static bool load_starved(int fd, bool watch)
{
	int own = INIT_ALLOCATIONS + watch * WATCH_ALLOCATIONS;

	return load_allocations[watch] > own &&
	       load(fd, watch, load_allocations[watch] - random() % own);
}

static void unload(void)
{
	while (syscall(SYS_delete_module, "psiscope", O_NONBLOCK)) {
		if (errno != EWOULDBLOCK)
			err(EXIT_FAILURE, "cannot remove the module");
		soak_nap(20);
	}
}

bool module_reload(void)
{
	bool watch = soak->can_watch && random() % 2;
	int fd = open(soak->module, O_RDONLY);

	if (fd < 0)
		err(EXIT_FAILURE, "%s", soak->module);
	sleep(5);
	soak->epoch++;
	readers_events();
	unload();
	/* Such a load may succeed, but without the sysfs files that the soak uses. */
	if (load_starved(fd, watch))
		unload();
	if (!load(fd, watch, NEVER))
		err(EXIT_FAILURE, "cannot load %s", soak->module);
	soak->epoch++;
	close(fd);
	return true;
}

static bool hold_open(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		return false;
	soak_nap(500);
	close(fd);
	return true;
}

static bool set_parameter(const char *name, const char *value)
{
	soak_nap(300);
	return file_write(PARAMETERS, name, value);
}

/* It is left on, so that the module is mostly removed with it on. */
static bool toggle(const char *name, const char *path)
{
	unsigned int epoch = soak_await();

	if (set_parameter(name, "0") && hold_open(path) && set_parameter(name, "1"))
		return true;
	if (soak->epoch == epoch)
		err(EXIT_FAILURE, "cannot switch %s", name);
	return false;
}

bool module_watch(void)
{
	return toggle("watch", PSISCOPE "/watch");
}

bool module_stalls(void)
{
	return toggle("stalls", PSISCOPE "/stalls");
}
