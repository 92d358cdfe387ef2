/* SPDX-License-Identifier: GPL-2.0 */
/* Every place where PSI changes a task's flags, hooked to its account. */
#ifndef PSISCOPE_HOOKS_H
#define PSISCOPE_HOOKS_H

/* Finds the places. Call it once, first; may sleep. */
void psiscope_hooks_init(void);

/* A one-word reason and a remedy if this kernel lacks one of them, else NULL. */
const char *psiscope_hooks_absence(void);

/* Returns 0 or a negative errno. */
int psiscope_hooks_attach(void);

/* Begin to account, and count the stalls under way from now. */
void psiscope_hooks_begin(void);

/* No hook is running when this returns. */
void psiscope_hooks_detach(void);

/* The beginnings and ends of stalls that the kernel could not report, since the start. */
unsigned long psiscope_hooks_missed(void);

#endif
