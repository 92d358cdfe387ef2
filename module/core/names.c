// SPDX-License-Identifier: GPL-2.0
#include "names.h"

const char *const psiscope_state_names[] = {
	"io_some", "io_full", "mem_some", "mem_full", "cpu_some", "cpu_full",
	"irq_full", "nonidle", "oncpu", NULL
};

const struct psiscope_key psiscope_state_keys[] = {
	PSISCOPE_KEY("io_some"), PSISCOPE_KEY("io_full"),
	PSISCOPE_KEY("mem_some"), PSISCOPE_KEY("mem_full"),
	PSISCOPE_KEY("cpu_some"), PSISCOPE_KEY("cpu_full"),
	PSISCOPE_KEY("irq_full"), PSISCOPE_KEY("nonidle"),
};

const char *const psiscope_flag_names[] = {
	"iowait", "memstall", "running", "memstall_running", "oncpu", NULL
};

const char *const psiscope_aggregator_names[] = { "avgs", "poll", NULL };
const char *const psiscope_window_names[] = { "10", "60", "300", NULL };
const char *const psiscope_wait_names[] = { "cpu", "io", "mem", NULL };
const char *const psiscope_answer_names[] = { "unknown", "no", "yes", NULL };
const char *const psiscope_clock_names[] = { "kernel", "stored", NULL };
