#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# The command on /proc/kcore. KCORE_CHECKS sets how many checks are made under load.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

# All of a raw snapshot that does not depend on when it was taken.
stored() { grep -E '^(group|total|avg\.[0-9t]|cpu[0-9]+\.(times|tasks|prev))'; }

# passed_over ERE COMMAND...: through COMMAND, show gives that cause, and uses the files.
passed_over()
{
	local cause="$1"

	shift
	unload_module
	run 0 "$@" psiscope show
	expect_match "$(cat out)" '^Source: files'
	expect_match "$(grep -A1 '^--source kcore would add' out)" "^  But .*$cause"
}

# Keep every CPU busy with tasks, stalls, cgroups and triggers that come and go.
turmoil()
{
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	spawn_in "$CGROUP" sh -c 'while :; do /bin/true; done'
	load io -g "$CGROUP" -d "${PSI_TEST_DIR:-.}"
	at_exit "[ ! -d $CGROUP/job ] || remove_cgroup $CGROUP/job"
	spawn sh -c "trap exit TERM; while :; do
		mkdir -p $CGROUP/job
		sh -c 'echo 0 >$CGROUP/job/cgroup.procs; exec 3<>$CGROUP/job/cpu.pressure
			echo some 1000 2000000 >&3; cat /proc/pressure/cpu >/dev/null'
		rmdir $CGROUP/job 2>/dev/null
	done"
	make_cgroup psiscope-memory memory
	load memory --high 16 -g "$CGROUP" -d "${PSI_TEST_DIR:-.}"
}

raw_values_equal_the_modules()
{
	need_kcore
	need_injector
	need cgroups
	make_cgroup psiscope-test
	psiscope-load cpu -n 2 -c 0 -g "$CGROUP" -t 0.1 >/dev/null
	inject defer "$(cgroup_id "$CGROUP")" 0
	inject defer "$(cgroup_id "$CGROUP")" 60000
	psiscope show --raw --source module --cgroup "$CGROUP" | stored >wanted
	expect "$(pair cpu_some total.avgs <wanted)" -gt 0

	# As on a machine whose cgroups are not where they usually are.
	mkdir unified
	run 0 with_mounts "mount --bind $CGROUP_ROOT unified" \
		psiscope show --raw --source kcore --cgroup "$PWD/unified/psiscope-test"
	expect_match "$(cat err)" 'Source: kcore'
	expect "$(stored <out)" = "$(cat wanted)"
}

explain_names_the_cgroup_and_its_tasks()
{
	need_kcore
	unload_module
	make_cgroup psiscope-test
	make_cgroup psiscope-test/idle
	make_cgroup psiscope-test/web
	load cpu -n 2 -c 0 -g "$CGROUP"
	run 0 psiscope explain --verbose --stalls none
	expect_match "$(cat out)" '^Source: kcore'
	expect_match "$(cat out)" '^/psiscope-test/web loses ([5-9][0-9]|100)\..* to cpu-(contention|affinity)'
	for worker in $(echo "$WORKERS" | tr , ' '); do
		expect_match "$(cat out)" "^  task load-cpu \($worker\) on CPU 0"
	done
}

a_recording_has_what_the_kernel_prints()
{
	need_kcore
	unload_module
	make_cgroup psiscope-test
	run 0 psiscope record -c "$CGROUP" -o file -- sh -c \
		"psiscope-load cpu -n 2 -c 0 -g $CGROUP -t 0.2 >/dev/null
		cat $CGROUP/cpu.pressure >last"
	run 0 psiscope show --raw --from file
	expect_match "$(cat err)" 'Source: recording, made from kcore'
	expect "$(pair total some <last)" -gt 0
	expect $(($(pair cpu_some total.avgs <out) / 1000)) = "$(pair total some <last)"
}

planted_errors_are_found()
{
	need_kcore
	faulty_cgroup mem_some 500
	id=$(cgroup_id "$CGROUP")
	inject defer "$id" 60000
	inject count "$id" 0 running 1
	at_exit "inject count $id 0 running -1"
	run 1 psiscope check --source kcore -- \
		sh -c "$OVERSAMPLE; echo avg $id io_some 204801 >${PSISCOPE}_inject/fault"
	expect_match "$(cat out)" '^error: underflow in cgroup /psiscope-test: .* -500 ns'
	expect_match "$(cat out)" '^error: avg-range in cgroup /psiscope-test: '
	expect_match "$(cat out)" '^error: task-count in cgroup /psiscope-test: .* CPU 0 is 1, .* 0'
	expect_match "$(cat out)" '^failed: 3 errors'
}

no_false_error_under_load()
{
	local checks=0

	need_kcore
	turmoil
	while [ "$checks" -lt "${KCORE_CHECKS:-200}" ]; do
		run 0 psiscope check --source kcore --json --duration 20
		checks=$((checks + $(sed -n 's/^  "samples": "\(.*\)",$/\1/p' out)))
	done
	note "$checks checks"
}

a_wrong_count_is_found_under_load()
{
	need_kcore
	make_cgroup psiscope-empty
	id=$(cgroup_id "$CGROUP")
	inject count "$id" 0 running 1
	at_exit "inject count $id 0 running -1"
	turmoil
	run 1 psiscope check --source kcore --duration 5
	expect_match "$(cat out)" '^error: task-count in cgroup /psiscope-empty: '
	expect_match "$(cat out)" '^failed: 1 error,'
}

a_closed_kcore_is_explained()
{
	[ -e /proc/kcore ] || skip "needs /proc/kcore"
	passed_over 'only root can read /proc/kcore$' as_nobody
	passed_over 'needs CAP_SYS_RAWIO' unshare -r
	passed_over 'is masked here' with_mounts 'mount --bind /dev/null /proc/kcore'
	refused 'there is no /proc/kcore; .*CONFIG_PROC_KCORE' \
		with_mounts 'mount -t tmpfs none /proc' psiscope show --source kcore
}

missing_types_are_explained()
{
	local hide='mount -t tmpfs none /sys/kernel/btf'

	need_kcore
	passed_over 'CONFIG_DEBUG_INFO_BTF, give --vmlinux' with_mounts "$hide"
	cat /sys/kernel/btf/vmlinux >btf
	run 0 with_mounts "$hide" psiscope show --source kcore --vmlinux btf

	head -c 4096 btf >short
	passed_over 'libbpf cannot parse' with_mounts 'mount --bind short /sys/kernel/btf/vmlinux'
}

missing_symbols_are_explained()
{
	local knob=/proc/sys/kernel/kptr_restrict

	need_kcore
	sed '/ _etext$/q' /proc/kallsyms >text
	passed_over 'without CONFIG_KALLSYMS_ALL' with_mounts 'mount --bind text /proc/kallsyms'
	passed_over 'may mask it' with_mounts 'mount --bind /dev/null /proc/kallsyms'
	at_exit "echo $(cat "$knob") >$knob"
	echo 2 >"$knob"
	passed_over 'hides its addresses; .*kptr_restrict' env
}

an_old_kernel_is_explained()
{
	ls /proc/kcore /sys/kernel/btf/vmlinux >/dev/null 2>&1 || skip "needs /proc/kcore and BTF"
	before_6_1 || skip "needs a kernel older than 6.1"
	passed_over "Linux $(uname -r) is too old" env
}

with_psi_off()
{
	grep -qw psi=0 /proc/cmdline || skip "needs a boot with psi=0"
	need_kcore
	refused 'PSI is switched off .*psi=1$' psiscope show --source kcore
}

with_cgroup_pressure_off()
{
	grep -qw cgroup_disable=pressure /proc/cmdline ||
		skip "needs a boot with cgroup_disable=pressure"
	need_kcore
	make_cgroup psiscope-test
	refused 'cgroup_disable=pressure' psiscope show --source kcore --cgroup "$CGROUP"
	run 0 psiscope check --source kcore
}

# It lasts until the next boot, so this comes last.
lockdown_is_explained()
{
	[ "${PSISCOPE_DISPOSABLE-}" ] || skip "locks the kernel down; set PSISCOPE_DISPOSABLE=1"
	[ -e /proc/kcore ] || skip "needs /proc/kcore"
	mkdir security
	mount -t securityfs none security || skip "needs securityfs"
	at_exit "umount $PWD/security"
	[ -e security/lockdown ] || skip "needs the lockdown security module"
	echo confidentiality >security/lockdown
	passed_over 'the kernel is locked down' env
}

set -- raw_values_equal_the_modules explain_names_the_cgroup_and_its_tasks \
	a_recording_has_what_the_kernel_prints planted_errors_are_found
[ "${PSISCOPE_TIER-}" = quick ] ||
	set -- "$@" no_false_error_under_load a_wrong_count_is_found_under_load \
		a_closed_kcore_is_explained missing_types_are_explained \
		missing_symbols_are_explained an_old_kernel_is_explained with_psi_off \
		with_cgroup_pressure_off lockdown_is_explained
run_cases "$@"
