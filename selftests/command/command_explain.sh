#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The first lines of "psiscope explain" must give the cause. These cases need an
# otherwise idle machine.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

# Set FIRST to the first cause. A guest that its host holds up has a late
# aggregator as well, which is true but not what is asked here.
explain()
{
	start=$(date +%s)
	run 0 psiscope explain "$@"
	if grep -q ' are a gap: ' out; then
		! grep -q ' are a gap: a CPU was copied' out || skip "a CPU stood still in an update"
		[ $(($(date +%s) - start)) -ge 4 ] || fail "nothing accounts for this: $(cat out)"
		skip "the machine stood still for seconds"
	fi
	FIRST=$(sed '/^aggregator-late /,+1d' out | awk 'NR > 1 && !/^  / { exit } 1')
	note "$FIRST"
}

says() { expect_match "$FIRST" "$1"; }

# figure KEY: the whole percent that follows these words.
figure() { echo "$FIRST" | sed -n "s/.*$1 \([0-9]*\)\.[0-9]*%.*/\1/p"; }

iowait_without_a_disk()
{
	need psi
	psiscope-load uring -t 0.01 >/dev/null 2>err || { [ $? = 4 ] && skip "$(cat err)"; }
	load uring -c 0
	explain
	says "^io_some is .*: load-uring \($WORKERS\) holds iowait"
	[ "$(nproc)" = 1 ] || says '^  CPU 0 stalled .* the weight'
	expect "$(figure 'io_some is')" -ge 50
}

throttled_cgroup_and_hidden_cpu_full()
{
	need cgroups
	make_cgroup psiscope-test cpu
	echo 25000 100000 >"$CGROUP/cpu.max"
	load cpu -c 0 -g "$CGROUP"
	explain
	says '^cpu_some is .*: cgroup /psiscope-test is runnable with nothing on the CPU'
	says 'raw cpu_full grew by [1-9].* hides it as 0'
	expect "$(figure 'so for')" -ge 40
	expect "$(grep ^full /proc/pressure/cpu | pair total)" = 0
}

a_crowded_cgroup_is_not_called_throttled()
{
	need cgroups
	make_cgroup psiscope-test
	load cpu -c 0 -n 3
	load cpu -c 0 -g "$CGROUP"
	explain --cgroup "$CGROUP"
	says "^cpu_some is .*: load-cpu \($WORKERS\) competes for a CPU"
}

a_busy_cpu_dilutes_the_stall()
{
	need cgroups
	need_cpus 2
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	explain --cgroup "$CGROUP"
	says '^  CPU 0 stalled .* nearly all the weight, 100.00%'
	expect "$(figure 'cpu_some is')" -ge 80

	load cpu -c 1 -g "$CGROUP"
	explain --cgroup "$CGROUP"
	says '^  CPU 0 stalled .*, with [345][0-9]\...% of the weight'
	says '^  Its share of the result'
	expect "$(figure 'CPU 0 stalled')" -ge 80
	expect "$(figure 'cpu_some is')" -le 80
}

averaged_in()
{
	psiscope show --raw --cgroup "$CGROUP" >raw
	[ "$(pair cpu_some avg.total <raw)" -ge "$1" ]
}

stale_trigger_before_it_fires()
{
	need cgroups
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	await averaged_in 1200000000
	stop "$PID"
	inject defer "$(cgroup_id "$CGROUP")" 60000

	chmod a+w "$CGROUP/cpu.pressure"
	spawn su -s /bin/sh nobody -c \
		"exec 3<>$CGROUP/cpu.pressure; echo some 1000000 2000000 >&3; exec sleep 300"
	await grep -q "^trigger cgroup=$(cgroup_id "$CGROUP") " "$PSISCOPE/triggers"
	explain
	says '^stale-trigger in cgroup /psiscope-test: .*seeded from total.PSI_POLL., 0 ns'
}

avg10_trails_a_step()
{
	need cgroups
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	await averaged_in 1
	explain --cgroup "$CGROUP"
	says '^  avg10 trails at .*; the last sample was .*, and the backlog is [0-9]'
	expect "$(figure 'last sample was')" -gt "$(($(figure 'trails at') + 15))"
}

run_cases iowait_without_a_disk throttled_cgroup_and_hidden_cpu_full \
	a_crowded_cgroup_is_not_called_throttled a_busy_cpu_dilutes_the_stall \
	stale_trigger_before_it_fires avg10_trails_a_step
