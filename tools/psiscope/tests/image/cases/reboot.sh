# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Two boots into the same RAM, the second among the remains of the first.

# The new kernel reuses the page, so put the old text where it is found first.
plant() { poke ram $((0x20000)) <old; }

five_levels()
{
	grep -aq 'NUMBER(pgtable_l5_enabled)=1' old
	agrees ram
}

stuck_sequence()
{
	ask inject sequence quiet 1
	raw ram --cgroup /quiet >snapshot
	ask inject sequence quiet 1
	[[ $(pair cpu0.state coherent <snapshot)$(pair cpu1.state coherent <snapshot) == 10 ]]
}

psi_bug()
{
	says 0 '^ok 5 psi-bug$' check --ktap --from ram
	ask 'contend doomed; sleep 0.2; inject count doomed 0 running -1; empty doomed'
	says 1 '^not ok 5 psi-bug$' check --ktap --from ram
}

# A boot of another version may overwrite no more of the old kernel than this.
stale_without_trampoline()
{
	local low=$((0x80000)) size=$((0x20000))

	says 0 'Linux 6\.1' show --from ram
	cp --sparse=always ram remains
	head -c $size /dev/zero | poke remains $low
	refuses 'stale.*trampoline' remains
	head -c $size /dev/zero | tr '\0' '\10' | poke remains $low
	refuses 'stale.*another boot' remains
	rm remains
}

rm -f ram
# Emulation has five levels on any host.
ACCEL=tcg start_guest 6.1 384 --qemu=-cpu --qemu=qemu64,+la57
ask make_quiet
ask record quiet >inside
peek ram "$(vmcoreinfo_at ram)" 4096 >old
try '6.1, five levels: every stored field of a quiet group' five_levels
try '6.1: an odd sequence is marked' stuck_sequence
try '6.1: a running count that is too high' too_high quiet 1 finds_count ram quiet 1 1 0
try '6.1: psi_bug is found' psi_bug
end_guest
try 'a kernel is stale once the trampoline is not its own' stale_without_trampoline

start_guest 7.x-stock 384 --bare
plant
ask contend busy
try '7.x, beside a stale VMCOREINFO: the total lies between two readings' brackets
try '7.x: it is the kernel that runs' says 0 "Linux $(ask uname -r | tr + .)" show --from ram
try '7.x: check' says 0 '^(ok|incomplete): 0 errors.* 2 groups' check --from ram
qmp stop
raw ram >reference
dump new.elf elf
try '7.x: ELF' same new.elf
end_guest
rm new.elf

# Again the same kernel: its release does not tell the old one from the new.
head -c 4096 /dev/zero | poke ram $((0x20000))
peek ram "$(vmcoreinfo_at ram)" 4096 >old
start_guest 7.x-stock 384 --bare -a psi=0
plant
try 'psi=0, though an earlier boot had PSI' refuses 'switched off.*psi=1' ram
end_guest
