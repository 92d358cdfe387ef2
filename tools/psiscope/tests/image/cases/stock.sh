# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One boot of 6.12: running, stopped, dumped in every form, and crashed.

# Time passes for an active state, and never so that a delta looks negative.
progresses()
{
	local i now first last=0

	for ((i = 0; i < 100; i++)); do
		raw ram --cgroup /busy >snapshot
		now=$(pair cpu0.state now <snapshot)
		((now >= last)) || fail "the clock went back from $last to $now"
		last=$now
		! grep -Eq 'pending.avgs.*=42[0-9]{8}( |$)' snapshot || late ||
			fail "$(<snapshot)"
	done
	# Nothing changes in this group, so its own fields do not tell the time.
	first=$(raw ram --cgroup /waiting | pair cpu1.state now)
	ask sleep 0.1
	(($(raw ram --cgroup /waiting | pair cpu1.state now) > first))
}

# A delta near 2^32 is honest if the host kept the guest waiting for as long.
late() { (($(pair avg.clock now <snapshot) - $(pair avg.clock last_update <snapshot) > 4 * 10 ** 9)); }

recorded()
{
	rm -f recording
	"$PSISCOPE" record --from ram --cgroup /busy --rate 200 --duration 1 -o recording
	says 0 '^(ok|incomplete): 0 errors' check --from recording
	says 0 'clock=stored' show --raw --from recording
	"$PSISCOPE" record --all --from ram --rate 5 --duration 2 -o recording --force
	says 0 ' cpu_some  /busy$' episodes --from recording
}

kcore_agrees()
{
	diff <(stored <inside) \
		<(ask 'psiscope show --raw --from /proc/kcore --cgroup /quiet 2>/dev/null' | stored)
}

# Within one process, which no copy of a page would survive.
kcore_moves()
{
	local first last

	ask rm -f /tmp/moves
	ask psiscope record --from /proc/kcore --cgroup /busy --rate 20 --duration 1 -o /tmp/moves
	first=$(ask psiscope show --raw --from /tmp/moves --at 0 | pair cpu0.state now)
	last=$(ask psiscope show --raw --from /tmp/moves | pair cpu0.state now)
	((last > first))
}

by_makedumpfile()
{
	makedumpfile -F -d 1 "$1" crash.core >crash.made
	same crash.made
	blames_the_cut crash.made
}

no_false_error()
{
	ask churn
	says 0 '^(ok|incomplete): 0 errors' check --from ram --duration 3
	for _ in {1..10}; do
		qmp stop
		says 0 '^(ok|incomplete): 0 errors' check --from ram
		qmp cont
	done
}

# Each member's declaration, offset and size, or each enumerator and its value.
layout()
{
	pahole -F "$1" -C "$2" "$3" | sed -En 's/ __attribute__\(\(.*\)\)//; s/[[:space:]]+/ /g
		/; \/\*|=/p' | grep .
}

module_layout()
{
	local type

	row 6.12
	kernel
	for type in psi_group psi_group_cpu psi_trigger psi_window \
		psi_states psi_aggregators psi_task_count; do
		layout dwarf $type "$BUILD/modules/module/psiscope.ko" >compiled
		layout btf $type btf >running
		diff <(flatten <compiled) <(flatten <running)
	done
}

# BTF has one dimension where C has two; the sizes are compared all the same.
flatten() { sed 's/\[[0-9]*\]//g' | awk '!seen[$0]++'; }

has_note() { readelf -n "$1" | grep VMCOREINFO; }
without_note() { ! has_note "$1" || fail "$1 has a note"; same "$1"; }
with_note() { has_note "$1"; same "$1"; }

read_only()
{
	strace -o calls -e trace=openat,mmap "$PSISCOPE" show --from ram >/dev/null
	grep '"ram", O_RDONLY' calls
	! grep 'PROT_WRITE, MAP_SHARED' calls
}

finding() { says 1 "$1" check --json --from crash.elf && tr -d ' \n' <said | grep -E "$2"; }

rm -f ram
start_guest 6.12 384 "$(driver_option 6.12 qemu_fw_cfg)"
ask 'make_stale_trigger; make_quiet; mkdir waiting'
ask psiscope-load uring -b -t 1000 -c 1 -g /sys/fs/cgroup/waiting >/dev/null
ask record quiet >inside
learn_symbols
try 'running: every stored field of a quiet group' agrees ram
try '/proc/kcore: every stored field of a quiet group' kcore_agrees
try 'running: the file is opened read-only' read_only
try 'running: a stale trigger is found' says 0 '^# warning: stale-trigger' check --ktap --from ram
try 'running: and its cgroup is named' says 0 '^warning: .*/armed' check --from ram
ask contend busy
try 'running: the total lies between two readings inside' brackets
try 'running: the stored clock advances, and no delta is negative' progresses
try 'running: record' recorded
try '/proc/kcore: time passes' kcore_moves
try 'running: explain names the busy cgroup' says 0 /busy explain --from ram
try 'running or stopped: no false error while cgroups and tasks come and go' no_false_error
qmp cont
ask 'touch /tmp/enough; empty busy'

qmp stop
raw ram >reference
dump plain.elf elf
dump plain.flat kdump-zlib
makedumpfile -R plain.kdump <plain.flat >/dev/null
try 'stopped: every stored field of a quiet group' agrees ram
try 'ELF: without a note' without_note plain.elf
try 'ELF: every stored field of a quiet group' agrees plain.elf
try 'ELF: explain names the task in iowait' says 0 load-uring explain --from plain.elf
try 'kdump: flattened' same plain.flat
try 'kdump: compressed' same plain.kdump
peek ram "$(physical __start_BTF)" $(($(address __stop_BTF) - $(address __start_BTF))) >btf
try "the module's compiled layout equals the kernel's BTF" module_layout
damage_cases
rm plain.*

qmp cont
ask insmod /qemu_fw_cfg.ko
dump crash.elf elf
for_makedumpfile crash.elf before.core
ask 'inject hold armed avgs 300000; inject count quiet 1 memstall_running 3'
# The oversample is provable for 4 s from the new group's first update.
crash_guest 'mkdir spike; inject oversample spike 1 io_some avgs 500'
raw ram >reference
dump crash.elf elf
dump crash.flat kdump-zlib
end_guest
for_makedumpfile crash.elf crash.core
try 'ELF: with a note' with_note crash.elf
try 'kdump: with a note' same crash.flat
try 'makedumpfile: a flattened kdump with LZO' by_makedumpfile -l
try 'makedumpfile: a flattened ELF dump' by_makedumpfile -E
try 'makedumpfile: ended before it was done' unfinished crash.core
try 'makedumpfile: what a filter takes is blamed on it' filtered crash.core
try 'any page that a dump lacks is blamed on it' any_page_lacking crash.elf
split_cases crash.core before.core
try 'panicked: check names the underflow' finding underflow \
	'"path":"/spike".*"cpu":"1","state":"io_some","aggregator":"avgs","delta":"-500"'
try 'panicked: check names the task count' finding task-count \
	'"path":"/quiet".*"cpu":"1","counter":"memstall_running","value":"3","holders":"0"'
try 'panicked: and nothing else' says 1 '^failed: 2 errors' check --from crash.elf
try 'panicked: a lock that was held proves nothing' \
	says 1 'stuck-lock # SKIP' check --ktap --from crash.elf
rm -f crash.* before.core filtered short
