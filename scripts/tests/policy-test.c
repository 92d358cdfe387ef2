// SPDX-License-Identifier: GPL-2.0
/* Tests of the balloon's parser and policy. Usage: policy-test FIXTURES_DIR */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "policy.h"
#include "tap.h"

#define PAGE	4096

/* Guests of 1 GiB. The sums, in pages, were added up without this parser. */
static const struct {
	const char *name;
	struct zoneinfo pages;
} kernels[] = {
	{ "6.1",	{ 245866, 230589, 930, 215581, 14078, 17823, 1762, 1746, 0, 0 } },
	{ "6.12",	{ 247619, 236444, 940, 221426, 14110, 17833, 1235, 1234, 0, 0 } },
	{ "7.3",	{ 245990, 231514, 945, 216491, 14110, 17838, 1353, 1353, 0, 0 } },
	{ "uml",	{ 254997, 252484, 0, 251224, 1292, 1513, 1101, 1047, 0, 0 } },
	{ "arm64",	{ 250194, 240025, 0, 232985, 7040, 8448, 981, 978, 0, 0 } },
	{ "i386",	{ 255262, 248313, 2127, 232199, 14019, 19269, 850, 850, 0, 0 } },
};

#define NODE	"Node 0, zone Normal\n"
#define STATS	"  per-node stats\n nr_file_pages 70\n nr_shmem 5\n nr_unevictable 3\n"
#define MARKS	"  pages free 500\n low 20\n high 30\n managed 1000\n"
#define GUARD	" protection: (0, 100, 40)\n"
#define ZONE	"" NODE STATS MARKS GUARD

static const struct {
	const char *name, *text;
	int line;
	const char *field;
} malformed[] = {
	{ "empty", "", 1, "per-node stats" },
	{ "foreign", "MemTotal: 1000 kB\n", 2, "per-node stats" },
	{ "no node statistics", NODE MARKS GUARD, 7, "per-node stats" },
	{ "no zone", MARKS, 1, "pages free" },
	{ "no protection", NODE STATS MARKS, 10, "protection:" },
	{ "no page cache", NODE "per-node stats\n" MARKS GUARD, 8, "nr_file_pages" },
	{ "only a CPU's high", NODE " pages free 5\n low 2\n high: 3\n" ZONE, 5, "high" },
	{ "repeated", ZONE " low 20\n", 11, "low" },
	{ "cut in a number", NODE " pages free 5", 2, "the line" },
	{ "no number", NODE " low\n 20\n", 2, "low" },
	{ "negative", NODE " low -20\n", 2, "low" },
	{ "with a unit", NODE " low 20 kB\n", 2, "low" },
	{ "carriage return", NODE " low 20\r\n", 2, "low" },
	{ "above 64 bits", NODE " low 18446744073709551617\n", 2, "low" },
	{ "open list", NODE " protection: (0, 1\n", 2, "protection:" },
	{ "empty list", NODE " protection: ()\n", 2, "protection:" },
	{ "sum too large", ZONE NODE " pages free 4398046511104\n low 0\n high 0\n managed 0\n"
	  GUARD, 17, "a sum" },
};

static void test_parser(void)
{
	struct zoneinfo_error error;
	struct zoneinfo sums;

	tap(zoneinfo_parse(ZONE "cpu: 0\n high: 9\n high_min: 9\n nr_shmem_hugepages 9\n", 1,
			   &sums, &error) && sums.reserve == 130 && sums.shmem == 5,
	    "names that begin like a field are passed over");
	tap(zoneinfo_parse(ZONE ZONE, 65536, &sums, &error) && sums.file == 140 << 16 &&
	    sums.unevictable == 6 << 16 && sums.low == 40 << 16 && sums.guarded == 200 << 16,
	    "two nodes add up, in pages of 64 KiB");
	tap(zoneinfo_parse(NODE STATS MARKS " protection: (0, 5000)\n", 1, &sums, &error) &&
	    sums.reserve == 1000 && sums.guarded == 480, "a zone reserves no more than it has");

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		tap(!zoneinfo_parse(malformed[i].text, PAGE, &sums, &error) &&
		    error.line == malformed[i].line && !strcmp(error.field, malformed[i].field),
		    "refused: %s", malformed[i].name);
}

/* A cut between two zones cannot be seen, but it must not change the cache. */
static bool survives_cuts(const char *text, const struct zoneinfo *whole)
{
	for (size_t length = 0; text[length]; length++) {
		char *cut = strndup(text, length);
		struct zoneinfo_error error;
		struct zoneinfo sums;
		bool parsed = zoneinfo_parse(cut, 1, &sums, &error);

		free(cut);
		if (parsed && (text[length - 1] != '\n' || sums.file != whole->file))
			return false;
	}
	return true;
}

/*
 * A model of the machine, in which readers fill the cache until free memory is
 * at the low watermarks, and kswapd takes from it to get back there.
 */
static bool settles(struct zoneinfo zones, int64_t target)
{
	int64_t balloon = 0, low = zones.low + zones.guarded;

	for (int tick = 0; tick < 1000; tick++) {
		int64_t step, cached;

		zones.spare = max64(zones.free - low, 0);
		step = policy_step(&zones, balloon, target);
		balloon += step;
		zones.unevictable += step;
		zones.free -= step;
		if (zones.free < low - MIB || zones.free > zones.reserve + 16 * MIB + target)
			return false;
		cached = min64(zones.free - low, POLICY_WORKING_SET - (zones.file - zones.shmem));
		zones.file += cached;
		zones.free -= cached;
	}
	return policy_cache(&zones, balloon) == target;
}

static void test_kernel(const char *dir, const char *kernel, const struct zoneinfo *pages)
{
	static char text[MIB];
	struct zoneinfo_error error;
	struct zoneinfo sums;
	char name[32];

	snprintf(name, sizeof(name), "zoneinfo-%s", kernel);
	if (!file_read(dir, name, text, sizeof(text)))
		err(EXIT_FAILURE, "%s/%s", dir, name);
	tap(zoneinfo_parse(text, 1, &sums, &error) && !memcmp(&sums, pages, sizeof(sums)),
	    "%s: the sums", kernel);
	tap(survives_cuts(text, pages), "%s: cut at every byte", kernel);
	tap(zoneinfo_parse(text, PAGE, &sums, &error) && settles(sums, policy_target("moderate")) &&
	    settles(sums, policy_target("critical")) && settles(sums, policy_target("reclaim")),
	    "%s: the cache settles at each target", kernel);
}

/* In MiB. The floor is 49 MiB and the ceiling 96 MiB. */
static struct zoneinfo machine(int free, int cache, int balloon)
{
	return (struct zoneinfo){
		.free = free * MIB, .guarded = 10 * MIB, .low = 40 * MIB, .reserve = 80 * MIB,
		.file = (cache + 7 + 2 + 1) * MIB, .shmem = 7 * MIB, .swapcached = 2 * MIB,
		.unevictable = (balloon + 1) * MIB, .spare = max64(free - 50, 0) * MIB,
	};
}

static void test_policy(void)
{
	static const struct {
		const char *name;
		int free, cache, balloon, step;
		bool danger;
	} cases[] = {
		{ "takes what is above the ceiling", 900, 100, 0, 804, false },
		{ "leaves free what the cache lacks", 900, 30, 0, 734, false },
		{ "takes what is above the floor", 60, 200, 500, 11, false },
		{ "takes what is above the target", 60, 103, 500, 3, false },
		{ "rests at the target", 60, 100, 500, 0, false },
		{ "wakes kswapd at the watermarks", 50, 200, 500, 1, false },
		{ "does not rest at the floor", 49, 200, 500, -1, false },
		{ "deflates below the floor", 40, 200, 500, -10, false },
		{ "deflates below the target", 60, 90, 500, -10, false },
		{ "deflates no further than the ceiling", 110, 60, 500, -26, false },
		{ "is safe at half the target", 60, 39, 500, -61, false },
		{ "is in danger below half the target", 60, 38, 500, -62, true },
		{ "deflates no further than empty", 20, 0, 5, -5, true },
	};
	struct zoneinfo zones;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int64_t balloon = cases[i].balloon * MIB;

		zones = machine(cases[i].free, cases[i].cache, cases[i].balloon);
		tap(policy_step(&zones, balloon, 100 * MIB) == cases[i].step * MIB &&
		    policy_in_danger(&zones, balloon, 100 * MIB) == cases[i].danger,
		    "%s", cases[i].name);
	}
	zones = machine(49, 200, 500);
	zones.spare = 6 * MIB;
	tap_equal(policy_step(&zones, 500 * MIB, 100 * MIB), 7 * MIB,
		  "takes one zone's spare pages although another is short");
	zones = machine(60, -5, 0);
	tap_equal(policy_cache(&zones, 0), 0, "the cache is never negative");
	zones = machine(60, 50, 0);
	tap_equal(policy_cache(&zones, 30 * MIB), 51 * MIB, "a lagging counter invents no cache");

	tap(policy_target("moderate") < POLICY_WORKING_SET &&
	    policy_target("moderate") > policy_target("critical") &&
	    policy_target("critical") > policy_target("reclaim") && policy_target("reclaim") > 0,
	    "each severity leaves less of the working set");
	tap_equal(policy_target("mild"), 0, "an unknown severity has no target");

	tap_equal(policy_rescue(900 * MIB, 40 * MIB, 0), 40 * MIB, "rescues by the victim's size");
	tap_equal(policy_rescue(900 * MIB, MIB, 0), 32 * MIB, "rescues a small victim by more");
	tap_equal(policy_rescue(20 * MIB, 500 * MIB, 0), 20 * MIB, "rescues by no more than it has");
	tap_equal(policy_rescue(900 * MIB, 500 * MIB, 1), 32 * MIB, "rescues the expendable least");
	tap_equal(policy_rescue(900 * MIB, 500 * MIB, 0), 128 * MIB, "rescues the ordinary more");
	tap_equal(policy_rescue(900 * MIB, 500 * MIB, -1), 256 * MIB, "rescues the important most");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_USAGE, "name the directory of the fixtures");
	tap_begin();
	test_parser();
	test_policy();
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++)
		test_kernel(argv[1], kernels[i].name, &kernels[i].pages);
	return tap_end();
}
