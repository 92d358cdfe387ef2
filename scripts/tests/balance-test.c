// SPDX-License-Identifier: GPL-2.0
/* Tests of the policy of "psiscope balloon": each rule, and runs against a simulated guest. */
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/balance.h"
#include "tap.h"

#define RUNS	2000
/* A level of 4 GiB may be lowered by 5 MiB at every other step. */
#define STEPS	2000
/* As in the command: five samples in a second, and one report and one step. */
#define TICKS	5
#define TICK_NS	200000000ULL
#define DAY	86400

/* In MiB, for a guest of 4000 whose balloon is full at 3000. Both sides are critical at 100. */
static const struct rule {
	const char *name;
	double bias, balloon, guest, host, next;
} rules[] = {
	{ "equal rooms stay",			0,   500,  900,  900,   500 },
	{ "half the difference goes out",	0,   500,  900,  500,   700 },
	{ "half the difference comes back",	0,   500,  500,  900,   300 },
	{ "the size is never negative",		0,   50,   500,  900,   0 },
	{ "the guest gives half of its room",	0,   500,  120,  0,     510 },
	{ "and nothing of the last 4 MiB",	0,   500,  103,  0,     500 },
	{ "the host's room may be overdrawn",	400, 3000, 100,  120,   2970 },
	{ "a host far under gives nothing",	400, 3000, 100,  80,    3000 },
	{ "but what the guest lacks",		0,   500,  30,   0,     430 },
	{ "no bias while it is empty",		400, 0,    900,  500,   200 },
	{ "half the bias at half",		400, 1500, 900,  500,   1600 },
	{ "all the bias when full",		400, 3000, 900,  900,   2800 },
	{ "and no more when larger",		400, 3500, 900,  900,   3300 },
	{ "1% of the less room is too little",	0,   500,  1120, 1100,  500 },
	{ "more than that will do",		0,   500,  1120.125, 1100, 510.0625 },
	{ "under 1 MiB any move will do",	0,   500,  100.5, 100.5078125, 499.99609375 },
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
	const struct balance_reading reading = {
		.balloon = mib(balloon),
		.guest = mib(guest),
		.host = mib(host),
	};

	return balance_step(balance, &reading);
}

/* From 500 MiB, which is an eighth of the guest. A sixteenth is 250. */
static s64 critical_after(bool given, double balloon, double first, double second, double third)
{
	struct balance balance = usual();

	balance.guest_critical = mib(500);
	balance.guest_critical_given = given;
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

	balance = usual();
	balance.bias = mib(400);
	step(&balance, 3600, 900, 900);
	tap(step(&balance, 1800, 900, 900) == mib(1700), "fullness is of the largest size seen");
}

static void test_levels(void)
{
	tap(balance_default_critical(mib(4096)) == mib(512) &&
	    balance_default_critical(mib(256)) == mib(64) &&
	    balance_default_critical(mib(96)) == mib(48),
	    "the level is an eighth, but at least 64 MiB or half");
	tap(critical_after(false, 500, 600, 480, 470) == 480,
	    "two low readings lower the level to the first");
	tap(critical_after(false, 500, 480, 600, 470) == 500, "not if they are apart");
	tap(critical_after(false, 2849, 600, 480, 470) == 480 &&
	    critical_after(false, 2850, 600, 480, 470) == 500, "nor from 95%% full");
	tap(critical_after(false, 500, 30, 20, 10) == 250, "nor under the floor");
	tap(critical_after(true, 500, 490, 480, 470) == 500, "nor if the user gave it");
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
	balance.guest_critical = mib(500);
	step(&balance, 500, 480, 500);
	balance_relieve(&balance, mib(500));
	step(&balance, 375, 470, 500);
	tap(balance.guest_critical == mib(500), "a guest that stalls is not content");
}

/**
 * struct guest - a simulated one, whose host has nothing available and never will
 * @policy: what sizes its balloon
 * @sample: what QEMU would say of it
 * @used: the memory that it cannot free
 * @pinned: the part of that which it reports as available all the same
 * @growth: what is added to @used in each tick
 * @speed: how far its balloon moves in a tick
 * @silent: whether it has stopped reporting
 * @frozen: whether its reports repeat the old figures
 * @stalls: whether its pressure is over the bound
 * @ticks: its age
 * @least_left: the least memory that it has had left. Under 0, it is dead.
 * @decision: the latest
 */
struct guest {
	struct balance policy;
	struct balance_sample sample;
	s64 used;
	s64 pinned;
	s64 growth;
	s64 speed;
	bool silent;
	bool frozen;
	bool stalls;
	u64 ticks;
	s64 least_left;
	enum balance_decision decision;
};

/* With the default options. Its balloon could take all of its memory in a second. */
static struct guest new_guest(double ram, double used)
{
	return (struct guest){
		.policy = {
			.ram = mib(ram),
			.guest_critical = balance_default_critical(mib(ram)),
			.host_critical = mib(ram),
			.bias = mib(ram / 32),
		},
		.used = mib(used),
		.speed = mib(ram / TICKS),
		.least_left = mib(ram),
	};
}

static s64 left(const struct guest *guest)
{
	return guest->policy.ram - guest->used - guest->sample.balloon;
}

static void tick(struct guest *guest)
{
	struct balance_sample *sample = &guest->sample;
	s64 way = sample->target - sample->balloon;
	u64 phase = guest->ticks++ % TICKS;

	sample->now += TICK_NS;
	sample->balloon += MIN(MAX(way, -guest->speed), guest->speed);
	guest->used += guest->growth;
	guest->least_left = MIN(guest->least_left, left(guest));
	if (phase == 0 && !guest->silent) {
		sample->report_id++;
		if (!guest->frozen) {
			sample->free_or_cached = MAX(left(guest), 0);
			sample->available = sample->free_or_cached + guest->pinned;
		}
	}

	balance_observe(&guest->policy, sample);
	/* The worst time for a step is when the report is at its oldest. */
	if (phase == TICKS - 1 || balance_urgent(&guest->policy))
		guest->decision = balance_decide(&guest->policy, 0, guest->stalls, &sample->target);
}

static void live(struct guest *guest, int seconds)
{
	for (int i = 0; i < seconds * TICKS; i++)
		tick(guest);
}

/* The guest has never had less than @floor MiB, and the host has all but 4 MiB of the rest. */
static bool rests_at(const struct guest *guest, double floor)
{
	return guest->least_left >= mib(floor) && left(guest) < mib(floor + 4) &&
	       guest->decision == BALANCE_HOLD;
}

static void test_short_host(void)
{
	static const struct {
		double ram, used, floor;
	} sizes[] = {
		{ 128, 50, 64 },
		{ 512, 300, 64 },
		{ 4096, 1000, 256 },
		{ 1048576, 400000, 65536 },
	};
	struct guest guest;

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		guest = new_guest(sizes[i].ram, sizes[i].used);
		live(&guest, DAY);
		tap(rests_at(&guest, sizes[i].floor), "after a day, a guest of %.0f MiB keeps %.0f",
		    sizes[i].ram, sizes[i].floor);
	}

	guest = new_guest(128, 100);
	live(&guest, 100);
	tap(guest.least_left == mib(28), "a guest that is short itself gives nothing");

	guest = new_guest(512, 100);
	guest.speed = mib(1);
	live(&guest, 1000);
	tap(rests_at(&guest, 64), "a slow balloon ends in the same place");

	guest = new_guest(512, 300);
	guest.pinned = mib(100);
	live(&guest, 1000);
	tap(rests_at(&guest, 64), "slab that is only called available is not taken");

	guest = new_guest(4096, 1000);
	guest.policy.guest_critical = mib(700);
	guest.policy.guest_critical_given = true;
	live(&guest, DAY);
	tap(rests_at(&guest, 700) && guest.policy.guest_critical == mib(700),
	    "a level that was given is kept in full");

	guest = new_guest(512, 100);
	guest.policy.guest_critical = 0;
	guest.policy.guest_critical_given = true;
	live(&guest, 1000);
	tap(rests_at(&guest, 16), "a level of 0 still leaves 16 MiB");
}

static void test_growth(void)
{
	struct guest guest;
	bool lives = true;

	/* 50 MiB a second, from each tick of the first minute, until 32 MiB of 2048 are left. */
	for (int start = 0; start < 60 * TICKS; start++) {
		guest = new_guest(2048, 216);
		while (guest.ticks < (u64)start)
			tick(&guest);
		guest.growth = mib(10);
		live(&guest, 36);
		lives &= guest.least_left >= mib(32) && guest.sample.balloon == 0;
	}
	tap(lives, "a guest that grows gets all of its memory back in time");

	guest = new_guest(1024, 100);
	live(&guest, 1000);
	guest.used += mib(50);
	live(&guest, 3);
	guest.used += mib(100);
	live(&guest, 3);
	tap(guest.least_left >= mib(14), "one that has grown has room to grow by more");
	guest.least_left = left(&guest);
	live(&guest, 1000);
	tap(rests_at(&guest, 64), "which the host gets when it grows no more");

	/* The first step asks for (924 - 118) / 2 = 403 MiB, which takes 80 s. */
	guest = new_guest(1024, 100);
	guest.speed = mib(1);
	live(&guest, 2);
	guest.used += mib(700);
	live(&guest, 1000);
	tap(guest.least_left >= mib(64), "an inflation that it can no longer bear is called off");
}

static void test_bad_reports(void)
{
	struct guest guest = new_guest(512, 112);

	/* The first step takes (400 - 64) / 2 = 168 MiB. */
	live(&guest, 1);
	guest.frozen = true;
	live(&guest, 1000);
	tap(guest.least_left == mib(232), "a figure that is repeated is used only once");

	guest = new_guest(512, 96);
	guest.sample.balloon = mib(16);
	guest.sample.target = mib(16);
	live(&guest, 1);
	guest.silent = true;
	live(&guest, 4);
	tap(guest.sample.target == mib(184) && guest.decision == BALANCE_WAIT,
	    "without a new report, it waits");
	live(&guest, 1);
	tap(guest.sample.target == mib(138) && guest.decision == BALANCE_RELIEVE,
	    "and relieves after 5 s");
	live(&guest, 20);
	tap(guest.sample.target == mib(16), "as far as the balloon's first size");

	guest = new_guest(512, 112);
	live(&guest, 1);
	guest.frozen = true;
	guest.sample.available = -1;
	live(&guest, 4);
	tap(guest.sample.target == mib(168) && guest.decision == BALANCE_WAIT,
	    "a report without available memory is no report");
}

static void test_decisions(void)
{
	struct guest guest = new_guest(512, 112);

	live(&guest, 1);
	guest.stalls = true;
	guest.silent = true;
	live(&guest, 1);
	tap(guest.sample.target == mib(126) && guest.decision == BALANCE_RELIEVE,
	    "relief needs no report");
	guest.stalls = false;
	guest.silent = false;
	guest.speed = 0;
	live(&guest, 3);
	tap(guest.sample.target == mib(126), "and stands though the balloon is late to move");
}

/* A guest of 512 MiB, whose first report has come. Returns the size that is decided on. */
static s64 first_decision(double balloon, double available, s64 host, bool stalls)
{
	struct balance policy = new_guest(512, 0).policy;
	const struct balance_sample sample = {
		.balloon = mib(balloon),
		.target = mib(balloon),
		.available = mib(available),
		.free_or_cached = -1,
	};
	s64 size;

	balance_observe(&policy, &sample);
	balance_decide(&policy, host, stalls, &size);
	return size;
}

static void test_first_decisions(void)
{
	tap(first_decision(100, 300, 0, false) == mib(218) &&
	    first_decision(100, 300, -1, false) == mib(100), "nothing is taken for an unknown host");
	tap(first_decision(100, 4, -1, false) == mib(40), "but the guest's need is met");
	tap(first_decision(100, 4, 0, true) == mib(40), "in full, if a relief would be less");
	tap(first_decision(0, 9000, 0, false) == mib(224), "a guest has no more than its memory");
}

static void test_moving_balloon(void)
{
	struct balance policy = new_guest(512, 0).policy;
	struct balance_sample sample = { .available = mib(400), .free_or_cached = -1 };

	balance_observe(&policy, &sample);
	/* This report may be from before the balloon grew, which leaves 400 - 64 MiB for it. */
	sample.report_id++;
	sample.balloon = mib(100);
	sample.target = mib(337);
	balance_observe(&policy, &sample);
	tap(balance_urgent(&policy), "a report from during a move is taken at its worst");
}

static void test_final_size(void)
{
	struct guest guest = new_guest(512, 100);

	guest.sample.balloon = mib(300);
	guest.sample.target = mib(300);
	live(&guest, 100);
	tap(guest.sample.balloon > mib(300) && balance_final_size(&guest.policy) == mib(300),
	    "the balloon is put back to its first size");

	guest.growth = mib(2);
	live(&guest, 20);
	guest.growth = 0;
	guest.stalls = true;
	live(&guest, 1000);
	tap(guest.sample.balloon == 0 && balance_final_size(&guest.policy) == mib(148),
	    "or to 148 MiB, if the guest now uses 300 of 512");

	guest.silent = true;
	live(&guest, 10);
	tap(balance_final_size(&guest.policy) == 0, "and is not inflated for a silent guest");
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
		if (!may_have(now->guest, now->guest - move, balance->guest_critical))
			return "the guest is taken too far";
		if (now->guest - move >= MAX(balance->guest_critical, 16 * MIB) + 4096 &&
		    !may_have(now->host, now->host + move, balance->host_critical))
			return "the host is taken too far, and not for the guest's need";
		/* The bias makes it overshoot a little. A lower level is a new question. */
		last = critical == balance->guest_critical ? last : 0;
		if ((double)move * (double)last < 0 && llabs(move) > llabs(last) / 10)
			return "it oscillates";
		if (move && i == STEPS - 1)
			return "it does not settle";
		now->balloon += move;
		now->guest -= move;
		now->host = MAX(now->host + move, 0);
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
	test_levels();
	test_relief();
	test_short_host();
	test_growth();
	test_bad_reports();
	test_decisions();
	test_first_decisions();
	test_moving_balloon();
	test_final_size();
	test_runs();
	return tap_end();
}
