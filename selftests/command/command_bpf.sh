#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The command without the module, which then accounts stalls through BPF.

# shellcheck source=explain_lib.sh
. "$(dirname "$0")/explain_lib.sh"
# shellcheck source=flight_lib.sh
. "$(dirname "$0")/flight_lib.sh"

[ -e /proc/pressure/cpu ] || skip "PSI is off"
need_bpf
unload_module
T=/psiscope-test

stalls_were_via() { expect_match "$(grep '^  "stalls_via"' out)" "\"$1\""; }

# The kernel lists what its JIT has compiled among its symbols.
has_programs() { grep -q 'bpf_prog_[0-9a-f]*_after_change' /proc/kallsyms; }
has_no_programs() { ! has_programs; }

victim_behind_hog()
{
	make_tree victim hog
	load cpu -c 0 -g "$TOP/hog"
	HOG=$WORKERS
	load cpu -c 0 -g "$TOP/victim"
}

thrash()
{
	load memory --high 8 -g "$TOP/thrasher" -d /scratch
	await counts "$TOP/thrasher/memory.events" high 1
}

explain_names_the_holder_and_so_does_its_recording()
{
	victim_behind_hog
	ask --output saved
	stalls_were_via bpf
	has reason "cgroup=$T/victim" "kind=$BEHIND" "task0.tid=$WORKERS" "culprit.tid=$HOG"
	run 0 psiscope explain --json --since 0 --from saved
	stalls_were_via bpf
	flatten <out >facts
	has reason "cgroup=$T/victim" "culprit.tid=$HOG"
}

explain_names_the_site_of_a_memory_stall()
{
	make_tree thrasher
	thrash
	ask
	has reason "cgroup=$T/thrasher" state=mem_some kind=memory-high 'site=[a-z_]+'
}

# CAPS is a list for util-linux's setpriv. That of busybox cannot change the user.
with_capabilities()
{
	/usr/bin/setpriv --reuid=65534 --regid=65534 --clear-groups \
		--inh-caps="$CAPS" --ambient-caps="$CAPS" "$@"
}

two_capabilities_are_enough_and_give_no_site()
{
	/usr/bin/setpriv --help 2>&1 | grep -q reuid || skip_outside_the_kit "needs util-linux's setpriv"
	make_tree thrasher
	thrash
	at_exit "echo $(cat /proc/sys/kernel/kptr_restrict) >/proc/sys/kernel/kptr_restrict"
	echo 1 >/proc/sys/kernel/kptr_restrict
	# shellcheck disable=SC3045
	ulimit -l 32768
	CAPS=+bpf,+perfmon AS=with_capabilities ask --stalls bpf
	has reason "cgroup=$T/thrasher" state=mem_some "task0.tid=$WORKERS"
	lacks reason 'site=[^ ]+'
	CAPS=+bpf refused 'CAP_BPF with CAP_PERFMON$' with_capabilities psiscope explain --stalls bpf
}

a_user_is_told_why_in_one_line()
{
	victim_behind_hog
	run 0 as_nobody psiscope explain
	expect_match "$(cat out)" "^$T/(victim|hog) loses"
	expect "$(grep -c 'BPF needs root' out)" = 1
	AS=as_nobody ask
	stalls_were_via none
}

# In the boot that is locked down for confidentiality.
a_refusal_takes_one_line()
{
	grep -q lockdown=confidentiality /proc/cmdline || skip "needs lockdown=confidentiality"
	[ -e /sys/kernel/security/lockdown ] || mount -t securityfs none /sys/kernel/security
	run 0 psiscope explain
	expect "$(grep -c 'refuses the BPF programs: .*confidentiality' out)" = 1
	expect "$(cat err)" = ''
	refused 'stalls bpf cannot be used: .*confidentiality' psiscope explain --stalls bpf
}

a_choice_that_cannot_work_changes_nothing()
{
	refused 'stalls module cannot be used: the module is not loaded' \
		psiscope record --all --stalls module -o night
	refused 'stalls module cannot be used' psiscope check --stalls module --max cpu=1% -- touch ran
	expect "$(echo *)" = 'err out' "what the refused commands have left"
	ask --stalls none
	stalls_were_via none
}

a_budget_names_the_holder()
{
	victim_behind_hog
	run 1 psiscope check --json --cgroup "$T/victim" --max cpu=5% --duration 1.5
	stalls_were_via bpf
	expect_match "$(cat out)" "\"tid\": $HOG,"
}

nothing_stays_after_kill_9()
{
	await has_no_programs
	record --stalls bpf
	has_programs || fail "the recorder has no programs"
	kill -KILL "$RECORDER"
	await has_no_programs
}

# The stalls would otherwise just seem to have ceased.
a_recorder_ends_when_its_programs_are_gone()
{
	local status=0

	record --stalls bpf
	xargs kill -KILL <"/proc/$RECORDER/task/$RECORDER/children"
	wait "$RECORDER" || status=$?
	expect "$status" = 2
	expect_match "$(cat recorder.err)" 'which held the BPF programs, has been killed'
}

run_cases explain_names_the_holder_and_so_does_its_recording \
	explain_names_the_site_of_a_memory_stall two_capabilities_are_enough_and_give_no_site \
	a_user_is_told_why_in_one_line a_refusal_takes_one_line \
	a_choice_that_cannot_work_changes_nothing a_budget_names_the_holder \
	nothing_stays_after_kill_9 a_recorder_ends_when_its_programs_are_gone
