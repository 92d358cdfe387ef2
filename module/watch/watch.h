/* SPDX-License-Identifier: GPL-2.0 */
/* Switching the watcher on and off, by a file or by a parameter. */
#ifndef PSISCOPE_WATCH_H
#define PSISCOPE_WATCH_H

/* Obeys a watch=1 given at load. Returns 0, or a negative errno after logging why. */
int psiscope_watch_init(void);

/* Call it only once no file can be open. */
void psiscope_watch_exit(void);

/* Keep the watcher on, until released. Returns 0 or a negative errno. */
int psiscope_watch_hold(void);
void psiscope_watch_release(void);
unsigned int psiscope_watch_holders(void);

#endif
