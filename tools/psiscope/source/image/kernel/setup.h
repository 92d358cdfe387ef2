/* SPDX-License-Identifier: GPL-2.0 */
/* The steps from a kernel's symbols and types to its PSI, however those were found. */
#ifndef PSISCOPE_IMAGE_SETUP_H
#define PSISCOPE_IMAGE_SETUP_H

#include "kernel.h"

/* Each needs those before it, and returns 0 or the result of fail(). */

/* Make sure of the symbols that every kernel has. */
int setup_symbols(struct kernel *k);

/* Find the possible CPUs. From here on, @k needs its BTF. */
int setup_cpus(struct kernel *k);

/* Make sure that each CPU's offset leads to its own run queue. */
int setup_check_cpus(struct kernel *k);

/* Find the system group and HZ, and make sure that pressure is accounted. */
int setup_psi(struct kernel *k);

/* Two of the steps of setup_psi(): the first needs only BTF, and the second may be repeated. */
int setup_types(struct kernel *k);
int setup_check_system(struct kernel *k);

/* Free what @k holds, however far it came, and zero it. */
void setup_undo(struct kernel *k);

#endif
