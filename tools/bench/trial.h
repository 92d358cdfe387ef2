/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRIAL_H
#define TRIAL_H

#include <stdbool.h>
#include <sys/types.h>

#define TRIAL_MAX_ROUNDS	1001

/**
 * struct subject - something to time
 * @name: its row in the table
 * @run: does it once
 * @prepare: optional; called with true before each trial and false after it
 * @paths: the files that @run reads, up to a NULL
 * @fds: their descriptors, where they are kept open
 * @offset: where they are read
 */
struct subject {
	const char *name;
	void (*run)(const struct subject *subject);
	void (*prepare)(bool before);
	const char *paths[4];
	int fds[3];
	off_t offset;
};

/**
 * trial_compare() - time subjects in turn, and print a table
 * @subjects: the first is what the others are divided by
 * @count: how many
 * @rounds: in each of which every subject has one trial
 *
 * Return: the median of how many ns the last subject took more than the first.
 */
double trial_compare(const struct subject *subjects, int count, int rounds);

#endif
