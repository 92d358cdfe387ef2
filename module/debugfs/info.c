// SPDX-License-Identifier: GPL-2.0
#include <linux/utsname.h>

#include "../core/delta.h"
#include "../core/names.h"
#include "../kernel/symbols.h"
#include "../watch/probe.h"
#include "files.h"

#define INFO_SIZE	2048

static void put_word(struct psiscope_text *text, const char *key,
		     const char *value)
{
	psiscope_put(text, key);
	psiscope_put_char(text, ' ');
	psiscope_put(text, value);
	psiscope_put_char(text, '\n');
}

static void put_number(struct psiscope_text *text, const char *key, u64 value)
{
	psiscope_put(text, key);
	psiscope_put_char(text, ' ');
	psiscope_put_u64(text, value);
	psiscope_put_char(text, '\n');
}

static void put_feature(struct psiscope_text *text, const char *key,
			enum psiscope_feature feature)
{
	const char *absence = psiscope_absence(feature);

	if (!absence) {
		put_word(text, key, "present");
		return;
	}
	psiscope_put(text, key);
	put_word(text, " absent", absence);
}

static int info_next(struct psiscope_reader *reader)
{
	static const char *const switches[] = { "unknown", "off", "on" };
	const struct psiscope_kernel *kernel = &psiscope_kernel;
	struct psiscope_text *text = &reader->text;

	put_number(text, "format", PSISCOPE_FORMAT);
	put_word(text, "release", init_utsname()->release);
	put_number(text, "hz", HZ);
	if (kernel->system) {
		put_number(text, "period_ns", kernel->period_ns);
		put_number(text, "clamp_ns", psiscope_clamp_ns(kernel->period_ns));
	}
	put_word(text, "kernel_clamp", psiscope_answer_names[kernel->clamp]);
	put_feature(text, "psi", PSISCOPE_HAS_PSI);
	put_feature(text, "irq", PSISCOPE_HAS_IRQ);
	put_feature(text, "cgroups", PSISCOPE_HAS_CGROUPS);
	put_feature(text, "watch", PSISCOPE_HAS_WATCH);
	if (!psiscope_absence(PSISCOPE_HAS_IRQ))
		put_word(text, "irq_accounting",
			 switches[psiscope_read_flag(kernel->irqtime)]);
	if (kernel->system)
		put_word(text, "psi_bug",
			 psiscope_answer_names[psiscope_read_flag(kernel->bug)]);
	if (!psiscope_absence(PSISCOPE_HAS_WATCH))
		put_word(text, "watch_poll", psiscope_answer_names[psiscope_probe_sees_poll()]);
	put_feature(text, "stalls", PSISCOPE_HAS_STALLS);
	return 0;
}

static size_t info_size(u32 nr_cpus)
{
	return INFO_SIZE;
}

const struct psiscope_view psiscope_info_view = {
	.name		= "info",
	.needs		= PSISCOPE_HAS_ALWAYS,
	.record_size	= info_size,
	.next		= info_next,
};
