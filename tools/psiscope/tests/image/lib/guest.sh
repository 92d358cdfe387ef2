# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One guest at a time, whose RAM is a file, and which runs what it is asked to.

# Work in a directory that goes away, with the guest, when the script ends.
enter_scratch()
{
	guest_pid=''
	scratch=$(mktemp -d -t psiscope-image.XXXXXX)
	trap 'end_guest; rm -rf "$scratch"' EXIT
	trap 'exit 2' INT TERM HUP
	cd "$scratch" || exit
}

# QEMU remarks on each dump without a note, and on being ended.
without_chatter() { sed -u '/guest note is not present/d; /terminating on signal 15/d'; }

# backend ID MIB [OFFSET IN MIB]: QEMU's name for that much of the file "ram".
backend() { echo "memory-backend-file,id=$1,size=$2M,mem-path=$PWD/ram,share=on${3:+,offset=$3M}"; }

# start_guest ROW MIB [OPTION OF BOOT]...: its RAM is the file "ram", as it stands.
start_guest()
{
	start_machine "$1" "$2" --qemu={-object,"$(backend ram "$2")",-machine,memory-backend=ram} \
		"${@:3}"
}

# The same, where the options say how the file makes up the RAM.
start_machine()
{
	local dir accel=tcg qemu=(
		-qmp "pipe:$PWD/qmp" -device vmcoreinfo
		-chardev "pipe,id=shell,path=$PWD/shell" -device "virtconsole,chardev=shell"
	)
	# shellcheck disable=SC2016 # for the guest's shell
	local serve='until stty -F /dev/hvc2; do sleep 0.1; done >/dev/null 2>&1
		exec 3<>/dev/hvc2
		stty raw -echo <&3
		cd /sys/fs/cgroup
		. /guest/functions
		echo "@ 0" >&3
		while read -r line <&3; do (set -e; eval "$line") >&3 2>&3; echo "@ $?" >&3; done'

	# Fetching or building it must not count against the time to boot.
	dir=$("$VM/kernel" --image "$1")
	row "$1"
	[[ $ROW_ARCH == arm64 ]] || accel=${ACCEL:-$("$VM/accel" "$dir/image")}
	# With a thread for each CPU, QEMU can fail an assertion while a guest boots.
	[[ $accel != tcg ]] || accel+=,thread=single
	rm -f {qmp,shell}.{in,out} console
	mkfifo {qmp,shell}.{in,out}
	exec 3<>qmp.in 4<>qmp.out 5<>shell.in 6<>shell.out
	ACCEL=$accel "$VM/boot" -k "$1" -m "$2" -t 1200 -l "$PWD/console" -a panic=0 \
		-f "$TOP/tools/psiscope/tests/image/lib/inside.sh:/guest/functions" \
		"${qemu[@]/#/--qemu=}" "${@:3}" "$serve" &> >(without_chatter >&2) &
	guest_pid=$!
	answer 900
	qmp qmp_capabilities
}

end_guest()
{
	[[ $guest_pid ]] || return 0
	{ kill "$guest_pid" && wait "$guest_pid"; } 2>/dev/null || true
	guest_pid=''
}

panicked() { grep -qs 'end Kernel panic' console; }

# answer SECONDS: print what the guest says, until its command has succeeded.
answer()
{
	local deadline=$((SECONDS + $1)) line='' last='' part

	while ((SECONDS < deadline)) && kill -0 "$guest_pid" 2>/dev/null; do
		if ! IFS= read -r -t 1 part <&6; then
			! panicked || break
			line+=$part
			continue
		fi
		line+=$part
		[[ $line != '@ 0' ]] || return 0
		[[ $line != '@ '* ]] || die "a command ended with ${line#@ } in the guest: $last"
		last=$line
		printf '%s\n' "$line"
		line=''
	done
	tail -n 20 console >&2
	die "the guest does not answer"
}

# tell COMMAND starts a line of shell in the guest; ask also waits for it.
tell() { printf '%s\n' "$*" >&5; }
ask() { tell "$@"; answer 300; }

# qmp COMMAND [JSON MEMBERS]: the answer is left in $returned.
qmp()
{
	local line

	printf '{"execute": "%s", "arguments": {%s}}\n' "$1" "${2-}" >&3
	while read -r -t 300 line <&4; do
		returned=${line#*: } returned=${returned%\}*}
		[[ $line != '{"return"'* ]] || return 0
		[[ $line != '{"error"'* ]] || break
	done
	die "QEMU refused $1: $line"
}

# crash_guest [COMMAND]: stop it once it has panicked, when no run queue is locked.
crash_guest()
{
	tell "${1-:}; echo c >/proc/sysrq-trigger"
	for _ in {1..1200}; do
		! panicked || break
		sleep 0.1
	done
	qmp stop
}

# dump FILE FORMAT [PAGING]
dump()
{
	qmp dump-guest-memory \
		"\"protocol\": \"file:$PWD/$1\", \"format\": \"$2\", \"paging\": ${3-false}"
	chmod u+w "$1"
}

# driver_option ROW NAME: print the option of boot that gives its guest /NAME.ko.
# Dumps have a note once qemu_fw_cfg is loaded, which tells QEMU where VMCOREINFO is.
driver_option()
{
	local root

	root=$(realpath "$("$VM/kernel" --image "$1")/image")
	root=${root%/boot/*}
	xz -dcf "$(find "${root%/vmlinuz*}" -name "$2.ko*")" >"$2.ko"
	echo "--file=$PWD/$2.ko:/$2.ko"
}
