// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "controls.h"
#include "text_file.h"
#include "util/util.h"

static struct control *control_of(struct controls *controls, const char *name)
{
	for_each_of(file, controls->files, controls->nr_files) {
		if (!strcmp(file->name, name))
			return file;
	}
	*APPEND(controls->files, controls->nr_files) = (struct control){ name, -1 };
	return &controls->files[controls->nr_files - 1];
}

char *control_text(struct controls *controls, const char *name)
{
	struct control *file = control_of(controls, name);
	char *text = text_record(file->fd);

	if (text)
		return text;
	/* A controller that is disabled and enabled again has new files. */
	if (file->fd >= 0)
		close(file->fd);
	file->fd = openat(controls->dir, name, O_RDONLY | O_CLOEXEC);
	return text_record(file->fd) ?: "";
}

void controls_close(struct controls *controls)
{
	for_each_of(file, controls->files, controls->nr_files) {
		if (file->fd >= 0)
			close(file->fd);
	}
	if (controls->dir >= 0)
		close(controls->dir);
	free(controls->files);
}
