#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the BPF programs account, held against the kernel's own figures.

# shellcheck source=explain_lib.sh
. "$(dirname "$0")/explain_lib.sh"

[ -e /proc/pressure/cpu ] || skip "PSI is off"
need_bpf
command -v psiscope-tally >/dev/null || skip_outside_the_kit "needs psiscope-tally"

# begin_tally bpf|both|ledgers
begin_tally()
{
	spawn psiscope-tally "$1" >tally
	TALLY=$PID
	await grep -q '^ready' tally
}

end_tally() { stop "$TALLY"; }

# total KEY WORD...: the sum of KEY= over the lines of the tally that have these words.
total()
{
	local key="$1"

	shift
	sed 's/$/ /' tally >facts
	facts_with "$@" | awk -v key=" $key=" '{ sum += substr($0, index($0, key) + length(key)) }
		END { printf "%.0f\n", sum }'
}

# agree WHAT OURS THEIRS [PERCENT]: within 2%, of a figure that is not 0.
agree()
{
	note "$1: $2 against $3"
	expect "$3" -gt 0 "$1"
	expect $(($2 * 100)) -ge $(($3 * (100 - ${4:-2}))) "$1"
	expect $(($2 * 100)) -le $(($3 * (100 + ${4:-2}))) "$1"
}

in_cgroup() { echo "cgroup=$(cgroup_id "$TOP/$1")"; }
waited() { cut -d ' ' -f 2 "/proc/$1/schedstat"; }
is_stopped() { grep -q '^State:.T' "/proc/$1/status"; }

# pause PID: once this returns, its figures stand still.
pause()
{
	kill -STOP "$1"
	await is_stopped "$1"
}

# start_paused CGROUP CPUS COMMAND...: set PID. It has never run in that cgroup.
start_paused()
{
	local cgroup="$TOP/$1" cpus="$2"

	shift 2
	# shellcheck disable=SC2016
	taskset -c "$cpus" sh -c 'kill -STOP $$; exec "$@"' sh "$@" &
	PID=$!
	await is_stopped "$PID"
	echo "$PID" >"$cgroup/cgroup.procs"
}

run_for()
{
	kill -CONT "$2"
	sleep "$1"
	pause "$2"
}

SPIN='while :; do :; done'

# agrees_with_psi CGROUP STATE FILE
agrees_with_psi()
{
	agree "$2 of $1" "$(total ns stall via=bpf "$(in_cgroup "$1")" "state=$2")" \
		$(($(stalled "$TOP/$1/$3.pressure") * 1000))
}

# A reader that has 8 MiB for a file of 32, and so waits for all three resources.
start_thrasher()
{
	dd if=/dev/zero of=/scratch/thrashed bs=1M count=32 oflag=direct 2>/dev/null
	at_exit rm /scratch/thrashed
	echo 8M >"$TOP/$1/memory.high"
	# shellcheck disable=SC2046
	start_paused "$1" 0 md5sum $(yes /scratch/thrashed | head -n 1000) >/dev/null
}

a_wait_agrees_with_schedstat_and_names_the_holder()
{
	local before

	make_tree victim hog
	load cpu -c 0 -g "$TOP/hog"
	start_paused victim 0 sh -c "$SPIN"
	before=$(waited "$PID")
	victim=$PID
	begin_tally bpf
	run_for 2 "$victim"
	end_tally
	agree wait "$(total ns stall "tid=$victim" state=cpu)" $(($(waited "$victim") - before))
	agrees_with_psi victim cpu cpu
	agree holders "$(total ns behind "tid=$victim")" "$(total ns stall "tid=$victim" state=cpu)"
	expect $(($(total ns behind "tid=$victim" "holder=$WORKERS") * 2)) -gt \
		"$(total ns behind "tid=$victim")" "the hog's part"
}

each_state_agrees_with_the_cgroups_pressure()
{
	make_tree thrasher direct
	start_thrasher thrasher
	thrasher=$PID
	start_paused direct 0 dd if=/dev/zero of=/scratch/direct bs=4k count=100000 oflag=direct
	at_exit rm /scratch/direct
	direct=$PID
	begin_tally bpf
	run_for 2 "$thrasher"
	run_for 2 "$direct"
	end_tally
	for state in cpu:cpu io:io mem:memory; do
		agrees_with_psi thrasher "${state%:*}" "${state#*:}"
	done
	agrees_with_psi direct io io
	agrees_with_psi direct cpu cpu
	expect "$(total ns stall "tid=$thrasher" state=mem 'site=[a-z_]*(high|charge)[a-z_]*')" -gt 0
	expect "$(total ns stall "tid=$direct" state=io 'site=[a-z_]*dio[a-z_]*')" -gt 0
	expect "$(total ns stall "$(in_cgroup thrasher)" 'state=(io|mem)' site=)" = 0
	expect "$(total other lost)" = 0
}

both_accountants_agree()
{
	! grep -q lockdown= /proc/cmdline || skip "lockdown refuses the module"
	[ "${PSISCOPE_EXPECT-}" ] || skip "needs the module"
	need stalls
	make_tree thrasher hog
	load cpu -c 0 -g "$TOP/hog"
	start_thrasher thrasher
	thrasher=$PID
	begin_tally both
	run_for 3 "$thrasher"
	end_tally
	for what in state=cpu state=io state=mem "holder=$WORKERS"; do
		agree "$what" "$(total ns via=bpf "tid=$thrasher" "$what")" \
			"$(total ns via=module "tid=$thrasher" "$what")"
	done
	for via in bpf module; do
		facts_with stall "via=$via" "tid=$thrasher" 'site=[^ ]+' |
			sed 's/.* state=//; s/ ns=.*//' | sort -u >"$via"
	done
	diff module bpf || fail "the sites differ"
}

# The hog has the CPU whenever the victim is throttled, and hardly ever else.
throttled_time_has_no_holder()
{
	make_tree limited hog
	echo +cpu >"$TOP/limited/cgroup.subtree_control"
	make_cgroup psiscope-test/limited/below
	echo 10000 100000 >"$TOP/limited/cpu.max"
	echo 1 >"$TOP/hog/cpu.weight"
	load cpu -c 0 -g "$TOP/hog"
	start_paused limited/below 0 sh -c "$SPIN"
	victim=$PID
	begin_tally bpf
	run_for 2 "$victim"
	end_tally
	agree "time with no holder" \
		$(($(total ns stall "tid=$victim" state=cpu) - $(total ns behind "tid=$victim"))) \
		$(($(awk '$1 == "throttled_usec" { print $2 }' "$TOP/limited/cpu.stat") * 1000)) 10
}

# With these weights a wait lasts for many seconds. Only the seed can begin it, and only a read
# can name its holder.
a_wait_from_before_the_start_counts()
{
	make_tree victim hog
	echo 10000 >"$TOP/hog/cpu.weight"
	echo 1 >"$TOP/victim/cpu.weight"
	start_paused victim 0 sh -c "$SPIN"
	victim=$PID
	kill -CONT "$victim"
	start_paused hog 0 sh -c "$SPIN"
	hog=$PID
	kill -CONT "$hog"
	spawn psiscope-tally bpf >tally 2>&1
	TALLY=$PID
	await grep -q . tally
	! grep -q 'waits for some task that gets no CPU' tally || skip "$(cat tally)"
	sleep 1
	end_tally
	expect "$(total ns stall "tid=$victim" state=cpu)" -ge 900000000
	expect "$(total ns behind "tid=$victim" "holder=$hog" holder_comm=sh)" -ge 300000000
}

# schedstat counts a wait when the task gets the CPU, however often it has moved.
migrations_and_moves_count_once()
{
	local before turns

	need_cpus 2
	make_tree one other hogs
	load cpu -n 2 -c 0 -g "$TOP/hogs"
	load cpu -n 2 -c 1 -g "$TOP/hogs"
	start_paused one 0 sh -c "$SPIN"
	victim=$PID
	read -r _ before turns <"/proc/$victim/schedstat"
	begin_tally ledgers
	kill -CONT "$victim"
	for mask in 2 1 2 1 2 1 2 1 2 1 2 1 2 1 2 1; do
		taskset -p "$mask" "$victim" >/dev/null
	done
	pause "$victim"
	turns=$(($(cut -d ' ' -f 3 "/proc/$victim/schedstat") - turns))
	echo "$victim" >"$TOP/other/cgroup.procs"
	run_for 0.5 "$victim"
	end_tally
	agree wait "$(total ns stall "tid=$victim" state=cpu)" $(($(waited "$victim") - before)) 20
	expect "$(total count stall "tid=$victim" "$(in_cgroup one)" state=cpu)" = "$turns"
	expect "$(total max_ns stall "tid=$victim" "$(in_cgroup one)" state=cpu)" -ge \
		$(($(total ns stall "tid=$victim" "$(in_cgroup one)" state=cpu) / turns))
	agree "after the move" "$(total ns stall "$(in_cgroup other)" state=cpu)" \
		$(($(stalled "$TOP/other/cpu.pressure") * 1000))
}

# One at a time runs in the cgroup, so their waits do not overlap.
tasks_that_exit_count_under_their_last_names()
{
	make_tree jobs hog
	load cpu -c 0 -g "$TOP/hog"
	begin_tally bpf
	for _ in $(seq 20); do
		start_paused jobs 0 awk 'BEGIN { for (i = 0; i < 2000; i++); }'
		kill -CONT "$PID"
		wait "$PID"
	done
	end_tally
	agrees_with_psi jobs cpu cpu
	expect "$(facts_with stall "$(in_cgroup jobs)" comm=awk state=cpu | wc -l)" = 20
}

# Twice as many tasks as there are slots come and go, while nothing frees any.
overflow_is_counted_and_passes()
{
	[ "${PSISCOPE_TIER-}" = extra ] || skip "is of the tier extra"
	begin_tally bpf
	pause "$TALLY"
	stress-ng --quiet --pthread 1 --pthread-max 50 --pthread-ops 16384
	kill -CONT "$TALLY"
	sleep 1
	sh -c "$SPIN" &
	sleep 0.5
	kill $!
	end_tally
	expect "$(total no_room lost)" -ge 8192
	expect "$(total ns stall "tid=$!" state=cpu)" -gt 0
}

# No cgroup has io.stat here, and it is sync that has the pages written.
writeback_is_the_dirtiers()
{
	need_whole_disk /scratch
	make_cgroup psiscope-test
	TOP=$CGROUP
	start_paused . 0 dd if=/dev/zero of=/scratch/dirty bs=1M count=8
	at_exit rm /scratch/dirty
	writer=$PID
	begin_tally bpf
	kill -CONT "$writer"
	wait "$writer" 2>/dev/null
	sync
	end_tally
	agree written \
		"$(total wbytes traffic "tid=$writer" comm=dd "$(in_cgroup .)" "disk=$DEVICE")" \
		$((8 << 20))
}

time_under_io_max_is_told_from_time_on_the_disk()
{
	need_whole_disk /scratch
	make_tree held free
	dd if=/dev/zero of=/scratch/read bs=1M count=2 oflag=direct 2>/dev/null
	at_exit rm /scratch/read
	echo "$DEVICE rbps=$((1 << 20))" >"$TOP/held/io.max"
	echo "$DEVICE rbps=$((1 << 40))" >"$TOP/free/io.max"
	begin_tally bpf
	for name in held free; do
		start_paused "$name" 0 dd if=/scratch/read of=/dev/null bs=256k iflag=direct 2>/dev/null
		kill -CONT "$PID"
		wait "$PID"
	done
	end_tally
	for name in held free; do
		expect "$(total rbytes traffic "$(in_cgroup "$name")")" = \
			"$(pair rbytes "$DEVICE" <"$TOP/$name/io.stat")"
	done
	expect "$(total held traffic "$(in_cgroup free)")" = 0
	expect "$(total held traffic "$(in_cgroup held)")" -ge 1000000000
	expect "$(total held traffic "$(in_cgroup held)")" -le \
		"$(total ns stall "$(in_cgroup held)" 'state=(io|cpu)')"
}

run_cases a_wait_agrees_with_schedstat_and_names_the_holder \
	each_state_agrees_with_the_cgroups_pressure both_accountants_agree \
	throttled_time_has_no_holder a_wait_from_before_the_start_counts \
	migrations_and_moves_count_once tasks_that_exit_count_under_their_last_names \
	overflow_is_counted_and_passes writeback_is_the_dirtiers \
	time_under_io_max_is_told_from_time_on_the_disk
