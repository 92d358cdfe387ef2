// SPDX-License-Identifier: GPL-2.0
#include "../kernel/owners.h"
#include "files.h"

static int owners_next(struct psiscope_reader *reader)
{
	struct psiscope_owners *walk = reader->state;

	if (!psiscope_next_owner(walk))
		return 0;
	psiscope_format_owner(&reader->text, &walk->owner);
	return 1;
}

const struct psiscope_view psiscope_owners_view = {
	.name		= "owners",
	.needs		= PSISCOPE_HAS_PSI,
	.state_size	= sizeof(struct psiscope_owners),
	.record_size	= psiscope_line_size,
	.next		= owners_next,
};
