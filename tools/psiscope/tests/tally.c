// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: psiscope-tally bpf | module | both | ledgers
 *
 * For the tests in guests. Account stalls, print "ready", and at SIGTERM print all that the
 * command's collector would have got, with nothing left out for being small. With "ledgers",
 * read nothing until then, and print the BPF programs' accounts as the module's "stalls" would.
 */
#include <bpf/bpf.h>
#include <signal.h>

#include "collect/accountant.h"
#include "collect/bpf_load.h"
#include "core/names.h"
#include "util/util.h"

#define READ_EVERY_NS	(200 * NSEC_PER_MSEC)

struct sum {
	struct accountant *accountant;
	struct stalls stalls;
	struct process_traffics traffics;
	struct lost_stalls lost;
};

static sigset_t ending;

static void must(bool succeeded)
{
	if (succeeded)
		return;
	notice("%s", failure());
	exit(STATUS_TROUBLE);
}

static void read_more(struct sum *sum)
{
	struct accountant *accountant = sum->accountant;
	struct stalls gained = {};
	struct lost_stalls lost;
	size_t next = 0;

	must(!accountant_read(accountant, &gained, &lost));
	must(!accountant->take_traffic || !accountant->take_traffic(accountant, &sum->traffics));
	for_each_of(line, gained.lines, gained.nr)
		stalls_add(&sum->stalls, line, &next);
	sum->lost.no_room += lost.no_room;
	sum->lost.other += lost.other;
	free(gained.lines);
}

static void print_who(const char *key, const struct sum *sum, const struct psiscope_who *who)
{
	printf("%s via=%s tid=%u cgroup=%llu comm=%s", key, stalls_via_names[sum->accountant->via],
	       who->tid, who->cgroup, who->comm);
}

static void print_sum(const struct sum *sum)
{
	for_each_of(line, sum->stalls.lines, sum->stalls.nr) {
		if (line->behind) {
			print_who("behind", sum, &line->who);
			printf(" holder=%u holder_cgroup=%llu holder_comm=%s", line->holder.tid,
			       line->holder.cgroup, line->holder.comm);
		} else {
			print_who("stall", sum, &line->who);
			printf(" state=%s site=%s", psiscope_wait_names[line->wait], line->site);
		}
		printf(" ns=%llu\n", line->ns);
	}
	for_each_of(process, sum->traffics.list, sum->traffics.nr) {
		const struct traffic *t = &process->traffic;

		print_who("traffic", sum, &process->who);
		printf(" disk=%s rbytes=%llu wbytes=%llu rios=%llu wios=%llu held=%llu\n",
		       t->number, t->done[READ_BYTES], t->done[WRITE_BYTES], t->done[READS],
		       t->done[WRITES], t->held[0] + t->held[1]);
	}
	printf("lost via=%s no_room=%llu other=%llu\n", stalls_via_names[sum->accountant->via],
	       sum->lost.no_room, sum->lost.other);
}

static void tally(bool by_bpf, bool by_module)
{
	const struct timespec interval = { .tv_nsec = READ_EVERY_NS };
	struct sum sums[2] = {};
	size_t nr = 0;
	bool goes_on;

	if (by_bpf)
		must((sums[nr++].accountant = bpf_accountant_open()));
	if (by_module)
		must((sums[nr++].accountant = module_accountant_open()));
	for_each_of(sum, sums, nr) {
		read_more(sum);
		*sum = (struct sum){ .accountant = sum->accountant };
	}
	puts("ready");
	fflush(stdout);
	do {
		goes_on = sigtimedwait(&ending, NULL, &interval) < 0;
		for_each_of(sum, sums, nr)
			read_more(sum);
	} while (goes_on);
	for_each_of(sum, sums, nr) {
		print_sum(sum);
		accountant_close(sum->accountant);
	}
}

static void print_ledgers(void)
{
	static char data[PSISCOPE_LEDGER_LINES * PSISCOPE_LINE_MAX];
	struct stall_account account;
	struct hooks hooks = {};
	int accounts;

	must(!hooks_start(&hooks));
	accounts = bpf_map__fd(hooks.programs->maps.accounts);
	puts("ready");
	fflush(stdout);
	sigwaitinfo(&ending, NULL);
	keeper_end(&hooks.keeper);
	for (u32 i = 0; !bpf_map_lookup_elem(accounts, &i, &account); i++) {
		struct psiscope_text text = { data, sizeof(data), 0 };

		for_each_of(tally, account.ledger.sites, PSISCOPE_LEDGER_SITES)
			tally->site = functions_caller(&hooks.functions, (u64)tally->site);
		psiscope_format_ledger(&text, &account.ledger);
		fwrite(data, 1, text.len, stdout);
	}
}

int main(int argc, char **argv)
{
	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	if (argc != 2)
		return STATUS_TROUBLE;
	if (!strcmp(argv[1], "ledgers"))
		print_ledgers();
	else
		tally(strcmp(argv[1], "module"), strcmp(argv[1], "bpf"));
	return 0;
}
