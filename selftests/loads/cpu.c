// SPDX-License-Identifier: GPL-2.0
/* Spinners: two on one CPU keep it in cpu_some all the time. */
#include "load.h"

static void spin(const struct load_options *options)
{
	load_ready();
	for (;;)
		;
}

const struct load load_cpu = { .name = "cpu", .work = spin };
