#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What only a reboot undoes. Other tests would fail afterwards, so this script's
# name sorts last.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

SECURITY=/sys/kernel/security

need_disposable()
{
	[ "${PSISCOPE_DISPOSABLE-}" ] ||
		skip "can harm the running kernel; set PSISCOPE_DISPOSABLE=1 to allow that"
}

kernel_warned() { dmesg | grep -q 'psi: task underflow!'; }

kernels_one_warning_is_remembered()
{
	need_disposable
	need cgroups
	[ "$(info psi_bug)" != unknown ] || skip "needs CONFIG_KALLSYMS_ALL"
	expect "$(info psi_bug)" = no
	make_cgroup psiscope-test
	spawn_in "$CGROUP" taskset 1 sh -c ': >spinning; while :; do :; done'
	await test -f spinning
	inject count "$(cgroup_id "$CGROUP")" 0 running -1
	stop "$PID"
	await kernel_warned
	expect "$(info psi_bug)" = yes
	expect_match "$(cat "$PSISCOPE"/check)" '^psi-bug severity=error '
	expect "$(pair status result <"$PSISCOPE"/check)" = failed
}

# No unsigned module loads under lockdown, so it is raised afterwards.
files_are_readable_under_lockdown()
{
	need_disposable
	need cgroups
	if [ -d "$SECURITY" ] && ! grep -q " $SECURITY " /proc/mounts; then
		mount -t securityfs securityfs "$SECURITY"
		at_exit "umount $SECURITY"
	fi
	[ -f "$SECURITY"/lockdown ] || skip "needs CONFIG_SECURITY_LOCKDOWN_LSM"
	grep -qF '[integrity]' "$SECURITY"/lockdown || echo integrity >"$SECURITY"/lockdown

	# A file of the kernel's that can be written shows that it is in force.
	! cat /sys/kernel/debug/sched/verbose >out 2>err || fail "debugfs is not locked down"
	expect_match "$(cat err)" 'not permitted'

	for file in info snapshot total avg percpu snapshot.bin pressure cgroups tasks check; do
		cat "$PSISCOPE/$file" >out
		[ -s out ] || fail "$file is empty"
	done
	cat "$PSISCOPE"/triggers >out
	dd if="$PSISCOPE"/cgroup of=out bs=16M count=1 skip=1 2>err
	expect "$(pair id group <out)" = 1
	[ "$(info watch)" = present ] || return 0
	exec 3<"$PSISCOPE"/watch
	cat /proc/pressure/cpu "$PSISCOPE"/events >out
	expect "$(pair watching counters <out)" = 1
	expect "$(pair aggregations counters <out)" -gt 0
}

run_cases kernels_one_warning_is_remembered files_are_readable_under_lockdown
