#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The command on a machine that is not set up for it.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

without_the_module()
{
	unload_module
	refused 'module is not loaded; type: sudo modprobe psiscope' psiscope show --source module
	refused 'module is not loaded; type: sudo modprobe psiscope.* --source kcore' psiscope check
	refused 'module is not loaded; .* --source kcore' psiscope check -- touch ran
	[ ! -e ran ] || fail "the command was run"
}

without_debugfs()
{
	need psi
	refused 'debugfs is not mounted; type: sudo mount -t debugfs' \
		unshare -m sh -c 'umount -l /sys/kernel/debug && psiscope check'
}

the_best_source_is_picked()
{
	need psi
	run 0 psiscope show --json
	expect_match "$(cat out)" '^  "via": "module",$'
	expect_match "$(cat out)" '^  "better": \[\],$'
	run 0 as_nobody psiscope show --json
	expect_match "$(cat out)" '^  "via": "files",$'
	expect "$(grep -c '"why_not": .*root' out)" = 2

	need_kcore
	unload_module
	run 0 psiscope show --json
	expect_match "$(cat out)" '^  "via": "kcore",$'
	expect_match "$(cat out)" '"why_not": "the module is not loaded'
}

without_the_cgroup_mount()
{
	need cgroups
	make_cgroup psiscope-test
	run 0 unshare -m sh -c "umount -l $CGROUP_ROOT && psiscope show --raw -c psiscope-test"
	expect "$(pair id group <out)" = "$(cgroup_id "$CGROUP")"
}

on_a_v1_hierarchy()
{
	need cgroups
	mkdir v1
	mount -t cgroup -o none,name=psiscope none v1 || skip "cgroup v1 cannot be mounted"
	at_exit "umount $PWD/v1"
	mkdir v1/job
	at_exit "rmdir $PWD/v1/job"
	refused 'v1 hierarchy, .*type: grep' psiscope show --cgroup "$PWD/v1/job"
	refused 'v1 hierarchy' psiscope show --cgroup job
}

with_psi_off()
{
	grep -qw psi=0 /proc/cmdline || skip "needs a boot with psi=0"
	load_module psiscope
	for view in show 'show --prometheus' explain check plot 'record -o file'; do
		# shellcheck disable=SC2086
		refused '^psiscope: psi is absent \(psi-disabled\): .*psi=1' psiscope $view
	done
	[ ! -e file ] || fail "record left a file"
	refused 'psi=1' psiscope show --source files
}

with_cgroup_pressure_off()
{
	grep -qw cgroup_disable=pressure /proc/cmdline ||
		skip "needs a boot with cgroup_disable=pressure"
	need psi
	make_cgroup psiscope-test
	refused '^psiscope: cgroups is absent \(cgroup-disabled\): [^;]*$' psiscope show -c "$CGROUP"
	run 0 psiscope explain
	expect_match "$(cat out)" '^This covers '
	refused 'cgroup_disable=pressure' psiscope show --source files -c "$CGROUP"
	run 0 psiscope explain --source files
	expect_match "$(cat out)" '^The pressure of 1 cgroup could not be read'
}

run_cases without_the_module without_debugfs the_best_source_is_picked \
	without_the_cgroup_mount on_a_v1_hierarchy with_psi_off with_cgroup_pressure_off
