// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "soak.h"

struct soak *soak;

void soak_nap(int max_ms)
{
	usleep(random() % (max_ms * 1000));
}

int soak_fail_nth(int nth)
{
	static int fd = -1;
	char text[16] = "";
	int left;

	/* Kept open, since opening it could be what fails. */
	if (fd < 0)
		fd = open(FAIL_NTH, O_RDWR);
	if (pread(fd, text, sizeof(text) - 1, 0) < 0)
		err(EXIT_FAILURE, FAIL_NTH);
	left = atoi(text);
	if (write(fd, text, sprintf(text, "%d", nth)) < 0)
		err(EXIT_FAILURE, FAIL_NTH);
	return left;
}

unsigned int soak_await(void)
{
	unsigned int epoch;

	/* Race with the reload, but leave it moments when no file is open. */
	while ((epoch = soak->epoch) % 2) {
		int fd = open(PSISCOPE "/snapshot", O_RDONLY);

		if (fd >= 0)
			close(fd);
		soak_nap(200);
	}
	return epoch;
}
