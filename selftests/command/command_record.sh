#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# "psiscope record" against a running kernel.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

samples() { sed -n 's/.* \([0-9][0-9]*\) \(whole \)*samples.*/\1/p' err; }

a_full_disk_leaves_the_whole_records()
{
	need psi
	mkdir disk
	mount -t tmpfs -o size=256k none disk
	at_exit "umount $PWD/disk"
	run 2 psiscope record --rate 1000 -o disk/file
	expect_match "$(cat err)" 'No space left on device; it is cut short after'
	written=$(samples)
	run 0 psiscope show --from disk/file
	expect "$(samples)" -eq "$written"
}

a_signal_reaches_the_command_and_ends_the_file()
{
	need psi
	psiscope record -o file -- sh -c 'echo $$ >pid; exec sleep 300' 2>log &
	await test -s pid
	kill -TERM $!
	run 2 wait $!
	expect_match "$(cat log)" 'killed by signal 15'
	[ ! -d "/proc/$(cat pid)" ] || fail "the command lives on"
	run 0 psiscope show --from file
	expect "$(cat err)" = ''
}

a_removed_cgroup_leaves_a_whole_file()
{
	need cgroups
	make_cgroup psiscope-test
	run 0 psiscope record --cgroup "$CGROUP" -o file -- rmdir "$CGROUP"
	expect_match "$(cat err)" 'cgroup /psiscope-test was removed'
	run 0 psiscope check --from file
	expect_match "$(cat out)" '^Not examined: .* the cgroup was removed'
	run 0 psiscope show --from file
	expect "$(cat err)" = ''
	expect_match "$(cat out)" '^Cgroup /psiscope-test '
}

an_underflow_is_recorded()
{
	need watch
	faulty_cgroup io_some 371
	run 0 psiscope record -o file -- sh -c "$OVERSAMPLE; $AGGREGATE"
	run 1 psiscope check --from file
	expect_match "$(cat out)" '^error: underflow .* io_some delta of -371 ns on CPU 0'
}

growth() { echo $(($(pair "$1" "$2" <after) - $(pair "$1" "$2" <before))); }

# On one CPU the weights cancel, so the total must grow by just what the
# aggregator takes. Set LOST to the difference, in ns.
lost_during()
{
	cat "$PSISCOPE/snapshot" >before
	# shellcheck disable=SC2016
	run 0 sh -c 'renice -n -20 -p $$ && exec "$@"' sh "$@"
	cat "$PSISCOPE/snapshot" >after
	LOST=$((($(growth cpu_some cpu0.times_prev.avgs) - $(growth cpu_some total.avgs)) &
		0xffffffff))
	RESULT="the total grew by $(growth cpu_some total.avgs) ns and lost $LOST ns"
}

recording_keeps_the_totals_that_polling_loses()
{
	need watch
	[ "$(pair cpus <"$PSISCOPE/snapshot")" = 1 ] || skip "needs a boot with nr_cpus=1"
	load cpu -n 2

	lost_during psiscope record --rate 1000 --duration 3 -o file
	note "record: $(samples) samples in 3 s; $RESULT"
	expect "$(samples)" -ge 30
	expect "$LOST" -eq 0

	# Shell builtins only, since a fork would take longer than a jiffy.
	mkfifo never
	# shellcheck disable=SC2016
	lost_during sh -c 'n=0; trap "echo \$n; exit 0" USR1
		{ sleep 3; kill -USR1 $$; } &
		while :; do
			read -r line </proc/pressure/cpu
			read -r -t 0.001 line <>never
			n=$((n + 1))
		done'
	note "polling: $(cat out) reads in 3 s; $RESULT"
	[ "$LOST" != 0 ] || [ "$(cat out)" -gt $((4 * $(info hz))) ] ||
		skip "this machine cannot read twice in a jiffy"
	expect "$LOST" -gt 0
}

run_cases a_full_disk_leaves_the_whole_records a_signal_reaches_the_command_and_ends_the_file \
	a_removed_cgroup_leaves_a_whole_file an_underflow_is_recorded \
	recording_keeps_the_totals_that_polling_loses
