// SPDX-License-Identifier: GPL-2.0
#include "reading.h"
#include "util/util.h"

static void set_state(struct psiscope_snapshot *snap, int state, u64 total_us,
		      const u32 *hundredths)
{
	snap->states |= BIT(state);
	snap->total[PSISCOPE_AVGS][state] = total_us * NSEC_PER_USEC;
	for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
		snap->avg[w][state] = reading_average(hundredths[w]);
}

int reading_parse(struct psiscope_snapshot *snap, const char *text, int some, int full)
{
	do {
		u32 whole[PSISCOPE_NR_WINDOWS], part[PSISCOPE_NR_WINDOWS];
		int state, len = 0;
		char kind[5];
		u64 total;

		if (sscanf(text, "%4s avg10=%7u.%2u avg60=%7u.%2u avg300=%7u.%2u total=%17llu%n",
			   kind, &whole[0], &part[0], &whole[1], &part[1], &whole[2], &part[2],
			   &total, &len) != 8 || !text[len] || !strchr("\n ", text[len]))
			return fail("'%.*s' is not a line of pressure", (int)strcspn(text, "\n"), text);

		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			part[w] += whole[w] * 100;
		state = !strcmp(kind, "some") ? some : !strcmp(kind, "full") ? full : -1;
		if (state >= 0)
			set_state(snap, state, total, part);

		/* A later kernel may add keys. */
		text += len + strcspn(text + len, "\n");
		text += *text == '\n';
	} while (*text);
	return 0;
}

void reading_pack(struct packed_reading *packed, const struct psiscope_snapshot *snap)
{
	*packed = (struct packed_reading){
		.now = cpu_to_le64(snap->now),
		.states = cpu_to_le32(snap->states),
		.enabled = cpu_to_le32(snap->enabled),
	};
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		packed->state[s].total_us = cpu_to_le64(psiscope_usecs(snap->total[PSISCOPE_AVGS][s]));
		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			packed->state[s].hundredths[w] =
				cpu_to_le32(psiscope_hundredths(snap->avg[w][s]));
	}
}

int reading_unpack(struct psiscope_snapshot **snap, const void *data, size_t len)
{
	struct psiscope_snapshot fresh = {};
	struct packed_reading packed;

	if (len < sizeof(packed))
		return fail("a reading of %zu bytes, where there should be %zu", len, sizeof(packed));
	memcpy(&packed, data, sizeof(packed));
	fresh.now = le64_to_cpu(packed.now);
	fresh.enabled = le32_to_cpu(packed.enabled);
	for (int s = 0; s < PSISCOPE_NR_STALLS; s++) {
		u32 hundredths[PSISCOPE_NR_WINDOWS];

		for (int w = 0; w < PSISCOPE_NR_WINDOWS; w++)
			hundredths[w] = le32_to_cpu(packed.state[s].hundredths[w]);
		if (le32_to_cpu(packed.states) & BIT(s))
			set_state(&fresh, s, le64_to_cpu(packed.state[s].total_us), hundredths);
	}
	copy_snapshot(snap, &fresh);
	return 0;
}
