#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# The events that the flight recorder keeps, as the kernel gives them.

# shellcheck source=flight_lib.sh
. "$(dirname "$0")/flight_lib.sh"

# Takes about 10 MiB more each second, for ever.
LEAK='BEGIN {
	for (chunk = "x"; length(chunk) < 1048576; chunk = chunk chunk);
	for (;;) { kept[n++] = chunk n; system("sleep 0.05") }
}'

# entries KIND: those of the timeline, each on a line and without spaces.
entries()
{
	run 0 psiscope timeline --json --from night
	sed -n '/^  "entries"/,$p' out |
		awk '{ end = /^    }/; gsub(/ /, ""); printf "%s%s", $0, end ? "\n" : "" }' |
		grep "{\"kind\":\"$1\",\"offset" || fail "no $1 in: $(cat out)"
}

# is_of_time ENTRY FROM TO: it must begin between these, in seconds since 1970, or a sample before.
is_of_time()
{
	local start

	start=$(echo "$1" | grep -o '"start":"[0-9T:-]*' | sed 's/.*"//; s/T/ /; q')
	expect "$(date -u -d "$start" +%s)" -ge $(($2 - 4))
	expect "$(date -u -d "$start" +%s)" -le $(($3 + 4))
}

# Have the kernel kill a leak in CGROUP, whose pid is left in PID.
leak_until_killed()
{
	local status=0

	spawn_in "$CGROUP" awk "$LEAK"
	wait "$PID" 2>/dev/null || status=$?
	expect "$status" = 137
}

# make_limited NAME
make_limited()
{
	make_cgroup "$1" memory
	echo 32M >"$CGROUP/memory.max"
	[ ! -e "$CGROUP/memory.swap.max" ] || echo 0 >"$CGROUP/memory.swap.max"
}

a_kill_outlasts_its_cgroup_with_its_victim_and_its_growth()
{
	local kill

	make_limited 'psiscope-test\x2d,é'
	record --stalls none
	leak_until_killed
	remove_cgroup "$CGROUP"
	set -- "$(date +%s)"
	sleep 2
	mkdir "$CGROUP"
	sleep 2
	stop_recorder

	kill=$(entries oom-kill)
	expect "$(echo "$kill" | wc -l)" = 1
	is_of_time "$kill" "$1" "$1"
	expect_match "$kill" '"limit":\{"file":"memory.max","cgroup":"/psiscope-test\\\\x2d,é","value":"33554432"'
	expect_match "$kill" "\"cause\":\"memory-max\",\"victim\":\\{\"pid\":$PID,\"comm\":\"awk\""
	expect_match "$kill" '"from_bytes":"[0-9]{1,7}","to_bytes":"33554432"'
	expect_match "$(entries restart)" '"cgroup":"/psiscope-test'
}

a_live_explain_tells_of_the_kill_that_ends_its_cgroup()
{
	local explain

	make_limited psiscope-test
	spawn psiscope explain --stalls none --duration 60 --cgroup psiscope-test >answer 2>&1
	explain=$PID
	sleep 3
	leak_until_killed
	remove_cgroup "$CGROUP"
	wait "$explain"
	expect_match "$(cat answer)" "OOM kill of awk \\($PID\\) in /psiscope-test, at its memory.max"
}

a_group_is_killed_at_the_limit_of_its_parent()
{
	local parent

	make_limited psiscope-test
	parent=$CGROUP
	echo +memory >"$parent/cgroup.subtree_control"
	make_cgroup psiscope-test/group
	echo 1 >"$CGROUP/memory.oom.group"
	spawn_in "$CGROUP" sleep 300
	record --stalls none
	leak_until_killed
	sleep 2
	stop_recorder
	expect_match "$(entries oom-kill)" \
		'"cgroup":"/psiscope-test/group",.*"count":"[2-4]","limit":\{[^}]*"cgroup":"/psiscope-test",'
}

# The kernel's log is closed to that user, so only the counters can tell.
an_ordinary_user_gets_the_cgroup_and_the_limit()
{
	local restricted=/proc/sys/kernel/dmesg_restrict

	at_exit "echo $(cat "$restricted") >$restricted"
	echo 1 >"$restricted"
	make_limited psiscope-test
	chmod 777 .
	at_exit "touch $PWD/stop"
	as_nobody psiscope record --all -o night -- sh -c 'until [ -e stop ]; do sleep 1; done' 2>err &
	await has_size night 12
	leak_until_killed
	sleep 2
	touch stop
	wait
	expect_match "$(entries oom-kill)" \
		'"cgroup":"/psiscope-test","text":"OOMkillof1task[^"]*","count":"1".*"value":"33554432"'
}

a_line_that_a_process_writes_to_the_log_is_no_kill()
{
	record --stalls none
	echo '<3>Out of memory: Killed process 1 (init) total-vm:1kB, anon-rss:1kB' >/dev/kmsg
	sleep 2
	stop_recorder
	run 0 psiscope timeline --json --from night
	! grep oom-kill out || fail "it was taken for one"
}

# The shell fails if the fork does.
# shellcheck disable=SC2016
fork_in() { sh -c 'echo 0 >"$0/cgroup.procs"; true & wait' "$1" 2>/dev/null || true; }

# Such a cgroup is otherwise read once in two minutes.
an_idle_cgroups_limits_and_refusals_have_their_times()
{
	local from changes

	make_cgroup psiscope-test cpu memory pids
	record --stalls none
	sleep 3
	from=$(date +%s)
	echo 64M >"$CGROUP/memory.high"
	echo 50000 100000 >"$CGROUP/cpu.max"
	echo 1 >"$CGROUP/pids.max"
	sleep 3
	echo max >"$CGROUP/memory.high"
	for _ in 1 2 3 4 5 6 7; do
		fork_in "$CGROUP"
	done
	sleep 3
	stop_recorder

	changes=$(entries limit-changed)
	is_of_time "$changes" "$from" "$from"
	echo "$changes" | sed 's/.*"file":"\([^"]*\).*"value":"\([^"]*\).*"before":"\([^"]*\).*/\1 \3 \2/' >got
	printf '%s\n' 'cpu.max max 50000100000' 'memory.high 67108864 max' \
		'memory.high max 67108864' 'pids.max max 1' >wanted
	sort got | diff wanted -
	expect_match "$(entries pids-limit)" \
		"\"count\":\"$(sed 's/max //' "$CGROUP/pids.events")\",\"limit\":\\{[^}]*\"value\":\"1\""
}

a_refusal_outlasts_a_cgroup_that_no_sample_saw()
{
	record --stalls none
	kill -STOP "$RECORDER"
	make_cgroup psiscope-test pids
	echo 1 >"$CGROUP/pids.max"
	fork_in "$CGROUP"
	remove_cgroup "$CGROUP"
	kill -CONT "$RECORDER"
	sleep 2
	stop_recorder
	expect_match "$(entries pids-limit)" '"cgroup":"/psiscope-test"'
}

watches() { cat "/proc/$RECORDER/fdinfo"/* 2>/dev/null | grep -c '^inotify wd' || true; }
has_watches() { [ "$(watches)" = "$1" ]; }

the_watches_go_with_their_cgroups()
{
	local before

	make_cgroup psiscope-test pids
	echo +pids >"$CGROUP/cgroup.subtree_control"
	record --stalls none
	sleep 2
	before=$(watches)
	(cd "$CGROUP" && seq 20 | xargs mkdir)
	await has_watches $((before + 40))
	(cd "$CGROUP" && seq 20 | xargs rmdir)
	await has_watches "$before"
}

run_cases a_kill_outlasts_its_cgroup_with_its_victim_and_its_growth \
	a_live_explain_tells_of_the_kill_that_ends_its_cgroup \
	a_group_is_killed_at_the_limit_of_its_parent \
	an_ordinary_user_gets_the_cgroup_and_the_limit \
	a_line_that_a_process_writes_to_the_log_is_no_kill \
	an_idle_cgroups_limits_and_refusals_have_their_times \
	a_refusal_outlasts_a_cgroup_that_no_sample_saw the_watches_go_with_their_cgroups
