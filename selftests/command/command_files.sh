#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The command on the pressure files. No case needs the module.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

[ -e /proc/pressure/cpu ] || skip "PSI is off"

# Make a cgroup that is stalled on CPU 0 for good, below an idle one, TOP.
stalled_cgroup()
{
	make_cgroup psiscope-test
	TOP=$CGROUP
	make_cgroup psiscope-test/idle
	make_cgroup psiscope-test/web
	load cpu -n 2 -c 0 -g "$CGROUP"
}

# with_cpu_file TEXT COMMAND...: as on a kernel whose /proc/pressure/cpu says TEXT.
with_cpu_file()
{
	local zeros='avg10=0.00 avg60=0.00 avg300=0.00 total=0'

	mkdir -p pressure
	printf 'some %s\nfull %s\n' "$zeros" "$zeros" | tee pressure/io >pressure/memory
	printf '%s\n' "$1" >pressure/cpu
	shift
	with_mounts 'mount --bind pressure /proc/pressure' "$@"
}

row() { awk -v state="$1" '$1 == state && $2 ~ /%/ { print $2, $3, $4, $NF }' out; }

explain_names_the_cgroup_for_anyone()
{
	stalled_cgroup
	run 0 as_nobody psiscope explain
	expect_match "$(cat out)" '^/psiscope-test/web loses ([5-9][0-9]|100)\..* in cpu_some'
	expect_match "$(cat out)" '^Source: files'
	expect "$(grep -c '^--source \(kcore\|module\) would add ' out)" = 2
}

show_has_the_numbers_of_the_files()
{
	make_cgroup psiscope-test
	psiscope-load cpu -n 2 -c 0 -g "$CGROUP" -t 0.3 >/dev/null
	run 0 as_nobody psiscope show --cgroup psiscope-test
	expect "$(row cpu_some | cut -d' ' -f4)" -gt 0
	expect "$(row cpu_some | cut -d' ' -f4)" = "$(pair total some <"$CGROUP/cpu.pressure")"

	run 0 with_cpu_file 'some avg10=100.00 avg60=7.05 avg300=0.01 total=18446744073709551' \
		psiscope show --source files
	expect "$(row cpu_some)" = '100.00% 7.05% 0.01% 18446744073709551'
}

what_the_files_lack_is_absent()
{
	stalled_cgroup
	for view in 'show --json' 'show --prometheus' 'explain --json'; do
		# shellcheck disable=SC2086
		run 0 psiscope $view --source files
		# The tasks of a reason or a note are from /proc.
		sed -i '/^  "reasons"/,/^  "states"/d' out
		expect_match "$(cat out)" cpu_some
		expect "$(grep -Ec 'cpu_full|"raw"|poll|"cpus?"|cpu=|backlog|"hz"|"tasks"|_age_' out)" = 0
	done
}

a_later_kernel_may_add_keys_and_lines()
{
	run 0 with_cpu_file 'some avg10=1.50 avg60=2.00 avg300=3.00 total=42 max=7
most avg10=9.00 avg60=9.00 avg300=9.00 total=9' psiscope show --source files
	expect "$(row cpu_some)" = '1.50% 2.00% 3.00% 42'
}

a_strange_file_is_an_error()
{
	for text in '' 'some avg10=1.50' 'some avg10=1.50 avg60=2.00 avg300=3.00 total=4x'; do
		refused "the pressure file cpu: '$text' is not" \
			with_cpu_file "$text" psiscope show --source files
	done
}

nothing_weaker_is_used_unasked()
{
	chmod 777 .
	refused 'only root .* --source kcore' as_nobody psiscope check
	refused 'only root' as_nobody psiscope show --raw
	refused 'only root .* --source files' as_nobody psiscope record -d 0 -o file
	refused 'only root .* --source files' as_nobody psiscope plot -d 2 -o file
	[ ! -e file ] || fail "a file was left"

	refused 'check needs --source module or kcore' psiscope check --source files
	refused 'raw needs --source module or kcore' psiscope show --raw --source files
	refused 'at most once a second' psiscope record --source files --rate 1.1 -d 0 -o file
}

in_a_container()
{
	local inside

	stalled_cgroup
	inside="mount --bind $TOP $CGROUP_ROOT"
	run 0 with_mounts "$inside" psiscope explain --source files
	expect_match "$(cat out)" '^/web loses .* in cpu_some to an unknown cause'
	expect_match "$(cat out)" '^Only a part of the cgroups is mounted'

	# Its own cgroup stands in for a system that it cannot see.
	run 0 with_mounts "$inside; mount -t tmpfs none /proc/pressure" psiscope explain --source files
	expect_match "$(cat out)" '^/web loses .* in cpu_some to an unknown cause'
	run 0 with_mounts "$inside; mount -t tmpfs none /proc/pressure" psiscope show --source files
	expect_match "$(cat out)" "^Cgroup / \(id $(cgroup_id "$TOP")\)"
}

without_the_cgroup_mount()
{
	make_cgroup psiscope-test
	run 0 with_mounts "umount -l $CGROUP_ROOT" psiscope explain --source files
	refused 'cgroup v2 is not mounted' \
		with_mounts "umount -l $CGROUP_ROOT" psiscope show --source files -c psiscope-test
}

a_closed_cgroup_is_counted()
{
	stalled_cgroup
	chmod 700 "$CGROUP"
	run 0 as_nobody psiscope explain --cgroup "$TOP"
	expect_match "$(cat out)" '^The pressure of 1 cgroup could not be read'
	refused 'no cgroup .* that this user can read' as_nobody psiscope show --cgroup "$CGROUP"
}

a_group_that_is_switched_off_has_no_number()
{
	make_cgroup psiscope-test
	[ -e "$CGROUP/cgroup.pressure" ] || skip "needs cgroup.pressure, from Linux 6.1"
	echo 0 >"$CGROUP/cgroup.pressure"
	refused 'switched off for cgroup /psiscope-test' psiscope show --source files -c "$CGROUP"

	# /proc/pressure goes on printing the totals as they were left.
	at_exit "echo 1 >$CGROUP_ROOT/cgroup.pressure"
	echo 0 >"$CGROUP_ROOT/cgroup.pressure"
	refused 'switched off for cgroup /;' psiscope show --source files
}

a_recording_outlasts_its_cgroup()
{
	make_cgroup psiscope-test
	run 0 psiscope record --source files -c "$CGROUP" -o file -- sh -c \
		"psiscope-load cpu -n 2 -c 0 -g $CGROUP -t 1 >/dev/null; sleep 3
		cat $CGROUP/cpu.pressure >last; rmdir $CGROUP"
	expect_match "$(cat err)" 'cgroup /psiscope-test was removed'
	run 0 psiscope show --from file
	expect_match "$(cat out)" '^Source: recording, made from files'
	expect "$(row cpu_some | cut -d' ' -f4)" -gt 0
	expect "$(row cpu_some | cut -d' ' -f4)" -le "$(pair total some <last)"
}

run_cases explain_names_the_cgroup_for_anyone show_has_the_numbers_of_the_files \
	what_the_files_lack_is_absent a_later_kernel_may_add_keys_and_lines \
	a_strange_file_is_an_error nothing_weaker_is_used_unasked in_a_container \
	without_the_cgroup_mount a_closed_cgroup_is_counted \
	a_group_that_is_switched_off_has_no_number a_recording_outlasts_its_cgroup
