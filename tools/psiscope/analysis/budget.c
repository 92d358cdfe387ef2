// SPDX-License-Identifier: GPL-2.0
#include "budget.h"
#include "core/names.h"
#include "util/quantity.h"
#include "util/units.h"
#include "util/util.h"

int budget_parse(struct budget *budget, const char *text)
{
	size_t len = strcspn(text, "=");
	const char *limit = text + len + !!text[len];

	*budget = (struct budget){ .text = text };
	while (budget->state < PSISCOPE_NR_STALLS &&
	       !spells(text, len, psiscope_state_names[budget->state]))
		budget->state++;
	if (budget->state == PSISCOPE_NR_STALLS)
		return fail("--max %s: no state '%.*s'; try cpu_some, mem_full or io_some", text,
			    (int)len, text);

	budget->is_share = parse_share(limit, &budget->limit);
	if (budget->is_share || parse_duration(limit, 0, &budget->limit))
		return 0;
	return fail("--max %s: give a share up to 100%% or a time with its unit, as in %.*s=5%% or =200ms",
		    text, (int)len, text);
}

u64 budget_allowance(const struct budget *budget, u64 elapsed)
{
	return budget->is_share ? prorate(elapsed, budget->limit, MILLION) : budget->limit;
}
