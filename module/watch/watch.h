/* SPDX-License-Identifier: GPL-2.0 */
/* Switching the watcher on and off, by a file or by a parameter. */
#ifndef PSISCOPE_WATCH_H
#define PSISCOPE_WATCH_H

/**
 * psiscope_watch_init() - get ready, and obey a watch=1 given at load
 *
 * Return: 0, or a negative errno after one line in the log that says why.
 */
int psiscope_watch_init(void);

/**
 * psiscope_watch_exit() - stop for good, once no file can be open
 */
void psiscope_watch_exit(void);

/* Keep the watcher on, until released. Returns 0 or a negative errno. */
int psiscope_watch_hold(void);
void psiscope_watch_release(void);
unsigned int psiscope_watch_holders(void);

#endif
