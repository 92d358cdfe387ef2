// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "provenance.h"
#include "util/escape.h"
#include "util/json.h"
#include "util/units.h"
#include "util/util.h"

#define JSON_SCHEMA	1

const char *const provenance_adds[VIA_FILES] = {
	[VIA_MODULE]	= "each task's stalls, locked copies and the watcher",
	[VIA_KCORE]	= "raw values, CPUs, tasks and checks",
};

char *provenance_words(const struct options *opts)
{
	const struct source *src = opts->src;
	struct string words;

	string_open(&words);
	fprintf(words.file, "Source: %s", source_via_names[src->via]);
	if (source_origin(src) != src->via)
		fprintf(words.file, ", made from %s", source_via_names[source_origin(src)]);
	fputs(src->via == VIA_FILES ? "; reading them runs the kernel's aggregator.\n" : ".\n",
	      words.file);
	if (src->contained)
		fputs("Only a part of the cgroups is mounted here, and / is the top of it.\n",
		      words.file);
	if (src->unreadable)
		fprintf(words.file, "The pressure of %u cgroup%s could not be read.\n",
			src->unreadable, plural(src->unreadable));

	for (int via = provenance_nr_better(opts) - 1; via >= 0; via--) {
		fprintf(words.file, "--source %s would add %s.\n", source_via_names[via],
			provenance_adds[via]);
		if (opts->why_not[via])
			fprintf(words.file, "  But %s\n", opts->why_not[via]);
	}
	return string_close(&words);
}

void provenance_print(FILE *out, const struct options *opts, const char *first, const char *later)
{
	char *words = provenance_words(opts), *rest = words, *line;

	while ((line = strsep(&rest, "\n")) && rest) {
		fputs(line == words ? first : later, out);
		escape(out, line, ESCAPE_TERMINAL);
		fputc('\n', out);
	}
	free(words);
}

void provenance_notice(const struct options *opts)
{
	if (provenance_nr_better(opts))
		provenance_print(stderr, opts, "psiscope: ", "psiscope: ");
}

void provenance_print_limits(const struct options *opts, const struct psiscope_snapshot *snap)
{
	bool irq = snap->states & BIT(PSISCOPE_IRQ_FULL);

	if (opts->src->ops->frame)
		puts("The recording has no CPUs, and its totals go on from the kernel's by its own sums.");
	if (snap->clock != PSISCOPE_CLOCK_KERNEL)
		printf("Active states are timed by the latest clock value found in %s.\n",
		       opts->src->via == VIA_KCORE ? "memory" : "the image");
	if (!(snap->states & BIT(PSISCOPE_CPU_FULL)))
		printf("cpu_full is absent: the files have it only %s.\n",
		       options_is_system(opts) ? "for cgroups" : "from Linux 5.13");
	if (opts->src->irq_accounting == PSISCOPE_NO && (irq || opts->src->rounded))
		printf("irq_full %s: IRQ time accounting is switched off.\n",
		       irq ? "does not grow" : "is absent");
	else if (!irq)
		printf("irq_full is absent: it needs a kernel with CONFIG_IRQ_TIME_ACCOUNTING%s.\n",
		       provenance_nr_better(opts) ? ", from Linux 6.1" : "");
	provenance_print(stdout, opts, "", "");
}

void provenance_json(const struct options *opts, const char *view)
{
	json_open(NULL, '{');
	json_u32("schema", JSON_SCHEMA);
	json_string("view", view);
	json_open("cgroup", '{');
	json_u64("id", opts->group.id);
	json_string("path", opts->group.path);
	json_close('}');

	json_string("via", source_via_names[opts->src->via]);
	if (source_origin(opts->src) != opts->src->via)
		json_string("recorded_via", source_via_names[source_origin(opts->src)]);
	json_open("better", '[');
	for (int via = provenance_nr_better(opts) - 1; via >= 0; via--) {
		json_open(NULL, '{');
		json_string("via", source_via_names[via]);
		json_string("adds", provenance_adds[via]);
		if (opts->why_not[via])
			json_string("why_not", opts->why_not[via]);
		json_close('}');
	}
	json_close(']');
	if (opts->src->unreadable)
		json_u32("unreadable_cgroups", opts->src->unreadable);
}
