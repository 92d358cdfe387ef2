# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU's "virt": 6.1, whose kallsyms has only functions, and 7.x with other page tables.

# makedumpfile reads only dumps of the architecture that it was built for.
arm64_makedumpfile()
{
	local root emulator

	root=$("$VM/fetch" --closure bookworm arm64 makedumpfile | xargs "$VM/fetch" bookworm arm64)
	emulator=$("$VM/fetch" bookworm amd64 qemu-user-static)/usr/bin/qemu-aarch64-static
	mkdir -p arm64
	printf '#!/bin/sh\nexec %q -L %q %q "$@"\n' "$emulator" "$root" "$root/usr/bin/makedumpfile" \
		>arm64/makedumpfile
	chmod +x arm64/makedumpfile
}

made()
{
	local PATH=$PWD/arm64:$PATH

	rm -f made part.*
	makedumpfile --message-level 4 -c -d 1 note.core made
	agrees made
	split_up note.core part
	agrees part.2 --from part.3 --from part.1
	filtered note.core
}

# paging PAGE_SIZE BITS: as the guest's VMCOREINFO has them.
paging()
{
	peek ram "$(vmcoreinfo_at ram)" 4096 >info
	grep -ax "PAGESIZE=$1" info
	grep -ax "NUMBER(TCR_EL1_T1SZ)=$(printf %#x $((64 - $2)))" info
	brackets
}

# The first thing that a boot writes is the last page of the RAM: a table of the linear map.
overwritten()
{
	cp --sparse=always ram copy
	head -c 64K /dev/zero | poke copy $(($(stat -c %s ram) - 65536))
	refuses 'stale' copy
}

all_dumps()
{
	local file

	for file; do
		same "$file"
		says 0 '^(ok|incomplete): 0 errors.* 2 groups' check --from "$file"
	done
}

# newer ROW CPU PAGE_SIZE BITS: in the RAM of the boot before, with its VMCOREINFO.
newer()
{
	local name="$1, $3-byte pages, $4 bits"

	peek ram "$(vmcoreinfo_at ram)" 4096 >old
	LC_ALL=C grep -aboF OSRELEASE= ram | awk -F: '$1 % 4096 == 0 { print $1 }' |
		while read -r at; do printf - | poke ram "$at"; done
	start_guest "$1" 384 --bare "$(driver_option "$1" qemu_fw_cfg)" --qemu={-cpu,"$2"}
	ask contend busy
	try "$name: the total lies between two readings" paging "$3" "$4"
	ask insmod /qemu_fw_cfg.ko
	qmp stop
	dump note.elf elf
	dump note.flat kdump-zlib
	end_guest
	raw ram >reference
	try "$name: dumps" all_dumps note.elf note.flat
	cp --sparse=always ram copy
	poke copy $((0x20000)) <old
	try "$name: beside a stale VMCOREINFO" same copy
}

# The firmware puts the kernel elsewhere, keeps pieces of the RAM, and lets it have a DIMM.
with_firmware()
{
	local root options

	root=$("$VM/fetch" bookworm arm64 qemu-efi-aarch64)
	options=(
		-bios "$root/usr/share/qemu-efi-aarch64/QEMU_EFI.fd" -m 'slots=1,maxmem=8G'
		-object "memory-backend-file,id=dimm,size=128M,mem-path=$PWD/dimm,share=on"
		-device 'pc-dimm,memdev=dimm,addr=0x100000000'
	)
	start_guest arm64-7.x 384 --bare -a memhp_default_state=online_kernel "${options[@]/#/--qemu=}"
	ask contend busy
	qmp stop
	dump note.elf elf
	end_guest
	cat ram dimm >joined
	raw note.elf >reference
	try 'arm64, UEFI: the RAM joined with a DIMM, among the remains of 16 KiB pages' \
		all_dumps joined
	try 'arm64, UEFI: the RAM without its DIMM is refused' refuses 'cut short.*DIMMs' ram
	rm dimm joined
}

arm64_makedumpfile
rm -f ram
start_guest arm64 384 --no-programs "$(driver_option arm64 qemu_fw_cfg)"
ask 'make_stale_trigger; make_quiet'
ask record quiet >inside
try 'arm64, running: every stored field of a quiet group' agrees ram
try 'arm64, running: a stale trigger is found' says 0 '^warning: .*/armed' check --from ram
try 'arm64, running: a running count that is too high' \
	too_high quiet 1 finds_count ram quiet 1 1 0
ask contend busy
try 'arm64, running: the total lies between two readings inside' paging 4096 48
try 'arm64, running: explain names the busy cgroup' says 0 /busy explain --from ram
ask 'empty busy; inject count armed 1 iowait 2'
qmp stop
dump plain.elf elf
dump plain.flat kdump-zlib
qmp cont
ask insmod /qemu_fw_cfg.ko
qmp stop
dump note.elf elf
dump note.flat kdump-zlib
qmp cont
crash_guest
dump crash.elf elf
end_guest
for file in {plain,note}.{elf,flat}; do
	try "arm64, $file: every stored field of a quiet group" agrees "$file"
done
try 'arm64: check names the count that only all tasks disprove' \
	says 1 '^error: task-count in cgroup /armed: the iowait count of CPU 1 is 2' \
	check --from crash.elf
for_makedumpfile note.elf note.core
try 'arm64: makedumpfile, whole, split and filtered' made
try 'arm64: any page that a dump lacks is blamed on it' any_page_lacking crash.elf
for file in ram plain.flat; do
	try "arm64, cut anywhere: $file" blames_the_cut $file
done
try 'arm64: a kernel is stale once its linear map is overwritten' overwritten
rm -f plain.* part.* note.* crash.elf made filtered short

newer arm64-7.x cortex-a57 4096 48
newer arm64-7.x max,pauth=off,sve=off 4096 52
newer arm64-16k neoverse-n1 16384 47
newer arm64-16k max,pauth=off,sve=off 16384 52
with_firmware
rm -f ram copy note.*
