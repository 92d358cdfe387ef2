# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Damaged copies of a stopped guest's RAM and dumps, and --vmlinux as the remedy.

# Where the guest itself says that things are.
learn_symbols()
{
	local names

	names=$(cd "$TOP/tools/psiscope/source/image" &&
		sed -En 's/^\t(\[SYM.*= )?"(\w+)",$/\2/p' kernel/symbols.c arch/x86_64.c | xargs)
	ask "printf '%s\n' $names _text kallsyms_names init_top_pgt __log_buf >/tmp/names;" \
		"awk 'NR == FNR { want[\$1]; next } \$3 in want' /tmp/names /proc/kallsyms" >symbols
	text_at=0x$(ask cat /proc/iomem | sed -n 's/^ *\(.*\)-.* : Kernel code/\1/p')
}

address() { awk -v name="$1" '$3 == name { print "0x" $1 }' symbols; }
physical() { echo $(($(address "$1") - $(address _text) + text_at)); }

# offset STRUCT MEMBER
offset() { pahole -F btf -C "$1" btf | sed -En "s|.* $2( __attr.*)?; */\* *([0-9]+) .*|\2|p" | grep .; }

# make_vmlinux FILE BUILD_ID [SYMBOL TO LEAVE OUT]: as linked, so without KASLR.
make_vmlinux()
{
	local slide=$(($(address _text) - 0xffffffff81000000)) value name

	{
		echo '.section .BTF; .incbin "btf"'
		echo '.section .note.gnu.build-id, "a", @note; .long 4, 20, 3; .asciz "GNU"'
		fold -w 2 <<<"$2" | sed 's/^/.byte 0x/'
		while read -r value _ name; do
			[[ $name == "${3-}" ]] ||
				printf '.set %s, %#x\n' "$name" $((0x$value - (0x$value < 0 ? slide : 0)))
		done <symbols
	} | as -o "$1"
}

# damaged OFFSET PRODUCER COMMAND...: run COMMAND while "copy" has the producer's
# output at OFFSET.
damaged()
{
	eval "$2" >bytes
	peek ram "$1" "$(stat -c %s bytes)" >original
	# shellcheck disable=SC2064 # $1 is gone by then
	trap "poke copy $1 <original" EXIT
	poke copy "$1" <bytes
	"${@:3}"
}

# renamed SED_SCRIPT COMMAND...: the same, with names of the BTF replaced.
renamed() { damaged "$(physical __start_BTF)" "LC_ALL=C sed -z '$1' btf" "${@:2}"; }

# blames_the_cut FILE [LENGTH]...: at these lengths, and at some thirty others.
blames_the_cut()
{
	local size length lengths=("${@:2}") shortest=1

	size=$(stat -c %s "$1")
	# RAM has no signature: it takes this much to tell it from text.
	[[ $1 != *ram ]] || shortest=64
	[[ $1 != *ram || $ROW_ARCH != arm64 ]] || shortest=$((2 ** 23 + 1))
	for ((length = shortest; length < size; length = length * 2 + 1)); do
		lengths+=("$length")
	done
	for length in {1..10}; do
		lengths+=($((size * (length * 10 - 1) / 100)))
	done
	cp --sparse=always "$1" short
	for length in $(printf '%s\n' "${lengths[@]}" | sort -rn); do
		truncate -s "$length" short
		refuses 'it is cut short.* again' short
		! grep -E 'corrupt|stale|vmlinux' said || fail "at $length bytes"
	done
}

# With its VMCOREINFO at the start, the kernel is found and then loses one part at a time.
cut_within_the_kernel()
{
	local symbol lengths=()

	cp --sparse=always ram early.ram
	peek ram "$(vmcoreinfo_at ram)" 4096 | poke early.ram $((0x20000))
	same early.ram
	for symbol in _text kallsyms_names __start_BTF __stop_BTF init_task init_top_pgt max_pfn; do
		lengths+=($(($(physical $symbol) + 1)))
	done
	blames_the_cut early.ram "${lengths[@]}"
}

swapped()
{
	raw copy --cgroup /quiet >snapshot
	[[ $(pair total.avgs cpu_some <snapshot) == $(pair total.poll cpu_full <inside) ]]
	[[ $(pair cpu0.times cpu_full <snapshot) == $(pair cpu0.times cpu_some <inside) ]]
	[[ $(pair cpu0.times_prev.poll cpu_full <snapshot) == \
		$(pair cpu0.times_prev.avgs cpu_some <inside) ]]
}

# A list whose first entry leads back to itself.
circle()
{
	local head=$(($(address cgrp_dfl_root) + children))

	{ le64 "$(address __log_buf)"; le64 "$head"; } | poke copy "$(physical __log_buf)"
	says 2 'children of cgroup 1 are corrupt: a list is broken' check --from copy
}

foreign()
{
	head -c 4096 plain.elf >foreign.elf
	printf '\xf3' | poke foreign.elf 18
	refuses 'not the dump of an x86-64 or arm64 machine' foreign.elf
}

marked_incomplete()
{
	cp plain.kdump short
	printf '\11' | poke short $((0x1a8))
	refuses 'cut short: makedumpfile has marked' short
}

# A header that asks for a bitmap of 8 GiB.
greedy()
{
	cp plain.kdump short
	printf '\0\0\40\0' | poke short $((0x1b4))
	truncate -s 9G short
	refuses 'dump is corrupt' short
	! grep stall said
}

survives() { "$PSISCOPE" show --from "$1" >/dev/null || (($? == 2)); }

# A first note of nearly 4 GiB, and program headers of no size, which crash libkdumpfile 0.5.1.
bad_sizes()
{
	cp plain.elf short
	printf '\371' | poke short $(($(readelf -lW short | awk '$1 == "NOTE" { print $2 }') + 7))
	survives short
	printf '\0' | poke short 54
	survives short
}

# This ruins the copy.
shrinks()
{
	rm -f recording
	{ until [[ -s recording ]]; do sleep 0.1; done; truncate -s 0 copy; } &
	says 2 'cut short while it was open' record --from copy --duration 100 -o recording
}

damage_cases()
{
	local id children names zeros='head -c 64 /dev/zero' file

	cp --sparse=always ram copy
	id=$(peek ram "$(vmcoreinfo_at ram)" 4096 | sed -n 's/^BUILD-ID=//p')
	children=$(offset cgroup_root cgrp)
	children=$((children + $(offset cgroup_subsys_state children)))
	names=$(physical kallsyms_names)
	make_vmlinux vmlinux "$id"
	make_vmlinux other "$(tr 0-9a-f 1-9a-f0 <<<"$id")"
	make_vmlinux psi-less "$id" psi_system

	try 'no symbols: refused' damaged "$names" "$zeros" refuses 'kallsyms.*--vmlinux' copy
	try 'no symbols: --vmlinux serves' damaged "$names" "$zeros" same copy --vmlinux vmlinux
	try 'no BTF: refused' damaged "$(physical __start_BTF)" "$zeros" refuses 'BTF.*--vmlinux' copy
	for file in vmlinux btf; do
		try "no BTF: --vmlinux $file serves" \
			damaged "$(physical __start_BTF)" "$zeros" same copy --vmlinux $file
	done
	try "another kernel's vmlinux is refused" refuses 'build id' ram --vmlinux other
	try 'a vmlinux that is none is refused' refuses 'neither' ram --vmlinux inside
	try 'a missing symbol is named' refuses 'psi_system.*CONFIG_PSI' ram --vmlinux psi-less
	try 'a missing member is named' renamed 's/^times_prev$/times_gone/' \
		refuses 'no member psi_group_cpu.times_prev' copy
	try 'a missing enumerator is named' renamed 's/^PSI_AVGS$/PSI_GONE/' \
		refuses 'no enumerator PSI_AVGS' copy
	try 'the indices are those of the BTF' renamed \
		's/^PSI_AVGS$/PSI_POLL/; t; s/^PSI_POLL$/PSI_AVGS/
		s/^PSI_CPU_SOME$/PSI_CPU_FULL/; t; s/^PSI_CPU_FULL$/PSI_CPU_SOME/' swapped

	try 'corrupt: psi_system' damaged $(($(physical psi_system) + $(offset psi_group pcpu))) \
		'le64 8' refuses 'psi_system is corrupt' copy
	try 'corrupt: a wild pointer' damaged $(($(physical cgrp_dfl_root) + children)) \
		'le64 0xffffe00000000000' says 2 'corrupt: a pointer' check --from copy
	try 'corrupt: a circular list' damaged $(($(physical cgrp_dfl_root) + children)) \
		"le64 $(address __log_buf)" circle
	try 'corrupt: the task list only costs the recount' \
		damaged $(($(physical init_task) + $(offset task_struct tasks))) 'le64 0' \
		says 0 'task-count # SKIP' check --ktap --from copy
	try 'corrupt: a size in the header' greedy
	try 'corrupt: sizes in an ELF dump crash nothing' bad_sizes
	try 'cut: while it is open' shrinks

	for file in ram plain.elf; do
		try "cut anywhere: $file" blames_the_cut $file
	done
	for file in plain.kdump plain.flat; do
		try "cut anywhere: $file" blames_the_cut $file $(($(stat -c %s $file) - 1))
	done
	try 'cut anywhere: RAM that keeps its VMCOREINFO' cut_within_the_kernel
	try 'cut: makedumpfile ran out of space' marked_incomplete
	truncate -s 64G zeros
	tail -c 8M plain.kdump >noise
	try 'not Linux: 64 GiB of zeros' refuses 'not Linux' zeros
	try 'not Linux: noise' refuses 'not Linux' noise
	try 'not a dump: a program' refuses 'not a dump' "$PSISCOPE"
	try 'not x86-64 or arm64' foreign
	rm -f copy short early.ram zeros noise
}
