// SPDX-License-Identifier: GPL-2.0
/*
 * Old time can move between the lines of an account: a holder is dropped or joins others
 * of its cgroup, or a stall under way learns its site. The line that takes the time seems to
 * grow. But the time stays within its kind, so the total of a kind tells how much is new,
 * and any growth beyond that is taken off the lines that the old time can have moved to.
 */
#include "gains.h"

static u64 min_ns(u64 a, u64 b)
{
	if (a < b)
		return a;
	return b;
}

static bool has_kind(const struct psiscope_changes_line *line, u32 kind)
{
	return le32_to_cpu(line->kind) == kind;
}

/* Returns the index of the line like @key, or account->nr. A holder with a tid may be renamed. */
static size_t find_line(const struct psiscope_listed *account,
			const struct psiscope_changes_line *key)
{
	size_t i;

	for (i = 0; i < account->nr; i++) {
		const struct psiscope_changes_line *line = &account->lines[i];

		if (line->holder == key->holder && line->kind == key->kind &&
		    line->holder_cgroup == key->holder_cgroup &&
		    (line->holder || !strncmp(line->name, key->name, sizeof(key->name))))
			break;
	}
	return i;
}

void psiscope_sum_equal_lines(struct psiscope_listed *account)
{
	struct psiscope_changes_line *lines = account->lines;
	size_t i, nr = account->nr;

	account->nr = 0;
	for (i = 0; i < nr; i++) {
		size_t at = find_line(account, &lines[i]);

		if (at < account->nr) {
			lines[at].ns = cpu_to_le64(le64_to_cpu(lines[at].ns) + le64_to_cpu(lines[i].ns));
			continue;
		}
		if (at != i)
			lines[at] = lines[i];
		account->nr++;
	}
}

static u64 growth_of(const struct psiscope_changes_line *line, const struct psiscope_listed *before)
{
	size_t at = find_line(before, line);
	u64 ns = le64_to_cpu(line->ns);

	if (at == before->nr)
		return ns;
	if (ns >= le64_to_cpu(before->lines[at].ns))
		return ns - le64_to_cpu(before->lines[at].ns);
	/* A holder's time falls only if it was dropped, and has come back with new time. */
	if (has_kind(line, PSISCOPE_BEHIND))
		return ns;
	return 0;
}

/* Take up to @ns off *@gain. Returns how much that was. */
static u64 reduce(u64 *gain, u64 ns)
{
	ns = min_ns(ns, *gain);
	*gain -= ns;
	return ns;
}

/* Take the old time of holders that are gone off the crowds of their names. Returns what is left. */
static u64 reduce_crowds(const struct psiscope_listed *now, const struct psiscope_listed *before,
			 u64 *gains, u64 excess)
{
	size_t i, at;

	for (i = 0; i < before->nr && excess; i++) {
		struct psiscope_changes_line key = before->lines[i];

		if (!key.holder || find_line(now, &key) < now->nr)
			continue;
		key.holder = 0;
		at = find_line(now, &key);
		if (at < now->nr)
			excess -= reduce(&gains[at], min_ns(excess, le64_to_cpu(key.ns)));
	}
	return excess;
}

/* The time of the holders in the cgroup of @key. With @gains, the sum of their gains instead. */
static u64 sum_in_cgroup(const struct psiscope_listed *account,
			 const struct psiscope_changes_line *key, const u64 *gains)
{
	u64 sum = 0;
	size_t i;

	for (i = 0; i < account->nr; i++) {
		if (account->lines[i].holder_cgroup != key->holder_cgroup)
			continue;
		if (gains)
			sum += gains[i];
		else
			sum += le64_to_cpu(account->lines[i].ns);
	}
	return sum;
}

/* The holders of a cgroup gain no more than their sum has grown. Returns what is left. */
static u64 reduce_cgroups(const struct psiscope_listed *now, const struct psiscope_listed *before,
			  u64 *gains, u64 excess)
{
	size_t i;

	for (i = 0; i < now->nr && excess; i++) {
		const struct psiscope_changes_line *line = &now->lines[i];
		u64 sum, claimed;

		if (line->holder || !line->holder_cgroup)
			continue;
		sum = sum_in_cgroup(now, line, NULL);
		claimed = sum_in_cgroup(before, line, NULL) + sum_in_cgroup(now, line, gains);
		if (claimed > sum)
			excess -= reduce(&gains[i], min_ns(excess, claimed - sum));
	}
	return excess;
}

/* Whether it has the time of dropped holders or of unknown sites. */
static bool is_unnamed(const struct psiscope_changes_line *line)
{
	if (has_kind(line, PSISCOPE_BEHIND))
		return !line->holder_cgroup;
	return !line->name[0];
}

/* The unnamed line of @kind if it has a gain, or else the line with the largest gain. */
static size_t line_to_reduce(const struct psiscope_listed *now, const u64 *gains, u32 kind)
{
	size_t i, largest = now->nr;

	for (i = 0; i < now->nr; i++) {
		if (!has_kind(&now->lines[i], kind) || !gains[i])
			continue;
		if (is_unnamed(&now->lines[i]))
			return i;
		if (largest == now->nr || gains[i] > gains[largest])
			largest = i;
	}
	return largest;
}

void psiscope_find_gains(const struct psiscope_listed *now, const struct psiscope_listed *before,
			 u64 counted[PSISCOPE_NR_LINE_KINDS], u64 *gains)
{
	u64 total[PSISCOPE_NR_LINE_KINDS] = {}, growth[PSISCOPE_NR_LINE_KINDS] = {};
	u64 gained[PSISCOPE_NR_LINE_KINDS], excess;
	size_t i;
	u32 kind;

	for (i = 0; i < now->nr; i++) {
		kind = le32_to_cpu(now->lines[i].kind);
		gains[i] = growth_of(&now->lines[i], before);
		growth[kind] += gains[i];
		total[kind] += le64_to_cpu(now->lines[i].ns);
	}

	for (kind = 0; kind < PSISCOPE_NR_LINE_KINDS; kind++) {
		/* A total falls a little if a stall ended just before the read that showed it. */
		gained[kind] = total[kind] - min_ns(total[kind], counted[kind]);
		gained[kind] = min_ns(gained[kind], growth[kind]);
		if (kind == PSISCOPE_BEHIND)
			gained[kind] = min_ns(gained[kind], gained[PSISCOPE_WAIT_CPU]);
		counted[kind] += gained[kind];

		excess = growth[kind] - gained[kind];
		if (kind == PSISCOPE_BEHIND) {
			excess = reduce_crowds(now, before, gains, excess);
			excess = reduce_cgroups(now, before, gains, excess);
		}
		while (excess)
			excess -= reduce(&gains[line_to_reduce(now, gains, kind)], excess);
	}
}
