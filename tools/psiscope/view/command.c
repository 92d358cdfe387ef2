// SPDX-License-Identifier: GPL-2.0
/* The changes of some advice, as one line for sh. */
#include "words.h"

#define PLAIN	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"
#define MIB	(1 << 20)

/* Each setting's file or sysctl, the key of its value there, and systemd's property for it. */
static const struct spelling {
	const char *file;
	const char *key;
	const char *property;
} spellings[NR_KNOBS] = {
	[KNOB_CONTROLLER]		= { "cgroup.subtree_control", NULL, NULL },
	[KNOB_CPU_MAX]			= { "cpu.max", NULL, "CPUQuota" },
	[KNOB_CPU_WEIGHT]		= { "cpu.weight", NULL, "CPUWeight" },
	[KNOB_CPUS]			= { "cpuset.cpus", NULL, "AllowedCPUs" },
	[KNOB_MEMORY_HIGH]		= { "memory.high", NULL, "MemoryHigh" },
	[KNOB_MEMORY_MAX]		= { "memory.max", NULL, "MemoryMax" },
	[KNOB_MEMORY_LOW]		= { "memory.low", NULL, "MemoryLow" },
	[KNOB_MEMORY_MIN]		= { "memory.min", NULL, "MemoryMin" },
	[KNOB_SWAP_HIGH]		= { "memory.swap.high", NULL, NULL },
	[KNOB_IO_MAX + READ_BYTES]	= { "io.max", "rbps", "IOReadBandwidthMax" },
	[KNOB_IO_MAX + WRITE_BYTES]	= { "io.max", "wbps", "IOWriteBandwidthMax" },
	[KNOB_IO_MAX + READS]		= { "io.max", "riops", "IOReadIOPSMax" },
	[KNOB_IO_MAX + WRITES]		= { "io.max", "wiops", "IOWriteIOPSMax" },
	[KNOB_IO_WEIGHT]		= { "io.weight", NULL, "IOWeight" },
	[KNOB_IO_LATENCY]		= { "io.latency", "target", "IODeviceLatencyTargetSec" },
	[KNOB_IO_COST]			= { "io.cost.qos", "enable", NULL },
	[KNOB_IO_ACCOUNTING]		= { NULL, NULL, "IOAccounting" },
	[KNOB_PIDS_MAX]			= { "pids.max", NULL, "TasksMax" },
	[KNOB_DIRTY_RATIO]		= { "vm.dirty_ratio", NULL, NULL },
	[KNOB_RT_RUNTIME]		= { "kernel.sched_rt_runtime_us", NULL, NULL },
};

static bool survives_escape(const char *word)
{
	struct string escaped;
	bool same;

	string_open(&escaped);
	escape(escaped.file, word, ESCAPE_TERMINAL);
	same = !strcmp(string_close(&escaped), word);
	free(escaped.text);
	return same;
}

/*
 * Every output escapes what a terminal would obey, and a backslash before three digits. So such
 * bytes are left to printf, with quotes between its backslash and the digits.
 */
static void quote(FILE *out, const char *word)
{
	bool as_it_is = survives_escape(word);

	if (*word && !word[strspn(word, PLAIN)]) {
		fputs(word, out);
		return;
	}
	fputc('\'', out);
	for (const unsigned char *c = (const void *)word; *c; c++) {
		if (*c == '\'')
			fputs("'\\''", out);
		else if (as_it_is || (*c >= ' ' && *c <= '~' && *c != '\\'))
			fputc(*c, out);
		else
			fprintf(out, "'\"$(printf '\\''%03o')\"'", *c);
	}
	fputc('\'', out);
}

static void put_quoted(FILE *out, struct string *word)
{
	quote(out, string_close(word));
	free(word->text);
}

static void put_number(FILE *out, const struct change *change)
{
	if (change->knob >= KNOB_MEMORY_HIGH && change->knob <= KNOB_SWAP_HIGH &&
	    change->value % MIB == 0)
		fprintf(out, "%lluM", change->value / MIB);
	else
		fprintf(out, "%llu", change->value);
}

static void put_write(FILE *out, const struct change *change)
{
	const struct spelling *spelling = &spellings[change->knob];
	struct string word;

	string_open(&word);
	if (change->knob == KNOB_CONTROLLER)
		fputc('+', word.file);
	fputs(text_or(change->text, ""), word.file);
	if (spelling->key)
		fprintf(word.file, " %s=", spelling->key);
	if (spelling->key || !change->text)
		put_number(word.file, change);
	if (change->knob == KNOB_CPU_MAX)
		fprintf(word.file, " %llu", change->period);
	fputs("echo ", out);
	put_quoted(out, &word);

	string_open(&word);
	fprintf(word.file, "%s/%s", change->target, spelling->file);
	fputs(" >", out);
	put_quoted(out, &word);
}

static void put_property(FILE *out, const struct change *change)
{
	const struct spelling *spelling = &spellings[change->knob];
	struct string word;

	string_open(&word);
	fprintf(word.file, "%s=", spelling->property);
	/* The kernel has a "!" for each "/" in the name of a disk. */
	if (spelling->key && change->disk && *change->disk && !strchr(change->disk, '!'))
		fprintf(word.file, "/dev/%s ", change->disk);
	else if (spelling->key)
		fprintf(word.file, "/dev/block/%s ", change->text);

	if (change->knob == KNOB_CPU_MAX)
		fprintf(word.file, "%llu%%", prorate(100, change->value + 1, change->period));
	else if (change->text && !spelling->key)
		fputs(change->text, word.file);
	else
		put_number(word.file, change);
	fputs(only_if(change->knob == KNOB_IO_LATENCY, "us"), word.file);
	fputc(' ', out);
	put_quoted(out, &word);
}

static void put_systemctl(FILE *out, const struct change *change)
{
	fputs("systemctl ", out);
	if (change->way == BY_USERS_UNIT)
		fprintf(out, "--user -M %u@ ", change->uid);
	fprintf(out, "set-property --runtime %s", only_if(*change->target == '-', "-- "));
	quote(out, change->target);
}

void word_command(FILE *out, const struct advice *advice)
{
	for_each_of(change, advice->changes, advice->nr_changes) {
		bool is_first = change == advice->changes;
		bool by_unit = change->way == BY_UNIT || change->way == BY_USERS_UNIT;

		if (by_unit && !is_first && change[-1].way == change->way &&
		    !strcmp(change[-1].target, change->target)) {
			put_property(out, change);
			continue;
		}
		fputs(only_if(!is_first, " && "), out);
		if (by_unit) {
			put_systemctl(out, change);
			put_property(out, change);
		} else if (change->way == BY_WRITE) {
			put_write(out, change);
		} else {
			fprintf(out, "sysctl -w %s=%llu", spellings[change->knob].file,
				change->value);
		}
	}
}
