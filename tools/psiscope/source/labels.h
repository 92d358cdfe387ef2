/* SPDX-License-Identifier: GPL-2.0 */
/* The names of containers and pods, from the files that their runtimes keep on this machine. */
#ifndef PSISCOPE_LABELS_H
#define PSISCOPE_LABELS_H

/*
 * @component is the last of a cgroup's path. Each result is left as it is unless a name is
 * found, which the caller then frees.
 */
void labels_find(const char *component, char **container, char **pod);

#endif
