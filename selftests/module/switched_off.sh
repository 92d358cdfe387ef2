#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the kernel's command line can switch off. Each case needs a boot of its own.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

need_boot() { grep -qw -- "$1" /proc/cmdline || skip "needs a boot with $1"; }

expect_unsupported()
{
	for file; do
		! cat "$PSISCOPE/$file" >out 2>err || fail "$file can be read"
		expect_match "$(cat err)" 'not supported'
		[ ! -s out ] || fail "$file printed something"
	done
}

psi_off_gives_the_reason_and_no_number()
{
	need_boot psi=0
	load_module psiscope
	expect_match "$(info psi)" '^absent psi-disabled .*psi=1'
	for part in irq cgroups watch stalls; do
		expect_match "$(info "$part")" '^absent [a-z-]+ .'
	done
	expect "$(info kernel_clamp)" = unknown
	expect "$(info period_ns)$(info clamp_ns)$(info psi_bug)" = ''
	expect_unsupported snapshot total avg percpu snapshot.bin pressure cgroups cgroup \
		tasks triggers check watch events stalls
	! { echo 1 >/sys/module/psiscope/parameters/watch; } 2>err || fail "the watcher is on"
	rmmod psiscope
}

cgroup_pressure_off_leaves_the_system()
{
	need_boot cgroup_disable=pressure
	need psi
	expect_match "$(info cgroups)" '^absent cgroup-disabled .*cgroup_disable'
	expect_unsupported cgroups cgroup
	expect "$(tail -n 1 "$PSISCOPE"/snapshot)" = end

	# A task in a cgroup is then counted in the system's group alone.
	make_cgroup psiscope-test
	spawn_in "$CGROUP" sh -c 'while :; do :; done'
	await grep -q . "$CGROUP/cgroup.procs"
	await grep -q "^task tid=$PID .* cgroup=1 " "$PSISCOPE"/tasks
	expect_match "$(cat "$PSISCOPE"/check)" '^result .* errors=0 .* groups=1( |$)'
	cat "$PSISCOPE"/triggers
}

irq_accounting_off_reads_a_real_zero()
{
	need_boot tsc=noirqtime
	need irq
	expect "$(info irq_accounting)" = off
	psiscope-load irq -t 1 >/dev/null
	cat /proc/pressure/cpu "$PSISCOPE"/snapshot >out
	expect "$(pair irq_full total.avgs <out)" = 0
	expect "$(pair irq_full cpu0.times <out)" = 0
	expect "$(pair nonidle cpu0.times <out)" != 0
}

run_cases psi_off_gives_the_reason_and_no_number cgroup_pressure_off_leaves_the_system \
	irq_accounting_off_reads_a_real_zero
