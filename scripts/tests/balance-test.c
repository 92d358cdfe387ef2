// SPDX-License-Identifier: GPL-2.0
/* Tests of the policy of "psiscope balloon": each rule, and seeded runs of a host and a guest. */
#include <stdlib.h>

#include "analysis/balance.h"
#include "tap.h"

#define RUNS	2000
/* A level of 4 GiB may be lowered by 10 MiB at every other step. */
#define STEPS	1000

/* In MiB, for a guest of 4000 whose balloon is full at 3000. Both sides are critical at 100. */
static const struct rule {
	const char *name;
	double bias, balloon, guest, host, next;
} rules[] = {
	{ "equal rooms stay",			0,   500,  900,  900,   500 },
	{ "half the difference goes out",	0,   500,  900,  500,   700 },
	{ "half the difference comes back",	0,   500,  500,  900,   300 },
	{ "the size is never negative",		0,   50,   500,  900,   0 },
	{ "the guest's room may be overdrawn",	0,   500,  120,  0,     530 },
	{ "the host's room may be overdrawn",	0,   500,  0,    120,   470 },
	{ "a guest far under gives nothing",	0,   500,  80,   0,     500 },
	{ "a host far under gives nothing",	0,   500,  0,    80,    500 },
	{ "no bias while it is empty",		400, 0,    900,  500,   200 },
	{ "half the bias at half",		400, 1500, 900,  500,   1600 },
	{ "all the bias when full",		400, 3000, 900,  900,   2800 },
	{ "and no more when larger",		400, 3500, 900,  900,   3300 },
	{ "1% of the less room is too little",	0,   500,  1120, 1100,  500 },
	{ "more than that will do",		0,   500,  1120.125, 1100, 510.0625 },
	{ "under 1 MiB any move will do",	0,   500,  100.5078125, 100.5, 500.00390625 },
};

static s64 mib(double count)
{
	return (s64)(count * MIB);
}

static struct balance usual(void)
{
	return (struct balance){ .ram = mib(4000),
				 .guest_critical = mib(100),
				 .host_critical = mib(100) };
}

static s64 step(struct balance *balance, double balloon, double guest, double host)
{
	return balance_step(balance,
			    &(struct balance_reading){ mib(balloon), mib(guest), mib(host) });
}

static s64 critical_after(double balloon, double first, double second, double third)
{
	struct balance balance = usual();

	step(&balance, balloon, first, 500);
	step(&balance, balloon, second, 500);
	step(&balance, balloon, third, 500);
	return balance.guest_critical / MIB;
}

static void test_rules(void)
{
	struct balance balance;

	for (const struct rule *rule = rules; rule < rules + sizeof(rules) / sizeof(*rules);
	     rule++) {
		balance = usual();
		balance.bias = mib(rule->bias);
		tap(step(&balance, rule->balloon, rule->guest, rule->host) == mib(rule->next), "%s",
		    rule->name);
	}

	tap(critical_after(500, 200, 80, 70) == 80,
	    "two low readings lower the level to the first");
	tap(critical_after(500, 80, 200, 70) == 100, "not if they are apart");
	tap(critical_after(2849, 200, 80, 70) == 80 && critical_after(2850, 200, 80, 70) == 100,
	    "nor from 95%% full");

	balance = usual();
	balance.bias = mib(400);
	step(&balance, 3600, 900, 900);
	tap(step(&balance, 1800, 900, 900) == mib(1700), "fullness is of the largest size seen");
}

static void test_relief(void)
{
	struct balance balance = usual();

	tap(balance_relieve(&balance, mib(40)) == mib(24) && !balance_relieve(&balance, mib(10)),
	    "relief is at least 16 MiB, if there is as much");
	tap(balance_relieve(&balance, mib(1000)) == mib(750), "or else a quarter");
	tap(step(&balance, 750, 900, 0) == mib(750 + 4000.0 / 1024), "which is taken back slowly");
	tap(step(&balance, 750, 500, 900) == mib(550), "though more may be given at once");

	balance = usual();
	step(&balance, 500, 80, 500);
	balance_relieve(&balance, mib(500));
	step(&balance, 375, 70, 500);
	tap(balance.guest_critical == mib(100), "a guest that stalls is not content");
}

static s64 upto(s64 most)
{
	return (s64)(drand48() * (double)most) / 4096 * 4096;
}

/* Whether a side that had @before may be left with @after. */
static bool may_have(s64 before, s64 after, s64 critical)
{
	return after >= 0 && (after >= before || after >= critical - 10 * MIB);
}

/* Memory that leaves one side is the other's. Returns what went wrong, or NULL. */
static const char *run_until_still(struct balance *balance, struct balance_reading *now, int *moves)
{
	s64 last = 0;

	for (int i = 0; i < STEPS; i++) {
		s64 critical = balance->guest_critical;
		s64 move = balance_step(balance, now) - now->balloon;

		if (now->balloon + move < 0)
			return "the size is negative";
		if (!may_have(now->guest, now->guest - move, balance->guest_critical) ||
		    !may_have(now->host, now->host + move, balance->host_critical))
			return "a side is taken too far";
		/* The bias makes it overshoot a little. A lower level is a new question. */
		last = critical == balance->guest_critical ? last : 0;
		if ((double)move * (double)last < 0 && llabs(move) > llabs(last) / 10)
			return "it oscillates";
		if (move && i == STEPS - 1)
			return "it does not settle";
		*now = (struct balance_reading){ now->balloon + move, now->guest - move,
						 now->host + move };
		*moves += !!move;
		last = move ?: last;
	}
	return NULL;
}

static void test_runs(void)
{
	const char *wrong = NULL;
	int moves = 0, seed;

	for (seed = 0; !wrong && seed < RUNS; seed++) {
		struct balance_reading now = {};
		struct balance balance;
		s64 ram;

		srand48(seed);
		ram = 256 * MIB + upto(16384 * MIB);
		balance = (struct balance){
			.ram = ram,
			.guest_critical = upto(ram / 4),
			.host_critical = 10 * MIB + upto(ram / 4),
			.bias = upto(ram / 8),
		};
		/* Each side's own use changes, now and then. */
		for (int change = 0; !wrong && change < 5; change++) {
			now.guest = upto(ram - now.balloon);
			now.host = upto(ram);
			wrong = run_until_still(&balance, &now, &moves);
		}
	}
	if (wrong)
		tap_note("seed %d: %s", seed - 1, wrong);
	tap(!wrong && moves > RUNS, "%d seeded runs settle, within bounds", RUNS);
}

int main(void)
{
	tap_begin();
	test_rules();
	test_relief();
	test_runs();
	return tap_end();
}
