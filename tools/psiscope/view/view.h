/* SPDX-License-Identifier: GPL-2.0 */
/* Report in, bytes out. Documentation/formats.rst has what programs may rely on. */
#ifndef PSISCOPE_VIEW_H
#define PSISCOPE_VIEW_H

#include "model/captures.h"
#include "model/coverage.h"
#include "model/findings.h"
#include "model/metrics.h"
#include "model/plot.h"
#include "model/timeline.h"
#include "model/triggers.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_RAW, FORMAT_PROMETHEUS, FORMAT_KTAP };

/*
 * The first of @groups is the chosen one. @wall is the time of
 * day of a recording's sample, or 0.
 */
struct shown {
	const struct capture *groups;
	size_t nr;
	bool all;
	u64 wall;
};

void show_text(const struct origin *origin, const struct shown *shown);
void show_raw(const struct origin *origin, const struct shown *shown);
void show_json(const struct origin *origin, const struct shown *shown);
void show_prometheus(const struct origin *origin, const struct shown *shown);

/* All that "explain" has found. */
struct explained {
	const struct origin *origin;
	const struct explanation *ex;
	const struct findings *findings;
	const struct timeline *events;
	bool verbose;
};

/* @snap is the latest snapshot of the chosen cgroup, for what its kernel cannot tell. */
void explain_text(const struct explained *all, const struct psiscope_snapshot *snap);
void explain_json(const struct explained *all);

void check_print(const struct origin *origin, const struct audit *audit, enum format format);

void episodes_text(const struct origin *origin, const struct episodes *episodes);
void episodes_json(const struct origin *origin, const struct episodes *episodes);

void timeline_text(const struct origin *origin, const struct timeline *timeline, bool verbose);
void timeline_json(const struct origin *origin, const struct timeline *timeline);

/* For the recorder. The metrics begin with that text. @suppressed entries came before @entry. */
#define METRICS_BEGINNING	"# HELP psiscope_"
void metrics_print(FILE *out, const struct metrics *metrics);
void journal_fields(FILE *out, const struct entry *entry, u64 suppressed);

/* @state is that of the heat map, or -1 for the worst. @timeline is for a flight recording. */
struct picture {
	const struct origin *origin;
	const struct plot *plot;
	const struct episodes *episodes;
	const struct timeline *timeline;
	const struct findings *anomalies;
	u64 samples;
	int state;
};

void plot_svg(FILE *out, const struct picture *picture);

void armed_text(const struct origin *origin, const struct armed_triggers *armed);
void armed_json(const struct origin *origin, const struct armed_triggers *armed);
void tried_text(const struct origin *origin, const struct tried_triggers *tried);
void tried_json(const struct origin *origin, const struct tried_triggers *tried);

/* One step of "balloon". Sizes are in bytes; each is named after its member in JSON. */
struct balloon_step {
	u64 offset;
	s64 ram;
	s64 host_available;
	s64 host_critical;
	s64 guest_available;
	s64 guest_critical;
	s64 balloon;
	s64 target;
	const char *decision;
	bool resizes;
	bool dry_run;
	u32 mem_some;
	u32 mem_full;
};

void balloon_heading(const struct balloon_step *step);
void balloon_text(const struct balloon_step *step);
void balloon_json(const struct origin *origin, const struct balloon_step *step);

/* For an output with no room for it: say on standard error if a source would be better. */
void origin_notice(const struct origin *origin);
/* How a sentence on what a rounded source lacks begins. */
const char *origin_rounded_has(const struct origin *origin);

#endif
