/* SPDX-License-Identifier: GPL-2.0 */
/* Counting what disturbs this thread. Every failure ends the program. */
#ifndef COUNTER_H
#define COUNTER_H

#include "certify.h"

/**
 * counter_init() - pin the thread to its CPU, and choose how to count interrupts
 *
 * Return: NULL if the PMU does it, or the reason for using /proc/interrupts.
 */
const char *counter_init(void);

/**
 * counter_begin() - start counting
 */
void counter_begin(void);

/**
 * counter_end() - stop counting
 *
 * Return: what has happened since counter_begin().
 */
struct disturbance counter_end(void);

/**
 * counter_now() - read the monotonic clock
 *
 * Return: nanoseconds.
 */
int64_t counter_now(void);

/**
 * counter_open() - open a pinned perf counter
 * @type: PERF_TYPE_*
 * @config: the event
 * @cpu: a CPU on which to count every task, or -1 to count this thread
 *
 * Return: its descriptor, or -1 with errno set.
 */
int counter_open(uint32_t type, uint64_t config, int cpu);

/**
 * counter_read() - read a perf counter
 * @fd: from counter_open()
 *
 * Return: its count, or -1 if it has not been counting all the time.
 */
int64_t counter_read(int fd);

#endif
