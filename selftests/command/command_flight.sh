#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# The flight recorder, and what can be read back from it afterwards.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

has_size() { [ -f "$1" ] && [ "$(stat -c %s "$1")" -gt "$2" ]; }

# record OPTION...: into "night", as RECORDER.
record()
{
	local size

	size=$(stat -c %s night 2>/dev/null || echo 12)
	spawn psiscope record --all -o night "$@" 2>recorder.err
	RECORDER=$PID
	await has_size night "$size"
}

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
	stop "$RECORDER"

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

the_pressure_files_name_it_too() { hits_memory_high --source files; }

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
	stop "$RECORDER"

	expect_match "$(worst --cgroup psiscope-test)" \
		'"limit":\{"file":"cpu.max","cgroup":"/psiscope-test/busy","value":"10000100000"'
}

samples() { run 0 psiscope episodes --json --from night; }

it_stays_within_its_size_and_survives_a_kill()
{
	local before

	need cgroups
	run 0 psiscope record --max-size 16K --rate 50 -d 0.2 -o night
	samples
	before=$(grep -m1 '"start"' out)
	record --max-size 16K --rate 200
	refused 'another recorder is writing night' psiscope record --max-size 16K -o night
	await has_moved_on
	kill -KILL "$RECORDER"
	wait "$RECORDER" 2>/dev/null || true
	expect "$(stat -c %s night)" -le 16384

	run 0 psiscope record --max-size 8K -d 0 -o night
	expect "$(stat -c %s night)" -le 8192
	samples
	expect "$(grep -c '"why": "the recorder was not running"' out)" = 1
	expect "$(grep -c '"why"' out)" = 1
}

has_moved_on() { samples; [ "$(grep -m1 '"start"' out)" != "$before" ] && ! grep -q '"why"' out; }

a_full_disk_loses_only_the_end()
{
	need cgroups
	mkdir small
	mount -t tmpfs -o size=8k tmpfs small
	at_exit "umount $PWD/small"
	refused 'No space left on device; what it has so far opens' \
		psiscope record --all --rate 200 -o small/night
	run 0 psiscope show --from small/night
}

another_file_is_left_alone()
{
	need cgroups
	run 0 psiscope record -d 0 -o night
	cp night before
	refused 'is no recording of all cgroups' psiscope record --max-size 1M -o night
	refused 'night exists' psiscope record --all -o night
	cmp night before
}

run_cases a_limit_is_named_after_its_cgroup_has_gone the_pressure_files_name_it_too \
	a_controller_may_come_and_go_while_its_files_are_open \
	it_stays_within_its_size_and_survives_a_kill a_full_disk_loses_only_the_end \
	another_file_is_left_alone
