#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# record --metrics: the causes and the culprits, against the kernel's own totals.

# shellcheck source=flight_lib.sh
. "$(dirname "$0")/flight_lib.sh"

# total ERE [FILE]: the sum of the series that match, in ms.
total() { awk -v wanted="$1" '$0 ~ wanted { sum += $NF } END { printf "%d\n", sum * 1000 }' "${2:-m.prom}"; }
reaches() { [ "$(total "$1")" -ge "$2" ]; }
spin_in() { spawn_in "$1" taskset 1 sh -c 'while :; do :; done'; }

# only_rises OLD NEW
only_rises()
{
	awk '/^psiscope_.*_total/ { if (NR == FNR) old[$1] = $2; else new[$1] = $2 }
	END { for (series in old) if (new[series] < old[series]) { print series; exit 1 } }' "$@"
}

the_causes_add_up_to_the_pressure()
{
	local top kernel victim='cgroup="/psiscope-test/victim",state="cpu_some"' hog spinner

	make_cgroup psiscope-test cpu
	top=$CGROUP
	echo +cpu >"$top/cgroup.subtree_control"
	make_cgroup psiscope-test/idle
	make_cgroup psiscope-test/hog
	make_cgroup psiscope-test/victim
	umask 077
	record --metrics m.prom
	await test -s m.prom
	expect "$(stat -c %a m.prom night | xargs)" = '644 600'

	spin_in "$top/hog"
	hog=$PID
	spin_in "$top/victim"
	spinner=$PID
	await reaches "^psiscope_blame.*$victim,culprit=\"/psiscope-test/hog\"" 2000
	cp m.prom earlier
	stop "$hog"
	echo 20000 100000 >"$top/victim/cpu.max"
	await reaches "$victim,kind=\"cpu-limit\"" 2000
	stop "$spinner"
	sleep 2
	stop_recorder

	kernel=$(($(stalled "$top/victim/cpu.pressure") / 1000))
	expect "$(total "^psiscope_cause.*$victim")" -ge $((kernel * 9 / 10))
	expect "$(total "^psiscope_cause.*$victim")" -le $((kernel * 11 / 10))
	expect "$(total "^psiscope_blame.*$victim")" -le "$(total "$victim,kind=\"cpu-(contention|affinity)")"
	only_rises earlier m.prom
	! grep -E 'test/idle|\bsh\b' m.prom || fail "it names an idle cgroup, or a task"
	expect "$(echo m.prom*)" = m.prom
}

what_is_refused_is_unchanged()
{
	echo precious >notes
	set -- psiscope record --duration 1
	refused 'notes exists, and has no metrics' "$@" --all -o night --metrics notes
	refused 'cannot create a file beside' "$@" --all -o night --metrics no/m.prom
	refused 'no regular file' "$@" --all -o night --metrics /dev/null
	refused 'name the same file' "$@" --all -o night --metrics ./night
	refused 'goes with --all' "$@" -o night --metrics m.prom
	refused 'notes exists; name another' "$@" --all -o notes --metrics m.prom
	expect "$(echo *) $(cat notes)" = 'err notes out precious'
}

a_frozen_disk_delays_no_sample()
{
	local end

	need_disk
	record --stalls none --metrics "$DISK/m.prom"
	await test -s "$DISK/m.prom"
	fsfreeze --freeze "$PSI_TEST_DIR"
	sleep 9
	fsfreeze --unfreeze "$PSI_TEST_DIR"
	end=$(date +%s)
	stop_recorder
	expect "$(longest_interval night "$end")" -le 4000
	expect "$(sed -n 's/^psiscope_last_sample[a-z_]* //p' "$DISK/m.prom")" -ge $((end - 4))
}

listed() { grep -o '^psiscope_cause[^,]*' m.prom | sort -u | grep -c "$1" || true; }
lists() { [ "$(listed "$1")" = "$2" ]; }
all_have_joined() { [ "$(cat "$CGROUP"/*/cgroup.procs | wc -l)" = 230 ]; }

# It takes over two minutes.
the_series_are_bounded_and_go_after_their_cgroups()
{
	local child

	make_cgroup psiscope-test
	at_exit "find $CGROUP -mindepth 1 -type d | xargs -r rmdir"
	(cd "$CGROUP" && seq 230 | xargs mkdir)
	record --stalls none --metrics m.prom
	echo 1 >"$CGROUP/cgroup.freeze"
	at_exit "touch $PWD/stop; echo 0 >$CGROUP/cgroup.freeze"
	for child in "$CGROUP"/*/; do
		# shellcheck disable=SC2016
		sh -c 'echo 0 >"$0/cgroup.procs"; until [ -e stop ]; do :; done' "$child" &
	done
	await all_have_joined
	echo 0 >"$CGROUP/cgroup.freeze"
	sleep 10
	touch stop
	await grep -q 'populated 0' "$CGROUP/cgroup.events"
	await reaches 'cgroup="other"' 1000
	expect "$(listed 'cgroup="/')" = 200
	cp m.prom earlier
	rmdir "$CGROUP"/*/
	sleep 100
	only_rises earlier m.prom
	sleep 15
	await lists 'test/' 0
	expect "$(total 'cgroup="other"')" -ge "$(total 'cgroup="other"' earlier)"
}

if [ "${PSISCOPE_TIER-}" = extra ]; then
	run_cases the_series_are_bounded_and_go_after_their_cgroups
fi
run_cases the_causes_add_up_to_the_pressure what_is_refused_is_unchanged \
	a_frozen_disk_delays_no_sample
