# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# RAM on both sides of the PCI hole, and the mutexes of PREEMPT_RT.

held_lock()
{
	ask inject hold quiet avgs 300000
	says 0 'locked=0 .*unlocked=avgs( |$)' show --raw --from ram --cgroup /quiet
	ask 'echo release >/sys/kernel/debug/psiscope_inject/fault; record quiet' >/dev/null
	agrees ram
}

rm -f ram
start_guest 6.12-rt 3584
ask make_quiet
ask record quiet >inside
try 'PREEMPT_RT, hole at 3 GiB: every stored field of a quiet group' agrees ram
try 'PREEMPT_RT: a running count that is too high' too_high quiet 1 finds_count ram quiet 1 1 0
try 'PREEMPT_RT: a held lock is marked' held_lock
end_guest

rm ram
start_guest 6.12 2816 --bare --qemu=-machine --qemu=q35 -a 'cgroup_disable=pressure tsc=unstable'
ask contend busy
try 'hole at 2 GiB, unstable clock: the total lies between two readings' brackets
try 'cgroup_disable=pressure: only the system has a group' \
	says 0 '^(ok|incomplete): 0 errors.* 1 group' check --from ram --duration 1
end_guest
rm ram
