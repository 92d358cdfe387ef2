// SPDX-License-Identifier: GPL-2.0
/* The file of record --metrics: see Documentation/fleet.rst. */
#include "words.h"

#define CAUSES	"psiscope_cause_seconds_total"
#define BLAMES	"psiscope_blame_seconds_total"
#define SAMPLED	"psiscope_last_sample_timestamp_seconds"

/* No path is "other", since each begins with a slash. */
static void put_path(FILE *out, const struct cgroup *cgroup)
{
	if (cgroup)
		escape(out, cgroup->path, ESCAPE_QUOTED);
	else
		fputs("other", out);
}

/* The caller goes on with the value of the last label. */
static void begin(FILE *out, const char *name, const struct cgroup_metrics *m, int wait,
		  const char *label)
{
	fprintf(out, "%s{cgroup=\"", name);
	put_path(out, m->cgroup);
	fprintf(out, "\",state=\"%s\",%s=\"", psiscope_state_names[state_of_wait(wait)], label);
}

static void put_causes(FILE *out, const struct cgroup_metrics *m)
{
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++) {
		for (int kind = 0; kind < NR_CAUSES; kind++) {
			if (!m->causes[wait][kind])
				continue;
			begin(out, CAUSES, m, wait, "kind");
			fprintf(out, "%s\"} %s\n", cause_words[kind].name,
				seconds(m->causes[wait][kind]).s);
		}
	}
}

static void put_blame(FILE *out, const struct cgroup_metrics *m, const struct blame_total *blame)
{
	if (!blame->ns)
		return;
	begin(out, BLAMES, m, blame->wait, "culprit");
	put_path(out, blame->culprit);
	fprintf(out, "\"} %s\n", seconds(blame->ns).s);
}

static void put_blames(FILE *out, const struct cgroup_metrics *m)
{
	for_each_of(blame, m->blames, m->nr_blames)
		put_blame(out, m, blame);
	for (int wait = 0; wait < PSISCOPE_NR_WAITS; wait++)
		put_blame(out, m,
			  &(struct blame_total){ .wait = wait, .ns = m->other_blames[wait] });
}

static void put_family(FILE *out, const struct metrics *all,
		       void (*put)(FILE *out, const struct cgroup_metrics *m))
{
	for_each_of(m, all->list, all->nr) {
		if ((*m)->is_listed)
			put(out, *m);
	}
	put(out, &all->others);
}

void metrics_print(FILE *out, const struct metrics *all)
{
	fputs(METRICS_BEGINNING "last_sample_timestamp_seconds When the recorder last sampled.\n"
	      "# TYPE " SAMPLED " gauge\n", out);
	fprintf(out, SAMPLED " %llu\n", all->wall / NSEC_PER_SEC);

	fputs("# HELP " CAUSES " Stall time, by cause.\n# TYPE " CAUSES " counter\n", out);
	put_family(out, all, put_causes);
	fputs("# HELP " BLAMES " The part of the stall time that another cgroup caused.\n"
	      "# TYPE " BLAMES " counter\n", out);
	put_family(out, all, put_blames);
}
