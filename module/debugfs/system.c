// SPDX-License-Identifier: GPL-2.0
/* The views of psi_system: one capture each, in some form. */
#include "../core/aggregate.h"
#include "../core/binary.h"
#include "../core/format.h"
#include "../kernel/capture.h"
#include "../kernel/symbols.h"
#include "files.h"

static struct psiscope_snapshot *capture(struct psiscope_reader *reader)
{
	psiscope_capture(reader->snap, psiscope_kernel.system, &reader->budget);
	return reader->snap;
}

static int snapshot_next(struct psiscope_reader *reader)
{
	psiscope_format_snapshot(&reader->text, capture(reader));
	return 0;
}

static int total_next(struct psiscope_reader *reader)
{
	psiscope_format_total(&reader->text, capture(reader));
	return 0;
}

static int avg_next(struct psiscope_reader *reader)
{
	psiscope_format_avg(&reader->text, capture(reader));
	return 0;
}

static int percpu_next(struct psiscope_reader *reader)
{
	psiscope_format_percpu(&reader->text, capture(reader));
	return 0;
}

static int binary_next(struct psiscope_reader *reader)
{
	const struct psiscope_snapshot *snap = capture(reader);

	psiscope_binary_write(reader->text.data, snap);
	reader->text.len = psiscope_binary_size(snap->nr_cpus);
	return 0;
}

static int pressure_next(struct psiscope_reader *reader)
{
	struct psiscope_snapshot *snap = capture(reader);

	/* This text has no place to say that its input was torn. */
	if (reader->budget.expired)
		return -EBUSY;
	psiscope_aggregate(snap);
	psiscope_format_pressure(&reader->text, snap, true);
	return 0;
}

#define SYSTEM_VIEW(file, size, fn) {		\
	.name		= file,			\
	.needs		= PSISCOPE_HAS_PSI,	\
	.record_size	= size,			\
	.next		= fn,			\
}

const struct psiscope_view psiscope_snapshot_view =
	SYSTEM_VIEW("snapshot", psiscope_format_size, snapshot_next);
const struct psiscope_view psiscope_total_view =
	SYSTEM_VIEW("total", psiscope_format_size, total_next);
const struct psiscope_view psiscope_avg_view =
	SYSTEM_VIEW("avg", psiscope_format_size, avg_next);
const struct psiscope_view psiscope_percpu_view =
	SYSTEM_VIEW("percpu", psiscope_format_size, percpu_next);
const struct psiscope_view psiscope_binary_view =
	SYSTEM_VIEW("snapshot.bin", psiscope_binary_size, binary_next);
const struct psiscope_view psiscope_pressure_view =
	SYSTEM_VIEW("pressure", psiscope_format_size, pressure_next);
