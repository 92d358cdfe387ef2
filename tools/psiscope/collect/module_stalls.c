// SPDX-License-Identifier: GPL-2.0
/* The module as an accountant: its stalls.bin is a listing already. */
#include <unistd.h>

#include "accountant.h"
#include "core/changes.h"
#include "source/module.h"
#include "util/util.h"

#define READ_SIZE	65536

/* @fd is stalls.bin. */
struct module_accountant {
	struct accountant accountant;
	int fd;
};

static int list(struct accountant *accountant)
{
	int fd = container_of(accountant, struct module_accountant, accountant)->fd;
	struct psiscope_text *listing = &accountant->listing;
	const struct psiscope_changes_header *header;
	ssize_t got;

	do {
		accountant_reserve(accountant, READ_SIZE);
		got = pread(fd, listing->data + listing->len, listing->size - listing->len,
			    (off_t)listing->len);
		if (got < 0)
			return fail("cannot read the module's stalls.bin: %m");
		listing->len += got;
	} while (got);

	header = (void *)listing->data;
	if (listing->len < sizeof(*header) ||
	    le32_to_cpu(header->version) != PSISCOPE_CHANGES_VERSION)
		return fail("the module's stalls.bin is of another release; reload the module");
	return 0;
}

static void close_module(struct accountant *accountant)
{
	struct module_accountant *module =
		container_of(accountant, struct module_accountant, accountant);

	close(module->fd);
	free(module);
}

struct accountant *module_accountant_open(void)
{
	int fd = module_open_file("stalls.bin", "stalls");
	struct module_accountant *module;

	if (fd < 0)
		return NULL;
	module = xzalloc(sizeof(*module));
	module->accountant.via = STALLS_BY_MODULE;
	module->accountant.list = list;
	module->accountant.close = close_module;
	module->fd = fd;
	return &module->accountant;
}
