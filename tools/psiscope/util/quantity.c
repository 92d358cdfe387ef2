// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <strings.h>

#include "quantity.h"
#include "units.h"

/* Thirty years in ns, or an exabyte. */
#define AMOUNT_MAX	1e18L

struct unit {
	const char *name;
	u64 worth;
};

/* Take a plain decimal number and one of @units from *@text, and add that to @sum. */
static bool take(const char **text, const struct unit *units, u64 *sum)
{
	long double value;
	size_t digits = strspn(*text, "0123456789."), letters;
	const char *name = *text + digits + strspn(*text + digits, " ");
	char *end;

	value = strtold(*text, &end);
	letters = strcspn(name, "0123456789. ");
	while (units->name &&
	       (strncasecmp(name, units->name, letters) != 0 || units->name[letters]))
		units++;
	if (!digits || end != *text + digits || !units->worth)
		return false;

	value = value * units->worth + 0.5L + *sum;
	if (value > AMOUNT_MAX)
		return false;
	*sum = (u64)value;
	*text = name + letters + strspn(name + letters, " ");
	return true;
}

bool parse_duration(const char *text, u64 bare, u64 *ns)
{
	const struct unit units[] = {
		{ "", bare }, { "ns", 1 }, { "us", NSEC_PER_USEC }, { "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC }, { "m", NSEC_PER_MINUTE }, { "min", NSEC_PER_MINUTE },
		{ "h", NSEC_PER_HOUR }, { "d", NSEC_PER_DAY }, {}
	};

	*ns = 0;
	/* Only the first part may lack its unit: "1m30" might be meant in several ways. */
	for (const struct unit *allowed = units; take(&text, allowed, ns); allowed = units + 1) {
		if (!*text)
			return true;
	}
	return false;
}

bool parse_size(const char *text, u64 *bytes)
{
	static const struct unit units[] = {
		{ "", 1 }, { "B", 1 },
		{ "K", 1 << 10 }, { "KB", 1 << 10 }, { "KiB", 1 << 10 },
		{ "M", 1 << 20 }, { "MB", 1 << 20 }, { "MiB", 1 << 20 },
		{ "G", 1 << 30 }, { "GB", 1 << 30 }, { "GiB", 1 << 30 }, {}
	};

	*bytes = 0;
	return take(&text, units, bytes) && !*text;
}

bool parse_share(const char *text, u64 *millionths)
{
	static const struct unit units[] = { { "%", MILLION / 100 }, {} };

	*millionths = 0;
	return take(&text, units, millionths) && !*text && *millionths <= MILLION;
}
