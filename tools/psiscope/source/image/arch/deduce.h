/* SPDX-License-Identifier: GPL-2.0 */
/* PSI's variables, in a kernel that has names only for its functions and exports. */
#ifndef PSISCOPE_IMAGE_DEDUCE_H
#define PSISCOPE_IMAGE_DEDUCE_H

#include "source/image/kernel/kernel.h"

/**
 * deduce_psi() - add the system's group, its period and the per-CPU variables to the symbols
 * @k: a kernel whose image is readable, and which has its exports and its types
 * @worker: the address of psi_avgs_work()
 *
 * Return: 0, or the result of fail().
 */
int deduce_psi(struct kernel *k, u64 worker);

#endif
