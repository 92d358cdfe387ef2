/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, as the kernel writes them: "0-3,8". */
#ifndef PSISCOPE_CPU_LIST_H
#define PSISCOPE_CPU_LIST_H

#include <sched.h>

/* A list that is longer is cut short. */
#define CPUS_LEN	64

void cpu_list_parse(cpu_set_t *set, const char *list);
void cpu_list_format(char list[CPUS_LEN], const cpu_set_t *set);

#endif
