# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# What scenes are staged with. Whatever these start or change is undone by clear_stage.

CGROUPS=$(findmnt -n -o TARGET -t cgroup2)
# Copies of the system's disk: one that QEMU holds to 12 MiB/s, and one to 200 requests a second.
NARROW=/dev/vdd
SLOW=/dev/vde
# Blank disks: one with no limit, and one for 200 requests a second.
FAST=/dev/vda
BLANK=/dev/vdf
UNDO=/run/lab-undo
UNITS=/run/lab-units

# undo COMMAND: have the shell run it at the end of the scene, the latest first.
undo() { echo "$*" >>$UNDO; }

# await SECONDS COMPLAINT COMMAND...
await()
{
	local end=$((SECONDS + $1))

	until "${@:3}" >/dev/null; do
		((SECONDS < end)) || { echo "$2"; return 1; }
		sleep 2
	done
}

# start UNIT [PROPERTY=VALUE]... COMMAND...
start()
{
	local unit=$1 properties=(-p TimeoutStopSec=2 -p StandardOutput=null)

	while shift && [[ $1 == [A-Z]*=* ]]; do
		properties+=(-p "$1")
	done
	printf '%s\n' "$unit" >>$UNITS
	systemd-run -q --collect --unit "$unit" "${properties[@]}" -- "$@"
}

# start_installed UNIT [PROPERTY=VALUE]...: one that came with its package.
start_installed()
{
	printf '%s\n' "$1" >>$UNITS
	systemctl start "$1"
	(($# == 1)) || set_property "$@"
}

set_property() { systemctl set-property --runtime "$@"; }

set_sysctl()
{
	undo "sysctl -qw ${2:-${1%=*}=$(sysctl -n "${1%=*}")}"
	sysctl -qw "$1"
}

number_of() { lsblk -nd -o MAJ:MIN "$1" | tr -d ' '; }

# use_disk DEVICE [MOUNT-OPTION]...: mount it on /mnt.
use_disk()
{
	mount "${@:2}" "$1" /mnt
	undo 'rm -rf /mnt/work; until umount -q /mnt; do sleep 1; done'
	mkdir /mnt/work
}

# new_disk DEVICE [MOUNT-OPTION]...: the same, with a new file system.
new_disk()
{
	mkfs.ext4 -qF -E nodiscard,assume_storage_prezeroed=1 -J size=32 "$1" 900M >/dev/null
	use_disk "$@"
}

# make_volume NAME: /dev/lab/NAME, on the blank disk.
make_volume()
{
	vgcreate -qq -y lab $BLANK
	undo "vgremove -qq -f lab"
	lvcreate -qq -y -L 920M -n "$1" lab
}

# /dev/mapper/secret, on the fast disk. Under emulation the cipher is far slower than that disk.
encrypt()
{
	cryptsetup open --type plain --cipher serpent-xts-plain64 --key-size 512 \
		--key-file /dev/urandom $FAST secret
	undo 'cryptsetup close secret'
}

use_swap()
{
	mkswap -q -f $FAST >/dev/null
	swapon $FAST
	undo "swapoff $FAST"
}

# spin UNIT WORKERS [PROPERTY=VALUE]...
spin() { start "$1" "${@:3}" stress-ng -q --cpu "$2" --cpu-method loop; }

# run_fio UNIT [PROPERTY=VALUE]... FIO-OPTION...
run_fio()
{
	local unit=$1 properties=()

	while shift && [[ $1 != --* ]]; do
		properties+=("$1")
	done
	start "$unit" "${properties[@]}" fio --name=job --time_based --runtime=1h --eta=never \
		--alloc-size=1024 "$@"
}

# write_log UNIT [PROPERTY=VALUE]...: append to a file on /mnt and sync it, four times a second.
write_log()
{
	run_fio "$@" --filename=/mnt/work/log --rw=write --bs=4k --size=64M --fallocate=none \
		--create_on_open=1 --fsync=1 --thinktime=250ms --thinktime_spin=0
}

# How many transactions the journal of /mnt has committed.
commits()
{
	local disk

	disk=$(lsblk -nd -o KNAME "$(findmnt -n -o SOURCE /mnt)")
	awk '{ print $1; exit }' "/proc/fs/jbd2/$disk-8/info"
}

# meminfo KEY: in KiB.
meminfo() { awk -v key="$1:" '$1 == key { print $2 }' /proc/meminfo; }

# Whether the victim has had to read a page again.
has_refaulted() { ! grep -qx 'workingset_refault_file 0' "$CGROUPS$victim/memory.stat"; }

# repeat UNIT [PROPERTY=VALUE]... SCRIPT
repeat() { start "${@:1:$#-1}" sh -c "while :; do ${!#}; done"; }

# write_bulk UNIT [PROPERTY=VALUE]...: fill a file on /mnt through the cache, over and over.
write_bulk() { repeat "$@" 'dd if=/dev/zero of=/mnt/work/bulk bs=1M count=300'; }

# start_postgres [PGBENCH-OPTION]...: with its data on /mnt, if that has a copy of them.
start_postgres()
{
	if [[ -d /mnt/var/lib/postgresql ]]; then
		mount --bind /mnt/var/lib/postgresql /var/lib/postgresql
		undo 'umount /var/lib/postgresql'
	fi
	start_installed "${POSTGRES##*/}"
	start pgbench.service User=postgres /usr/lib/postgresql/15/bin/pgbench -n -T 3600 "$@"
}

# back_up [PROPERTY=VALUE]...: read a file on /mnt as fast as the disk allows.
back_up()
{
	run_fio backup.service "$@" --filename=/mnt/srv/archive --rw=read --bs=256k --direct=1 \
		--ioengine=libaio --iodepth=16
}

# leak UNIT MIB-A-SECOND [PROPERTY=VALUE]...
leak()
{
	# shellcheck disable=SC2016 # for perl
	start "$1" "${@:3}" perl -e 'for ($0 = "leaker";; select undef, undef, undef, 0.25) {
		push @kept, "x" x (($ARGV[0] << 20) / 4) }' "$2"
}

# journal_has FIELD=VALUE...: this run of the recorder's unit has made exactly one such entry.
journal_has()
{
	local run

	run=$(systemctl show --value -p InvocationID psiscope-record.service)
	[[ $(journalctl -q -o cat "_SYSTEMD_INVOCATION_ID=$run" "$@" | wc -l) == 1 ]]
}

# start_container NAME CGROUP COMMAND...: under crun, on the system's own files. CGROUP is as
# Docker and Podman give it: "SLICE:PREFIX:ID".
start_container()
{
	mkdir -p "/run/lab-$1/root"
	mount --rbind --make-rslave / "/run/lab-$1/root"
	undo "crun --systemd-cgroup delete -f $1; umount -l /run/lab-$1/root"
	(
		cd "/run/lab-$1" || exit
		crun spec
		jq --arg cgroup "$2" '.process.terminal = false | .root.path = "root" |
			.process.args = $ARGS.positional | .linux.cgroupsPath = $cgroup |
			(.mounts[] | select(.destination == "/dev/shm") | .options) = []' \
			config.json --args -- "${@:3}" >new.json
		mv new.json config.json
		crun --systemd-cgroup run --detach "$1" </dev/null &>/dev/null
	)
}

# A writer that is still capped would take minutes to end.
lift_io_limits()
{
	local file disk

	find "$CGROUPS" -name io.max | while read -r file; do
		cut -d ' ' -f 1 "$file" | while read -r disk; do
			echo "$disk wbps=max" >"$file"
		done
	done
}

clear_stage()
{
	touch $UNITS $UNDO
	lift_io_limits
	tac $UNITS | xargs -rd '\n' systemctl stop -q 2>/dev/null
	tac $UNDO | bash
	rm -f $UNITS $UNDO
	if [[ -d /run/systemd/system.control ]]; then
		rm -r /run/systemd/system.control
		systemctl daemon-reload
	fi
	echo 1 >/proc/sys/vm/drop_caches
}
