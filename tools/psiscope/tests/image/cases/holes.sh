# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Three NUMA nodes and two DIMMs in one file, around three holes. One is AMD's,
# below 1 TiB, which QEMU keeps clear by moving all RAM above 4 GiB past it.

# In MiB. Each CPU's node has a DIMM, which the kernel prefers to low memory.
# The kernel takes a DIMM only if it is as aligned as the end of the other RAM.
low=256 high=2176 dimm=128
boot=$((low + high))

four_banks()
{
	diff - <(ask cat /proc/iomem | sed -En 's/^([0-9a-f]{9,})-.* : System RAM/\1/p') <<-END
		10000000000
		10100000000
		10800000000
	END
	agrees ram
}

recounts() { says 0 '^ok [0-9]+ task-count$' check --ktap --from "$1"; }

# blanked MIB: the results above depended on the DIMM at this offset.
blanked()
{
	cp --sparse=always ram copy
	head -c ${dimm}M /dev/zero | poke copy $(($1 << 20))
	! (recounts copy) || fail 'the DIMM holds nothing that is read'
}

only_some_files()
{
	local mib

	cp --sparse=always ram copy
	for mib in $((boot + dimm)) $boot; do
		truncate -s "${mib}M" copy
		refuses 'cut short.*NUMA nodes or DIMMs.*join them' copy
	done
}

rm -f ram
truncate -s $((boot + 2 * dimm))M ram
options=(
	-smp sockets=2 -m 'slots=2,maxmem=1100G'
	-cpu 'qemu64,phys-bits=48' -machine "max-ram-below-4g=${low}M"
	-object "$(backend low $low 0)" -numa 'node,nodeid=0,memdev=low,cpus=0'
	-object "$(backend high $high $low)" -numa 'node,nodeid=1,memdev=high'
	-numa 'node,nodeid=2,cpus=1'
	-object "$(backend a $dimm $boot)" -device 'pc-dimm,memdev=a,node=0,addr=0x10100000000'
	-object "$(backend b $dimm $((boot + dimm)))"
	-device 'pc-dimm,memdev=b,node=2,addr=0x10800000000'
)
# Emulation is an AMD CPU on any host.
ACCEL=tcg start_machine 6.12 $boot -a memhp_default_state=online_kernel "${options[@]/#/--qemu=}"
ask 'make_quiet; sleepers asleep'
ask record quiet >inside
try 'four banks: every stored field of a quiet group' four_banks
try 'four banks: a running count that is too high' too_high quiet 1 finds_count ram quiet 1 1 0
crash_guest
try 'four banks: every task is counted' recounts ram
try 'four banks: the first DIMM is read' blanked $boot
try 'four banks: the second DIMM is read' blanked $((boot + dimm))
try 'four banks: a file without the DIMMs is refused' only_some_files
raw ram >reference
dump holes.flat kdump-zlib
end_guest
try 'four banks: the dump equals the RAM' same holes.flat
rm -f ram copy holes.flat
