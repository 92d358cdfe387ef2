#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The command on a machine without the module, left to pick a source by itself.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

[ -e /proc/pressure/cpu ] || skip "PSI is off"
unload_module

total() { pair total some </proc/pressure/cpu; }

# shows_the_system [WRAPPER]: its total lies between two readings of the kernel's.
shows_the_system()
{
	local before shown

	psiscope-load cpu -n 2 -c 0 -t 0.3 >/dev/null
	before=$(total)
	run 0 "$@" psiscope show --prometheus
	shown=$(awk '/^psiscope_stall_seconds_total.*cpu_some.*avgs/ { printf "%.0f", $2 * 1e6 }' out)
	expect "$before" -gt 0
	expect "$shown" -ge "$before"
	expect "$shown" -le $(($(total) + 1))
	run 0 "$@" psiscope show
	expect_match "$(cat out)" "^System, Linux $(uname -r | sed 's/+/[+]/g')"
	expect_match "$(cat out)" '^cpu_some  *[0-9.]+%'
}

show_works_for_root() { shows_the_system; }
show_works_for_nobody() { shows_the_system as_nobody; }

explain_names_the_cgroup_for_root()
{
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	run 0 psiscope explain
	expect_match "$(cat out)" '^/psiscope-test loses ([5-9][0-9]|100)\.'
}

check_does_not_pass_for_want_of_the_module() { refused ' --source ' psiscope check; }

run_cases show_works_for_root show_works_for_nobody explain_names_the_cgroup_for_root \
	check_does_not_pass_for_want_of_the_module
