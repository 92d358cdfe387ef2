/* SPDX-License-Identifier: GPL-2.0 */
/* The control files of one cgroup. They stay open, since opening costs more than reading. */
#ifndef PSISCOPE_HOST_CONTROLS_H
#define PSISCOPE_HOST_CONTROLS_H

#include <stddef.h>

/**
 * struct controls - start it zeroed, but for @dir
 * @dir: the cgroup's directory, which it takes over; or -1
 * @files: those that have been asked for. The descriptor is -1 while one is missing.
 * @nr_files: their number
 */
struct controls {
	int dir;
	struct control {
		const char *name;
		int fd;
	} *files;
	size_t nr_files;
};

/* As text_file(). @name must last until controls_close(). */
char *control_text(struct controls *controls, const char *name);
void controls_close(struct controls *controls);

#endif
