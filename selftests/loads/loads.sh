#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# How psiscope-load starts, ends and refuses.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

# start ARGUMENT...: set PID to the supervisor, and WORKERS to its workers.
start()
{
	mkfifo ready
	spawn sh -c 'exec psiscope-load "$@" >ready' sh "$@"
	WORKERS=$(pair workers <ready | tr , ' ')
}

is_empty() { grep -q 'populated 0' "$CGROUP/cgroup.events"; }

# refuses STATUS ERE ARGUMENT...
refuses()
{
	local status=0 expected="$1" pattern="$2"

	shift 2
	psiscope-load "$@" >out 2>err || status=$?
	expect "$status" -eq "$expected" "status of $*"
	expect_match "$(cat err)" "$pattern"
	expect "$(cat out)" = "" "output of $*"
}

places_workers_and_reaps_them()
{
	local worker

	make_cgroup loads
	start cpu -n 3 -c 0 -g "$CGROUP"
	expect "$(sort -n "$CGROUP/cgroup.procs" | xargs)" = "$WORKERS" "the cgroup's tasks"
	for worker in $WORKERS; do
		expect_match "$(cat "/proc/$worker/status")" '^Cpus_allowed_list:.0$'
	done
	kill -STOP "$worker"
	kill "$PID"
	wait "$PID"
	is_empty
}

ends_at_its_limit()
{
	make_cgroup loads
	expect_match "$(psiscope-load cpu -t 0.1 -g "$CGROUP")" '^ready load=cpu pid=[0-9]+ '
	is_empty
}

workers_die_with_the_supervisor()
{
	make_cgroup loads
	kill -KILL "$(psiscope-load cpu -b -t 600 -g "$CGROUP" | pair pid)"
	await is_empty
}

a_lost_worker_is_a_failure()
{
	start cpu -n 2 2>err
	kill -KILL "${WORKERS% *}"
	! wait "$PID" || fail "the status was 0"
	expect_match "$(cat err)" "worker ${WORKERS% *}: Killed"
}

restores_memory_high()
{
	grep -q ' /scratch ' /proc/mounts || skip "needs a disk on /scratch"
	make_cgroup loads memory
	echo 1G >"$CGROUP/memory.high"
	start memory --high 2 -g "$CGROUP" -d /scratch
	expect "$(cat "$CGROUP/memory.high")" -eq 2097152
	stop "$PID"
	expect "$(cat "$CGROUP/memory.high")" -eq 1073741824
}

names_the_cause_of_a_refusal()
{
	refuses 2 "no load is named 'disk'" disk
	refuses 2 "takes seconds.*'1s'" cpu -t 1s
	refuses 2 "needs either --severity" memory --high 8
	refuses 2 "no severity is named 'mild'" memory --severity mild
	refuses 1 "cannot join the cgroup $PWD/none" cpu -b -g "$PWD/none"
	refuses 1 "CPU 1023 is not online" cpu -c 1023
	refuses 1 "/dev/shm is in memory" io -d /dev/shm
}

[ "$(id -u)" = 0 ] || skip "needs root"
run_cases places_workers_and_reaps_them ends_at_its_limit workers_die_with_the_supervisor \
	a_lost_worker_is_a_failure restores_memory_high names_the_cause_of_a_refusal
