# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# RAM on both sides of the PCI hole, a DIMM, and the mutexes of PREEMPT_RT.

held_lock()
{
	ask inject hold quiet avgs 300000
	says 0 'locked=0 .*unlocked=avgs( |$)' show --raw --from ram --cgroup /quiet
	ask 'echo release >/sys/kernel/debug/psiscope_inject/fault; record quiet' >/dev/null
	agrees ram
}

# As in a kdump kernel, which has no map of the RAM. The running kernel has no more use for it.
without_map()
{
	local at

	learn_symbols
	at=$(physical boot_params)
	((at < 2 ** 32)) || at=$((at - 2 ** 30))
	[[ $(peek ram $((at + 0x202)) 4) == HdrS ]]
	printf '\0' | poke ram $((at + 0x1e8))
	agrees ram
}

rm -f ram
start_guest 6.12-rt 3584
ask make_quiet
ask record quiet >inside
try 'PREEMPT_RT, hole at 3 GiB: every stored field of a quiet group' agrees ram
try 'PREEMPT_RT: a running count that is too high' too_high quiet 1 finds_count ram quiet 1 1 0
try 'PREEMPT_RT: a held lock is marked' held_lock
try "without the firmware's map, the hole is searched for" without_map
end_guest

rm ram
truncate -s $((2816 + 128))M ram
start_guest 6.12 2816 --bare -a 'cgroup_disable=pressure tsc=unstable' \
	--qemu={-machine,q35,-m,'slots=1,maxmem=8G',-object,"$(backend dimm 128 2816)"} \
	--qemu={-device,'pc-dimm,memdev=dimm,addr=0x180000000'}
ask contend busy
try 'holes at 2 GiB and below a DIMM, unstable clock: the total lies between two readings' brackets
try 'cgroup_disable=pressure: only the system has a group' \
	says 0 '^(ok|incomplete): 0 errors.* 1 group' check --from ram --duration 1
end_guest
rm ram
