#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# The balloon squeezes the whole machine, so this runs only where /scratch is a
# disk of its own, as in the kit's guests.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

vmstat() { awk -v name="$1" '$1 == name { print $2 }' /proc/vmstat; }
mib() { awk -v name="$1:" '$1 == name { print int($2 / 1024) }' /proc/meminfo; }
stall_us() { pair total "$1" </proc/pressure/memory; }

cache_near()
{
	local cache

	cache=$(awk '/^(Active|Inactive)\(file\):/ { kib += $2 } END { print int(kib / 1024) }' \
		/proc/meminfo)
	[ "$cache" -ge $(($1 - 8)) ] && [ "$cache" -le $(($1 + 8)) ]
}

# start SEVERITY: inflate the balloon, and set PID to its supervisor.
start()
{
	KILLS=$(vmstat oom_kill)
	mkfifo ready
	spawn sh -c "exec psiscope-load memory --severity $1 -d /scratch -t 600 >ready"
	read -r READY <ready
	expect_match "$READY" '^ready load=memory .* control=[0-9]+$'
}

finish()
{
	kill "$PID"
	wait "$PID" || fail "the load ended with status $?"
	expect "$(vmstat oom_kill)" -eq "$KILLS" "OOM kills"
}

# thrashes SEVERITY TARGET_MIB
thrashes()
{
	local some full refaults

	start "$1"
	some=$(stall_us some) full=$(stall_us full) refaults=$(vmstat workingset_refault_file)
	await cache_near "$2"
	await has_thrashed
	finish
	expect "$(mib Mlocked)" -lt 16 "locked MiB at the end"
}

has_thrashed()
{
	[ "$(vmstat workingset_refault_file)" -gt $((refaults + 10000)) ] &&
		[ "$(stall_us some)" -gt $((some + 100000)) ] && [ "$(stall_us full)" -gt "$full" ]
}

moderate_thrashes() { thrashes moderate 128; }
critical_thrashes() { thrashes critical 80; }
reclaim_thrashes() { thrashes reclaim 48; }

balloon_above() { [ "$(mib Mlocked)" -gt "$1" ]; }

# The newcomer wants far more than the cache and free memory together.
gives_way_and_comes_back()
{
	local size wanted

	start reclaim
	size=$(mib Mlocked)
	wanted=$((size * 2 / 3))
	expect "$wanted" -gt $((48 + $(mib MemFree))) "the newcomer's MiB"
	mkdir tmpfs
	mount -t tmpfs -o size=100% tmpfs tmpfs
	at_exit "umount $PWD/tmpfs"
	dd if=/dev/zero of=tmpfs/hog bs=1M count="$wanted" 2>/dev/null
	expect "$(mib Mlocked)" -lt $((size * 2 / 3)) "the balloon's MiB"
	rm tmpfs/hog
	await balloon_above $((size * 3 / 4))
	await cache_near 48
	finish
}

saves_a_greedy_process()
{
	start reclaim
	dd if=/dev/zero of=/dev/null bs=$(($(mib Mlocked) * 2 / 3))M count=2 2>/dev/null
	finish
}

# As when a host takes a virtual CPU away, just as memory is wanted on another.
gives_way_while_its_cpu_is_taken()
{
	need_cpus 2
	command -v chrt >/dev/null || skip "needs chrt"
	start reclaim
	taskset -p 2 "$(echo "$READY" | pair control)" >/dev/null
	# shellcheck disable=SC2016
	taskset 1 sh -c 'taskset 2 chrt -f 50 sh -c "while :; do :; done" &
		{ sleep 0.8; kill $!; } &
		dd if=/dev/zero of=/dev/null bs="$0"M count=1; wait' $(($(mib Mlocked) * 2 / 3)) 2>/dev/null
	finish
}

[ "$(id -u)" = 0 ] || skip "needs root"
[ -r /proc/pressure/memory ] || skip "PSI is off"
grep -q '^/dev/[^ ]* /scratch ' /proc/mounts || skip "needs a guest with a disk on /scratch"
run_cases moderate_thrashes critical_thrashes reclaim_thrashes gives_way_and_comes_back \
	saves_a_greedy_process gives_way_while_its_cpu_is_taken
