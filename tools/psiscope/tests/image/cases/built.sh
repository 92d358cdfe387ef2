# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A 7.x kernel that has IRQ time accounting and HZ=1000, but no BTF.

# One object of the scheduler, compiled again with its types, stands for DWARF.
make_btf()
{
	row 7.x
	kernel
	mkdir types
	printf '#include <%s>\n' kernel/sched/build_utility.c asm/realmode.h >types/types.c
	printf '%s\n' 'obj-y := types.o' \
		"ccflags-y := -g -fno-eliminate-unused-debug-types -I$KERNEL_DIR/source" >types/Kbuild
	logged types.log make -C "$KERNEL_DIR/build/" "${KMAKE[@]}" "M=$PWD/types" types.o
	pahole --btf_encode_detached built.btf --skip_encoding_btf_enum64 types/types.o
}

with_irq()
{
	grep -q ' hz=1000 ' inside
	grep -q '^total.avgs .* irq_full=[1-9]' inside
	agrees ram --vmlinux built.btf
}

with_types()
{
	{ "$PSISCOPE" check --json --from ram --vmlinux built.btf || true; } | names_count quiet 1 1 0
}

make_btf
rm -f ram
start_guest 7.x 384
ask make_quiet
ask record quiet >inside
try 'built without BTF: refused' refuses 'no BTF.*--vmlinux' ram
try 'built with IRQ time: every stored field of a quiet group' with_irq
try 'built: a running count that is too high' too_high quiet 1 with_types
end_guest
