/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM psiscope

#if !defined(PSISCOPE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define PSISCOPE_TRACE_H

#include <linux/tracepoint.h>

#include "../core/records.h"

/* Numbers, not enums, since user space parses these formats. */
#define show_aggregator(a)	__print_symbolic(a, { 0, "avgs" }, { 1, "poll" })
#define show_state(s)							\
	__print_symbolic(s, { 0, "io_some" }, { 1, "io_full" },		\
			 { 2, "mem_some" }, { 3, "mem_full" },		\
			 { 4, "cpu_some" }, { 5, "cpu_full" },		\
			 { 6, "irq_full" }, { 7, "nonidle" })

/* A kernel without IRQ time has no irq_full in its events either. */
#ifdef CONFIG_IRQ_TIME_ACCOUNTING
#define if_irq(...)	__VA_ARGS__
#else
#define if_irq(...)
#endif

TRACE_EVENT(aggregate,
	TP_PROTO(bool system, u32 aggregator, u64 weight, const u64 *added),
	TP_ARGS(system, aggregator, weight, added),

	TP_STRUCT__entry(
		__field(u32, system)
		__field(u32, aggregator)
		__field(u64, weight)
		__field(u64, io_some)
		__field(u64, io_full)
		__field(u64, mem_some)
		__field(u64, mem_full)
		__field(u64, cpu_some)
		__field(u64, cpu_full)
		if_irq(__field(u64, irq_full))
	),

	TP_fast_assign(
		__entry->system = system;
		__entry->aggregator = aggregator;
		__entry->weight = weight;
		__entry->io_some = added[PSISCOPE_IO_SOME];
		__entry->io_full = added[PSISCOPE_IO_FULL];
		__entry->mem_some = added[PSISCOPE_MEM_SOME];
		__entry->mem_full = added[PSISCOPE_MEM_FULL];
		__entry->cpu_some = added[PSISCOPE_CPU_SOME];
		__entry->cpu_full = added[PSISCOPE_CPU_FULL];
		if_irq(__entry->irq_full = added[PSISCOPE_IRQ_FULL]);
	),

	TP_printk("system=%u aggregator=%s weight=%llu io_some=%llu io_full=%llu mem_some=%llu mem_full=%llu cpu_some=%llu cpu_full=%llu"
		  if_irq(" irq_full=%llu"),
		  __entry->system, show_aggregator(__entry->aggregator),
		  __entry->weight, __entry->io_some, __entry->io_full,
		  __entry->mem_some, __entry->mem_full, __entry->cpu_some,
		  __entry->cpu_full if_irq(, __entry->irq_full))
);

/* The time and the task are in the header of every trace record. */
TRACE_EVENT(underflow,
	TP_PROTO(const struct psiscope_event *event),
	TP_ARGS(event),

	TP_STRUCT__entry(
		__field(u64, seq)
		__field(u64, cgroup)
		__field(s64, delta)
		__field(u64, added_ns)
		__field(u32, psi_cpu)
		__field(u32, state)
		__field(u32, aggregator)
	),

	TP_fast_assign(
		__entry->seq = event->seq;
		__entry->cgroup = event->cgroup;
		__entry->delta = (s64)event->delta - (1LL << 32);
		__entry->added_ns = event->added_ns;
		__entry->psi_cpu = event->cpu;
		__entry->state = event->state;
		__entry->aggregator = event->aggregator;
	),

	TP_printk("seq=%llu cgroup=%llu cpu=%u state=%s aggregator=%s delta=%lld added_ns=%llu",
		  __entry->seq, __entry->cgroup, __entry->psi_cpu,
		  show_state(__entry->state),
		  show_aggregator(__entry->aggregator), __entry->delta,
		  __entry->added_ns)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
