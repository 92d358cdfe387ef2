// SPDX-License-Identifier: GPL-2.0
#include "accountants.h"

/* The accounting may have been running already. What it has so far does not count. */
static int open_accountant(struct options *opts, enum stalls_via via)
{
	struct stalls past = {};
	struct lost_stalls lost;
	int err;

	if (via == STALLS_BY_MODULE)
		opts->stalls = module_accountant_open();
	else
		opts->stalls = bpf_accountant_open();
	if (!opts->stalls)
		return -1;
	err = accountant_read(opts->stalls, &past, &lost);
	free(past.lines);
	if (err) {
		accountant_close(opts->stalls);
		opts->stalls = NULL;
		return -1;
	}
	opts->src->stalls_via = via;
	return 0;
}

int choose_accountant(struct options *opts)
{
	char *by_module;

	if (opts->src->via >= NR_LIVE_VIAS || opts->stalls_via == STALLS_BY_NONE)
		return 0;
	if (opts->stalls_via >= 0 && open_accountant(opts, opts->stalls_via))
		return fail("--stalls %s cannot be used: %s", stalls_via_names[opts->stalls_via],
			    failure());
	if (opts->stalls || !open_accountant(opts, STALLS_BY_MODULE))
		return 0;

	/* Any other source tells anyway what is wrong with the module. */
	by_module = xstrdup(failure());
	if (open_accountant(opts, STALLS_BY_BPF)) {
		if (opts->src->via == VIA_MODULE)
			set_failure("%s; and %s", by_module, failure());
		opts->no_stalls = xstrdup(failure());
	}
	free(by_module);
	return 0;
}
