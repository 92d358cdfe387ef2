/* SPDX-License-Identifier: GPL-2.0 */
/* Telling that a terminal or a log has taken the end off the lines of a snapshot. */
#ifndef PSISCOPE_CLIP_H
#define PSISCOPE_CLIP_H

#include "line.h"

/**
 * struct line_end - what a cut would have touched
 * @number: the line's number in the file, or 0 if there was no such line
 * @length: its length, without any prefix
 * @pairs: how many it has
 * @value: that of the last
 */
struct line_end {
	u64 number;
	size_t length;
	int pairs;
	char value[24];
};

/**
 * struct clip - the ends of one snapshot's lines; start it zeroed
 * @ends: those of the group's lines, and then of each CPU's
 * @nr: their number
 * @longest: the greatest length. Lines that one width has cut all have it.
 * @culprit: set by clip_check() to the number of a line that is cut
 */
struct clip {
	struct line_end *ends;
	size_t nr;
	size_t longest;
	u64 culprit;
};

/* Note a line. @cpus is how many of the snapshot's CPUs have begun. */
void clip_note(struct clip *clip, const struct line *line, u64 number, u32 cpus);

/**
 * clip_check() - fail if a line is cut, and get ready for the next snapshot
 * @clip: the lines
 * @group: the cgroup that they gave
 * @snap: the snapshot that they gave
 *
 * Return: 0, or the result of fail().
 */
int clip_check(struct clip *clip, const struct psiscope_group *group,
	       const struct psiscope_snapshot *snap);

#endif
