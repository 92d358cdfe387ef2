#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# The flight recorder, and what can be read back from it afterwards.

# shellcheck source=flight_lib.sh
. "$(dirname "$0")/flight_lib.sh"

# The worst episode's JSON, on one line.
worst() { run 0 psiscope episodes --json --from night "$@"; tr -d ' \n' <out | sed 's/]},{"cgroup.*//'; }

# hits_memory_high OPTION...: for three seconds, in a cgroup that then goes.
hits_memory_high()
{
	local from to start

	make_cgroup psiscope-test memory
	rmdir "$CGROUP"
	record "$@"
	mkdir "$CGROUP"
	echo 16M >"$CGROUP/memory.high"
	from=$(date +%s)
	psiscope-load anon --size 64 -g "$CGROUP" -t 300 >/dev/null &
	await grep -q '^high [1-9]' "$CGROUP/memory.events"
	sleep 3
	remove_cgroup "$CGROUP" 2>/dev/null
	to=$(date +%s)
	sleep 1.2
	stop_recorder

	worst --cgroup psiscope-test >episode
	expect_match "$(cat episode)" '"episodes":\[\{"cgroup":"/psiscope-test","state":"mem_some"'
	expect_match "$(cat episode)" '"reasons":\[\{"kind":"memory-high",[^}]*"limit":\{"file":"memory.high","cgroup":"/psiscope-test","value":"16777216"'
	start=$(sed 's/.*"episodes":[^]]*"start":"\([0-9-]*\)T\([0-9:]*\).*/\1 \2/' episode)
	expect "$(date -u -d "$start" +%s)" -ge $((from - 3))
	expect "$(date -u -d "$start" +%s)" -le "$to"
	run 0 psiscope explain --from night --since "@$from" --cgroup psiscope-test
	expect_match "$(cat out)" 'under memory.high of /psiscope-test \(16.00 MiB\)'
}

a_limit_is_named_after_its_cgroup_has_gone()
{
	need stalls
	hits_memory_high
	expect_match "$(cat episode)" '"site":"[a-z_]*high"'
	expect_match "$(cat episode)" '"comm":"load-anon"'
}

the_pressure_files_name_it_too() { hits_memory_high --source files --stalls none; }

# holds FILE: the recorder has that file of $CGROUP open.
holds() { find "/proc/$RECORDER/fd" -type l -exec readlink {} \; | grep -qx "$CGROUP/$1"; }
holds_none() { ! holds '.*'; }

a_controller_may_come_and_go_while_its_files_are_open()
{
	local parent

	make_cgroup psiscope-test cpu
	parent=$CGROUP
	make_cgroup psiscope-test/busy
	record --rate 5
	spawn_in "$CGROUP" sh -c 'while :; do :; done'
	await holds cpu.stat
	echo +cpu >"$parent/cgroup.subtree_control"
	await holds cpu.max
	kill -STOP "$RECORDER"
	echo -cpu >"$parent/cgroup.subtree_control"
	echo +cpu >"$parent/cgroup.subtree_control"
	echo 10000 100000 >"$CGROUP/cpu.max"
	kill -CONT "$RECORDER"
	sleep 2
	stop "$PID"
	await holds_none
	stop_recorder

	expect_match "$(worst --cgroup psiscope-test)" \
		'"limit":\{"file":"cpu.max","cgroup":"/psiscope-test/busy","value":"10000100000"'
}

run_cases a_limit_is_named_after_its_cgroup_has_gone the_pressure_files_name_it_too \
	a_controller_may_come_and_go_while_its_files_are_open
