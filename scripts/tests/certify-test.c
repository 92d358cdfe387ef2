// SPDX-License-Identifier: GPL-2.0
/* Tests of certify.c. Usage: certify-test FIXTURES_DIR */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "certify.h"
#include "file.h"
#include "load.h"
#include "tap.h"

#define HEADING	"    CPU0  CPU2\n"
#define LOC	"LOC:  10  20  Local timer interrupts\n"

static char text[4 * MIB];

static bool parses_as(const char *input, int cpu, uint32_t ticks, uint32_t total)
{
	struct interrupts counts;

	return !certify_parse(input, cpu, &counts) && counts.ticks == ticks &&
	       counts.total == total;
}

/* The sums were added up without this parser. */
static void test_real(const char *dir)
{
	static const struct {
		const char *name;
		int cpu;
		uint32_t ticks, total;
	} cases[] = {
		{ "interrupts-6.12", 0, 557, 2175 },
		{ "interrupts-6.12", 1, 665, 1331 },
		{ "interrupts-7.3", 0, 1437, 2429 },
		{ "interrupts-7.3", 1, 1367, 3213 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!file_read(dir, cases[i].name, text, sizeof(text)))
			err(EXIT_FAILURE, "%s/%s", dir, cases[i].name);
		tap(parses_as(text, cases[i].cpu, cases[i].ticks, cases[i].total),
		    "%s, CPU %d", cases[i].name, cases[i].cpu);
	}
}

/* Each CPU's count is its number, in 400 rows and LOC: 1.4 MB. */
static void test_large(void)
{
	char *end = text;

	for (int cpu = 0; cpu < 316; cpu++)
		end += sprintf(end, " CPU%-7d", cpu);
	for (int row = 0; row <= 400; row++) {
		end += row < 400 ? sprintf(end, "\n%4d:", row) : sprintf(end, "\n LOC:");
		for (int cpu = 0; cpu < 316; cpu++)
			end += sprintf(end, " %10d", cpu);
	}
	sprintf(end, "\n");
	tap(parses_as(text, 315, 315, 401 * 315), "316 CPUs");
}

static void test_parser(void)
{
	static const char *const malformed[][3] = {
		{ "empty", "", "list of CPUs" },
		{ "foreign", "cpu0 1 2 3\n", "list of CPUs" },
		{ "offline", " CPU0 CPU1\n" LOC, "no column" },
		{ "no timer", HEADING " 4: 1 2 ttyS0\n", "no LOC" },
		{ "cut", HEADING "LOC: 10 2", "cut short" },
		{ "no label", HEADING "10 20\n" LOC, "no label" },
		{ "short row", HEADING "NMI: 1\n 4: 1 2\n" LOC, "lacks a count" },
		{ "name for a count", HEADING " 4: 1 4-edge\n" LOC, "lacks a count" },
		{ "negative", HEADING "LOC: 1 -2\n", "lacks a count" },
		{ "above 32 bits", HEADING "LOC: 1 4294967296\n", "lacks a count" },
	};
	struct interrupts counts;

	tap(parses_as(HEADING LOC, 2, 20, 20), "an offline CPU has no column");
	tap(parses_as(HEADING " 9: 1 2 GICv3 27 Level\n" LOC, 2, 20, 22),
	    "a number in a name is not a count");
	tap(parses_as(" CPU0\nLOC: 5\nERR: 7\nMIS: 9\n", 0, 5, 5),
	    "ERR and MIS are not a lone CPU's");
	tap(parses_as(HEADING " 0: 4294967295 0\n" LOC, 0, 10, 9), "the sum wraps like its rows");

	for (size_t i = 0; i < ARRAY_SIZE(malformed); i++)
		tap(strstr(certify_parse(malformed[i][1], 2, &counts) ?: "", malformed[i][2]),
		    "refused: %s", malformed[i][0]);
}

static void test_events(void)
{
	static const struct {
		const char *name, *vendor;
		uint32_t signature, event;
	} cases[] = {
		{ "QEMU's default CPU", "AuthenticAMD", 0x00060fb1, 0 },
		{ "Zen", "AuthenticAMD", 0x00800f12, 0 },
		{ "family 0x17, model 0x2f", "AuthenticAMD", 0x00820ff0, 0 },
		{ "family 0x17, model 0x30", "AuthenticAMD", 0x00830f00, 0x2c },
		{ "Hygon", "HygonGenuine", 0x00900f01, 0 },
		{ "Zen 3", "AuthenticAMD", 0x00a00f11, 0x2c },
		{ "Zen 5", "AuthenticAMD", 0x00b00f21, 0x2c },
		{ "family 0x1b", "AuthenticAMD", 0x00c00f00, 0 },
		{ "Broadwell", "GenuineIntel", 0x000406f1, 0 },
		{ "Skylake", "GenuineIntel", 0x000506e3, 0x1cb },
		{ "Ice Lake", "GenuineIntel", 0x000606a6, 0 },
		{ "Sapphire Rapids", "GenuineIntel", 0x000806f8, 0x1cb },
		{ "Elkhart Lake", "GenuineIntel", 0x00090661, 0x1cb },
		{ "Nova Lake", "GenuineIntel", 0x00300f10, 0x1cb },
		{ "Skylake's model in another family", "GenuineIntel", 0x00050fe3, 0 },
		{ "Skylake's number from another maker", "CentaurHauls", 0x000506e3, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		tap_equal(certify_event(cases[i].vendor, cases[i].signature), cases[i].event,
			  cases[i].name);
}

static void test_verdicts(void)
{
	/* With 300 interrupts and a tenth of the time outside, 160 to 310 will do. */
	static const struct {
		const char *name;
		struct calibration sums;
		const char *verdict;
	} cases[] = {
		{ "at the lower bound", { 160, 200, 300, 900, 1000 }, "accepted" },
		{ "below it", { 159, 200, 300, 900, 1000 }, "fewer" },
		{ "at the upper bound", { 310, 200, 300, 900, 1000 }, "accepted" },
		{ "above it", { 311, 200, 300, 900, 1000 }, "more" },
		{ "a dead counter", { 0, 200, 300, 900, 1000 }, "fewer" },
		{ "just enough ticks", { 190, 190, 190, 1000, 1000 }, "accepted" },
		{ "one too few", { 189, 189, 189, 1000, 1000 }, "tickless" },
		{ "no quiet spin", {}, "busy" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *problem = certify_calibration(&cases[i].sums);

		tap(strstr(problem ?: "accepted", cases[i].verdict), "calibration: %s",
		    cases[i].name);
	}
	tap(certify_trial(&(struct disturbance){}), "a quiet trial is certified");
	tap(!certify_trial(&(struct disturbance){ .switches = 1 }), "a switch disturbs");
	tap(!certify_trial(&(struct disturbance){ .faults = 1 }), "a page fault disturbs");
	tap(!certify_trial(&(struct disturbance){ .interrupts = 1 }), "an interrupt disturbs");
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(EXIT_USAGE, "name the directory of the fixtures");
	tap_begin();
	test_real(argv[1]);
	test_large();
	test_parser();
	test_events();
	test_verdicts();
	return tap_end();
}
