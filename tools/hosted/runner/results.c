// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "results.h"

struct results *map_results(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);
	struct results *results;

	if (fd < 0 || ftruncate(fd, sizeof(*results)))
		err(2, "%s", path);
	results = mmap(NULL, sizeof(*results), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (results == MAP_FAILED)
		err(2, "%s", path);
	close(fd);
	return results;
}

struct result *find_result(struct results *results, const char *name)
{
	for (int i = 0; i < results->nr_tests; i++)
		if (!strcmp(results->of[i].name, name))
			return &results->of[i];
	return NULL;
}

bool explains(const struct fix *fix, const struct result *result)
{
	const struct finding *finding = &result->finding;
	char line[sizeof(result->name) + sizeof(*finding)];

	SET_TEXT(line, "%s: %s in %s", result->name, finding->text, finding->place);
	return finding->outcome == FAILED && !fnmatch(fix->explains, line, FNM_EXTMATCH);
}
