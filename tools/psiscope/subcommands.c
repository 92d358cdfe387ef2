// SPDX-License-Identifier: GPL-2.0
#include "subcommands.h"

#define HELP_COLUMN	29

const struct flag flags[] = {
	{ 'c', "cgroup", "NAME", "an id, a path or its last parts, a unit, a container" },
	{ 'P', "pid", "N", "the cgroup of that process" },
	{ 'A', "all", "", "every cgroup, or the chosen one and those below it" },
	{ 'f', "from", "FILE", "a recording, snapshot, guest's RAM or dump, or -" },
	{ 'S', "source", "NAME", "module, kcore or files, not the best there is" },
	{ 'T', "stalls", "NAME", "who accounts stalls to tasks: module, bpf or none" },
	{ 'v', "vmlinux", "FILE", "BTF and symbols, for an image that lacks them" },
	{ 'a', "at", "SECONDS", "this far into a recording, not its end" },
	{ 'b', "since", "TIME", "from 03:12, '1 hour ago', +1h in, -10m of the end" },
	{ 'u', "until", "TIME", "up to such a time in a recording" },
	{ 'd', "duration", "SECONDS", "for this long" },
	{ 'r', "rate", "N", "samples a second, at most 1000" },
	{ 'o', "output", "FILE", "where to write; - is standard output" },
	{ 'F', "force", "", "replace that file if it exists" },
	{ 'z', "max-size", "SIZE", "keep the newest of all cgroups within 500M, say" },
	{ 'K', "shrink", "", "drop the oldest part of a file that is above that" },
	{ 'M', "metrics", "FILE", "keep the causes there, for node_exporter" },
	{ 'L', "threshold", "TIME", "leave out what lost less time than 100ms, say" },
	{ 'm', "max", "STATE=LIMIT", "a budget, such as memory=5% or io_full=200ms" },
	{ 'I', "isolate", "", "run the command in a cgroup of its own" },
	{ 't', "try", "TRIGGER", "when 'mem_some 150ms 2s', say, would have fired" },
	{ 's', "state", "STATE", "the state to map by CPU, or to list" },
	{ 'e', "verbose", "", "all of the evidence, and the arithmetic" },
	{ 'q', "qmp", "SOCKET", "the QMP socket of the guest's QEMU" },
	{ 'G', "guest-critical", "SIZE", "the available memory that the guest needs" },
	{ 'H', "host-critical", "SIZE", "and that the host needs" },
	{ 'i', "bias", "SIZE", "the guest's extra room when the balloon is full" },
	{ 'C', "host-cgroup", "DIR", "take the host's memory from this cgroup's limit" },
	{ 'n', "dry-run", "", "report each decision, and carry out none" },
	{ 'j', "json", "", "print JSON" },
	{ 'R', "raw", "", "print the snapshot's text, which --from reads back" },
	{ 'p', "prometheus", "", "print metrics for a textfile collector" },
	{ 'k', "ktap", "", "print KTAP" },
	{ 'h', "help", "", "this text" },
	{ 'V', "version", "", "the version" },
	{ 'B', "features", "", "what this build has, and what it lacks" },
	{}
};

/* The help of a flag, where one subcommand takes less than the line in flags[] offers. */
static const struct narrower {
	const char *subcommand;
	char letter;
	const char *help;
} narrower[] = {
	{ "balloon", 'm', "a share of memory stall: mem_some=5% or mem_full=1%" },
	{ "balloon", 'f', "the file that holds the running guest's RAM" },
	{ "explain", 'o', "also save what was seen, as a recording" },
	{ "plot", 's', "the state to map by CPU" },
	{ "timeline", 'f', "a recording or -, and not that of the unit" },
	{ "timeline", 'e', "every entry, with its evidence and its advice" },
	{ "episodes", 'f', "a recording or -, and not that of the unit" },
	{ "episodes", 's', "only those of cpu, memory or io" },
};

const struct subcommand subcommands[] = {
	{
		"show", show_main, "cPAfSvajpR", LIVE_VIAS, NULL,
		"one snapshot, raw beside decoded",
		"Print a group's totals and averages, and every CPU's counters.",
		"  psiscope show --cgroup nginx\n"
		"  psiscope show --all --prometheus\n",
	}, {
		"top", top_main, "cPfSTvbur", LIVE_VIAS, NULL,
		"a live heat map, the worst cgroups and tasks, and why they stall",
		"Show the pressure as it changes, or play a recording. Keys: t tasks,\n"
		"s sort, / filter, up and down select, Enter go into a cgroup, Backspace\n"
		"leave it, z zoom, space pause, q quit.",
		"  psiscope top\n"
		"  psiscope top --from night.psi --since 03:12\n",
	}, {
		"explain", explain_main, "cPfSTvabudeoFj", LIVE_VIAS, NULL,
		"who stalls, and because of what",
		"Watch for a second or two, then say who lost how much time, to which limit\n"
		"or behind which task, and what to change. Of a recording it takes the last\n"
		"two seconds, unless other times are given.",
		"  psiscope explain --pid 4711 --duration 10\n"
		"  psiscope explain --from night.psi --since 03:12 --until 03:13\n",
	}, {
		"check", check_main, "cPAfSTvbudmIjk-", BIT(VIA_MODULE),
		"Without the module, root can run most checks with --source kcore",
		"whether the accounting is right, and stalls within budgets",
		"Audit the kernel's accounting, once or for as long as a command runs, and\n"
		"hold the stall time in that run to any budgets. The exit status is 1 if\n"
		"there is an error. Budgets need no module.",
		"  psiscope check --ktap -- make -j8\n"
		"  psiscope check --isolate --max mem_some=5% --max io_full=200ms -- make\n",
	}, {
		"record", record_main, "cPAfSTvdroFzKM-", RAW_VIAS,
		"Anyone can record totals and averages with --source files",
		"one group's snapshots, or every cgroup, to a file",
		"Record one group's CPUs ten times a second. With --all, record every cgroup\n"
		"once a second, with the time of day and the evidence for its stalls. With\n"
		"--max-size too, that can run for ever, and continues an existing file.",
		"  psiscope record --rate 100 -o build.psi -- make -j8\n"
		"  psiscope record --all --max-size 500M -o night.psi\n",
	}, {
		"plot", plot_main, "cPfSvbudroFsL", RAW_VIAS,
		"Anyone can plot totals and averages with --source files",
		"a recording as SVG",
		"Draw a recording, or 10 seconds of the running kernel. A recording of all\n"
		"cgroups gets a lane for each of the worst, with its causes and events.",
		"  psiscope plot --from night.psi --since 03:00 --until 04:00 -o night.svg\n",
	}, {
		"timeline", timeline_main, "cfbudLej", 0, NULL,
		"what happened in a recording, in order of time",
		"Tell each incident with its victim, its culprit and its advice, and the OOM\n"
		"kills, restarts and changes of limits between them. Without --from, it reads\n"
		"what the unit psiscope-record has recorded.",
		"  psiscope timeline --since 'yesterday 22:00'\n"
		"  psiscope timeline --from night.psi --cgroup nginx --threshold 100ms\n",
	}, {
		"episodes", episodes_main, "cfbudLsj", 0, NULL,
		"each stretch of pressure in a recording, worst first",
		"List when a cgroup's cpu_some, mem_some or io_some was at 1% or more, for\n"
		"how long, the time that it lost, and why. Without --from, it reads what the\n"
		"unit psiscope-record has recorded.",
		"  psiscope episodes --from night.psi --state memory --threshold 1s\n",
	}, {
		"triggers", triggers_main, "cPfSvbudtj", RAW_VIAS, NULL,
		"who has armed a trigger, and how often it fires",
		"Watch the kernel's triggers for a few windows, and list each with its owners,\n"
		"how near it is to firing, and how often it fired. --try takes a state, a\n"
		"threshold, a window and perhaps 'unprivileged', and needs a recording.",
		"  psiscope triggers\n"
		"  psiscope triggers --try 'mem_some 150ms 2s' --from night.psi\n",
	}, {
		"balloon", balloon_main, "fvdrmqGHiCnj", 0,
		"balloon reads a guest's RAM, which --from names",
		"balance a guest's memory with its host's, and show the cost",
		"Move memory through a QEMU guest's balloon so that both sides keep the same\n"
		"room above their critical levels, and print the guest's pressure at each\n"
		"step. Memory goes back when the guest runs short, and while its pressure is\n"
		"over --max, which is mem_some=10% by default.",
		"  psiscope balloon --qmp vm.qmp --from /dev/shm/vm.ram --max mem_some=5%\n",
	},
	{}
};

static void print_flags(FILE *out, const struct subcommand *sub)
{
	for (const struct flag *flag = flags; flag->name; flag++) {
		const char *help = flag->help;
		int width;

		if (sub && !strchr(sub->takes, flag->letter) && flag->letter != 'h')
			continue;
		for_each_of(entry, narrower, ARRAY_SIZE(narrower)) {
			if (sub && entry->letter == flag->letter &&
			    !strcmp(entry->subcommand, sub->name))
				help = entry->help;
		}
		if (strchr(SHORT_FLAGS, flag->letter))
			width = fprintf(out, "  -%c, ", flag->letter);
		else
			width = fprintf(out, "      ");
		width += fprintf(out, "--%s %s", flag->name, flag->value);
		fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", help);
	}
}

void print_help(FILE *out, const struct subcommand *sub)
{
	const char *command = " [-- COMMAND [ARG]...]";

	if (sub) {
		if (!strchr(sub->takes, '-'))
			command = "";
		fprintf(out, "Usage: psiscope %s [OPTION]...%s\n%s\n\n", sub->name, command,
			sub->about);
		print_flags(out, sub);
		fprintf(out, "\nFor example:\n%s", sub->examples);
		return;
	}

	fprintf(out, "Usage: psiscope SUBCOMMAND [OPTION]...%s\n", command);
	fputs("Show why Linux's pressure stall information says what it says.\n\n", out);
	for (sub = subcommands; sub->name; sub++)
		fprintf(out, "  %-9s %s\n", sub->name, sub->summary);
	fputs("\nEach takes some of these; 'psiscope SUBCOMMAND --help' says which.\n", out);
	print_flags(out, NULL);
	fputs("\nExit status: 0 fine, 1 check found an error, 2 could not do the job.\n", out);
}
