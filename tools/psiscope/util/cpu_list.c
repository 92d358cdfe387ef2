// SPDX-License-Identifier: GPL-2.0
#include "cpu_list.h"
#include "util.h"

void cpu_list_parse(cpu_set_t *set, const char *list)
{
	CPU_ZERO(set);
	for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
		size_t cpu = strtoul(list, &end, 10), last = cpu;

		if (*end == '-')
			last = strtoul(end + 1, &end, 10);
		for (; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, set);
	}
}

void cpu_list_format(char list[CPUS_LEN], const cpu_set_t *set)
{
	const char *comma = "";
	struct string text;

	string_open(&text);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int first = cpu;

		if (!CPU_ISSET(cpu, set))
			continue;
		while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, set))
			cpu++;
		fprintf(text.file, "%s%d", comma, first);
		if (cpu > first)
			fprintf(text.file, "-%d", cpu);
		comma = ",";
	}
	snprintf(list, CPUS_LEN, "%s", string_close(&text));
	free(text.text);
}
