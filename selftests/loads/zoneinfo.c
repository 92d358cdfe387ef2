// SPDX-License-Identifier: GPL-2.0
/* The parser of /proc/zoneinfo. A wrong figure could starve the machine, so it is strict. */
#include <ctype.h>
#include <string.h>

#include "load.h"
#include "zoneinfo.h"

/* More than any machine has, and few enough that bytes fit in 63 bits. */
#define MAX_PAGES	(INT64_C(1) << 42)

enum field {
	FREE, LOW, HIGH, MANAGED, PROTECTION,
	/* A node's counters are printed in its first zone that has memory. */
	NODE_FILE, NODE_SHMEM, NODE_UNEVICTABLE, NODE_SWAPCACHED,
	NR_FIELDS
};

/* A blank must follow, which sets the watermark apart from each CPU's "high:". */
static const char *const keys[NR_FIELDS] = {
	"pages free", "low", "high", "managed", "protection:",
	"nr_file_pages", "nr_shmem", "nr_unevictable", "nr_swapcached",
};

struct zone {
	bool open, has_node_stats;
	bool seen[NR_FIELDS];
	int64_t pages[NR_FIELDS];
};

static bool refuse(struct zoneinfo_error *error, const char *field, const char *problem)
{
	error->field = field;
	error->problem = problem;
	return false;
}

static bool take_word(const char **text, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(*text, word, length) || !isspace((unsigned char)(*text)[length]))
		return false;
	*text += length;
	*text += strspn(*text, " ");
	return true;
}

static bool take_char(const char **text, char c)
{
	if (**text != c)
		return false;
	++*text;
	return true;
}

static bool take_number(const char **text, int64_t *value)
{
	const char *start = *text;

	for (*value = 0; isdigit((unsigned char)**text) && *value <= MAX_PAGES; ++*text)
		*value = *value * 10 + (**text - '0');
	return *text != start && *value <= MAX_PAGES;
}

/* A list such as "(0, 930, 930)". */
static bool take_largest(const char **text, int64_t *largest)
{
	int64_t value;

	if (!take_char(text, '('))
		return false;
	*largest = 0;
	do {
		if (!take_number(text, &value))
			return false;
		*largest = max64(*largest, value);
	} while (take_word(text, ","));
	return take_char(text, ')');
}

static bool parse_field(const char *text, struct zone *zone, struct zoneinfo_error *error)
{
	for (int i = 0; i < NR_FIELDS; i++) {
		if (!take_word(&text, keys[i]))
			continue;
		if (!zone->open)
			return refuse(error, keys[i], "is outside any zone");
		if (zone->seen[i])
			return refuse(error, keys[i], "is repeated");
		if (!(i == PROTECTION ? take_largest : take_number)(&text, &zone->pages[i]) ||
		    *text != '\n')
			return refuse(error, keys[i], "is not a count of pages");
		zone->seen[i] = true;
		break;
	}
	return true;
}

static bool add_zone(const struct zone *zone, int page_size, struct zoneinfo *sums,
		     struct zoneinfo_error *error)
{
	/* nr_swapcached depends on CONFIG_SWAP. */
	int required = zone->has_node_stats ? NODE_SWAPCACHED : NODE_FILE;
	int64_t bytes[NR_FIELDS];

	if (!zone->open)
		return true;
	for (int i = 0; i < NR_FIELDS; i++) {
		if (i < required && !zone->seen[i])
			return refuse(error, keys[i], "is missing from the zone that ends here");
		bytes[i] = zone->pages[i] * page_size;
	}
	sums->managed += bytes[MANAGED];
	sums->free += bytes[FREE];
	sums->guarded += min64(max64(bytes[FREE] - bytes[LOW], 0), bytes[PROTECTION]);
	sums->spare += max64(bytes[FREE] - bytes[LOW] - bytes[PROTECTION], 0);
	sums->low += bytes[LOW];
	sums->reserve += min64(bytes[HIGH] + bytes[PROTECTION], bytes[MANAGED]);
	sums->file += bytes[NODE_FILE];
	sums->shmem += bytes[NODE_SHMEM];
	sums->swapcached += bytes[NODE_SWAPCACHED];
	sums->unevictable += bytes[NODE_UNEVICTABLE];

	if ((sums->managed | sums->free | sums->low | sums->file | sums->shmem |
	     sums->swapcached | sums->unevictable) / page_size > MAX_PAGES)
		return refuse(error, "a sum", "is too large");
	return true;
}

bool zoneinfo_parse(const char *text, int page_size, struct zoneinfo *sums,
		    struct zoneinfo_error *error)
{
	bool has_node_stats = false;
	struct zone zone = {};

	*sums = (struct zoneinfo){};
	for (error->line = 1; *text; error->line++) {
		const char *end = strchr(text, '\n');

		if (!end)
			return refuse(error, "the line", "is cut short");
		text += strspn(text, " ");
		if (take_word(&text, "Node")) {
			if (!add_zone(&zone, page_size, sums, error))
				return false;
			zone = (struct zone){ .open = true };
		} else if (take_word(&text, "per-node stats")) {
			zone.has_node_stats = true;
			has_node_stats |= zone.open;
		} else if (!parse_field(text, &zone, error)) {
			return false;
		}
		text = end + 1;
	}
	if (!add_zone(&zone, page_size, sums, error))
		return false;
	return has_node_stats || refuse(error, "per-node stats", "are missing");
}
