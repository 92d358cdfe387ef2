/* SPDX-License-Identifier: GPL-2.0 */
/* The pure part of certifying a trial. The method is that of Hermit's interrupt counter. */
#ifndef CERTIFY_H
#define CERTIFY_H

#include <stdbool.h>
#include <stdint.h>

#define CERTIFY_MIN_TICKS	190

/**
 * struct interrupts - one CPU's column of /proc/interrupts; both wrap
 * @ticks: the local timer's
 * @total: all of them
 */
struct interrupts {
	uint32_t ticks, total;
};

/**
 * struct disturbance - what happened to a thread during a trial
 * @switches: context switches
 * @faults: page faults
 * @interrupts: interrupts, or an upper bound
 */
struct disturbance {
	uint64_t switches, faults, interrupts;
};

/**
 * struct calibration - sums over spins, each inside two reads of /proc/interrupts
 * @count: what the PMU counted in the spins
 * @ticks: local timer interrupts between the reads
 * @total: all interrupts between the reads
 * @spin_ns: the length of the spins
 * @bracket_ns: the same with the reads
 */
struct calibration {
	int64_t count, ticks, total, spin_ns, bracket_ns;
};

/**
 * certify_parse() - add up one CPU's column of /proc/interrupts
 * @text: the whole file
 * @cpu: the CPU's number
 * @counts: the result
 *
 * Return: NULL, or why the text is of no use.
 */
const char *certify_parse(const char *text, int cpu, struct interrupts *counts);

/**
 * certify_event() - the raw PMU event that counts interrupts
 * @vendor: as CPUID gives it
 * @signature: EAX of CPUID's leaf 1
 *
 * Return: the event, or 0 if the CPU is not known to have one.
 */
unsigned int certify_event(const char *vendor, uint32_t signature);

/**
 * certify_calibration() - whether the PMU counts what the kernel counts
 * @sums: the spins that had no context switch or page fault
 *
 * Return: NULL if so, or why not.
 */
const char *certify_calibration(const struct calibration *sums);

/**
 * certify_trial() - whether a trial was undisturbed
 * @during: what happened in it
 *
 * Return: true if nothing did.
 */
bool certify_trial(const struct disturbance *during);

#endif
