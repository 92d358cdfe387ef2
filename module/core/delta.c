// SPDX-License-Identifier: GPL-2.0
#include "delta.h"

/* A tenth of the longest window that a trigger can have. */
#define LONGEST_POLL_NS	NSEC_PER_SEC

enum psiscope_verdict psiscope_judge(u32 delta, u64 period_ns, u64 since,
				     u64 now)
{
	u64 elapsed = now > since ? now - since : 0;

	if (psiscope_clamp(delta, period_ns) == delta)
		return PSISCOPE_HONEST;
	if (delta > elapsed && delta - elapsed > PSISCOPE_SLACK_NS)
		return PSISCOPE_UNDERFLOW;
	return PSISCOPE_LATE;
}

bool psiscope_sampled_since(const struct psiscope_snapshot *snap,
			    enum psiscope_aggregator aggregator, u64 *since)
{
	u64 next = snap->poll_next_update;

	if (aggregator == PSISCOPE_AVGS) {
		*since = snap->last_update;
		return true;
	}

	/* The first marks a group without triggers, the second a quiet one. */
	if (!snap->poll_until || next == U64_MAX)
		return false;
	*since = next > LONGEST_POLL_NS ? next - LONGEST_POLL_NS : 0;
	return true;
}
