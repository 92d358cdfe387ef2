// SPDX-License-Identifier: GPL-2.0
#include "monitor.h"

#define LOOKS_PER_WINDOW	10

u64 psiscope_trigger_growth(const struct psiscope_trigger *t, u64 now, u64 total)
{
	u64 age = now - t->window_start, growth = total - t->window_value;

	if (age > t->window)
		return growth;
	/* The kernel keeps the rest of the window in 32 bits, which is too few from 4.3 s on. */
	return growth + div64_u64(t->prev_growth * (u32)(t->window - age), t->window);
}

static void restart_window(struct psiscope_monitor *m, u64 growth)
{
	m->trigger.window_start = m->now;
	m->trigger.window_value = m->total;
	m->trigger.prev_growth = growth;
}

/* The window moves only at a look that finds new stall. A full one may have to wait its turn. */
static bool judge_window(struct psiscope_monitor *m, bool new_stall)
{
	struct psiscope_trigger *t = &m->trigger;
	u64 growth = psiscope_trigger_growth(t, m->now, m->total);

	if (new_stall) {
		if (m->now - t->window_start > t->window)
			restart_window(m, growth);
		t->pending |= growth >= t->threshold;
		m->peak = growth > m->peak ? growth : m->peak;
	}
	if (!t->pending || m->now - t->last_event < t->window)
		return false;
	t->pending = false;
	t->last_event = m->now;
	return true;
}

/* The first tick after @time. */
static u64 tick_after(const struct psiscope_monitor *m, u64 time)
{
	return (div_u64(time, m->jiffy) + 1) * m->jiffy;
}

static bool poll_look(struct psiscope_monitor *m, bool new_stall)
{
	u64 period = div_u64(m->trigger.window, LOOKS_PER_WINDOW);
	bool woken = m->now > m->until;

	if (new_stall && woken)
		restart_window(m, 0);
	if (new_stall)
		m->until = m->now + period * LOOKS_PER_WINDOW;
	m->next = m->now > m->until ? 0 : tick_after(m, m->now + period);
	return new_stall && !woken && judge_window(m, true);
}

static bool look(struct psiscope_monitor *m)
{
	bool new_stall = m->total != m->judged;

	m->judged = m->total;
	if (m->trigger.aggregator == PSISCOPE_POLL)
		return poll_look(m, new_stall);
	m->next += 2ULL * NSEC_PER_SEC + m->jiffy;
	return judge_window(m, new_stall);
}

void psiscope_monitor_arm(struct psiscope_monitor *m, u32 hz, u64 now, u64 phase)
{
	m->jiffy = NSEC_PER_SEC / hz;
	m->now = now;
	m->next = m->trigger.aggregator == PSISCOPE_AVGS ? now + phase : 0;
	restart_window(m, 0);
}

/* What falls in @part of @whole, of @stall. */
static u64 even_part(u64 stall, u64 part, u64 whole)
{
	int shift = 0;

	if (stall == whole)
		return part;
	while ((stall | whole) >> shift > U32_MAX)
		shift++;
	return whole >> shift ?
	       div64_u64((stall >> shift) * (part >> shift), whole >> shift) << shift : 0;
}

bool psiscope_monitor_run(struct psiscope_monitor *m, u64 end, u64 total)
{
	for (;;) {
		if (!m->next && total != m->total)
			m->next = tick_after(m, m->now);
		if (!m->next || m->next > end)
			break;
		m->total += even_part(total - m->total, m->next - m->now, end - m->now);
		m->now = m->next;
		if (look(m))
			return true;
	}
	m->now = end;
	m->total = total;
	return false;
}
