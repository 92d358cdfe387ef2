# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the tests of the psiscope command share.

# shellcheck source=../lib/lib.sh
. "$(dirname "$0")/lib.sh"

# The kit's own guests, which set PSISCOPE_EXPECT, must not lack this. Other machines may.
skip_outside_the_kit()
{
	[ -z "${PSISCOPE_EXPECT-}" ] || fail "$@"
	skip "$@"
}

command -v psiscope >/dev/null || skip_outside_the_kit "the psiscope command is not installed"

# run STATUS COMMAND...: it must exit so. Its output is left in "out" and "err".
run()
{
	local wanted="$1" status=0

	shift
	"$@" >out 2>err || status=$?
	[ $status = "$wanted" ] || fail "$* exited with $status, not $wanted: $(cat out err)"
}

# refused ERE COMMAND...: it must give up for that cause, and print nothing else.
refused()
{
	local cause="$1"

	shift
	run 2 "$@"
	expect_match "$(cat err)" "$cause"
	expect "$(cat out)" = ''
}

unload_module()
{
	[ ! -d /sys/module/psiscope ] || rmmod psiscope || skip_outside_the_kit "the module is in use"
}

# as_nobody COMMAND...: it keeps the directory, the PATH and the open files.
as_nobody()
{
	[ "$(id -u)" = 0 ] || skip "needs root"
	# shellcheck disable=SC2016
	su nobody -s /bin/sh -c 'PATH=$0 exec "$@"' -- "$PATH" "$@"
}

# with_mounts SCRIPT COMMAND...: run COMMAND after SCRIPT has changed its mounts.
with_mounts()
{
	local script="$1"

	shift
	unshare -m sh -ec "$script; exec \"\$@\"" sh "$@"
}

before_6_1() { uname -r | awk -F. '{ exit ($1 * 100 + $2 >= 601) }'; }

# Skip unless the kernel has all that the source kcore needs.
need_kcore()
{
	[ "$(id -u)" = 0 ] || skip "needs root"
	ls /proc/kcore /sys/kernel/btf/vmlinux >/dev/null 2>&1 || skip "needs /proc/kcore and BTF"
	! before_6_1 || skip "needs Linux 6.1"
	[ "$(head -c 17 /proc/kallsyms | tr -d 0-9a-f)" = ' ' ] || skip "needs a 64-bit kernel"
	case ${PSISCOPE_EXPECT-} in
	*symbols*) ;;
	*) grep -qw init_task /proc/kallsyms || skip "needs CONFIG_KALLSYMS_ALL" ;;
	esac
}

# Skip unless this kernel and this psiscope can account stalls through BPF.
need_bpf()
{
	[ "$(id -u)" = 0 ] || skip "needs root"
	[ -e /sys/kernel/btf/vmlinux ] || skip "needs BTF"
	[ -e /proc/sys/kernel/ftrace_enabled ] || skip "needs CONFIG_FUNCTION_TRACER"
	[ "$(uname -m)" = x86_64 ] || skip "is tested on x86-64"
	psiscope --features | grep -q '^bpf  *yes' || skip_outside_the_kit "psiscope has no BPF"
}

# Skip if the kernel does not count a wait in io_uring as iowait.
need_uring()
{
	local status=0

	psiscope-load uring -t 0.01 >/dev/null 2>err || status=$?
	[ $status != 4 ] || skip "$(cat err)"
	[ $status = 0 ] || fail "$(cat err)"
}

# need_whole_disk DIRECTORY: set DEVICE to the number of the disk that is mounted there.
# io.max takes no partition.
need_whole_disk()
{
	DEVICE=$(awk -v dir="$1" '$5 == dir { print $3 }' /proc/self/mountinfo)
	[ -e "/sys/dev/block/$DEVICE/queue" ] || skip_outside_the_kit "needs a whole disk on $1"
}

# stalled FILE: the microseconds of "some" in that pressure file.
stalled() { pair total some <"$1"; }

# faulty_cgroup STATE NS: make a cgroup, and set two scripts for sh. AGGREGATE reads
# its pressure, and OVERSAMPLE puts its CPU 0 that far ahead. An underflow can be
# proven for 4 s after the averages were updated, which a slow machine may spend on
# starting psiscope. So OVERSAMPLE updates them first, and neither script forks.
faulty_cgroup()
{
	need_injector
	need cgroups
	make_cgroup psiscope-test
	AGGREGATE="read -r line <$CGROUP/cpu.pressure"
	# shellcheck disable=SC2034
	OVERSAMPLE="$AGGREGATE
		echo oversample $(cgroup_id "$CGROUP") 0 $1 avgs $2 >${PSISCOPE}_inject/fault"
}

# many_cgroups COUNT: make so many idle children of CGROUP, whose names do not compress.
many_cgroups()
{
	at_exit "find $CGROUP -mindepth 1 -type d | xargs rmdir"
	awk -v n="$1" -v top="$CGROUP" 'BEGIN { while (n--) print top "/" n "-" rand() rand() }' |
		xargs mkdir
}

# load ARGUMENT...: start psiscope-load, and set WORKERS once it is established.
load()
{
	: >ready
	spawn psiscope-load "$@" -t 300 >ready
	await grep -q '^ready ' ready
	# shellcheck disable=SC2034
	WORKERS=$(pair workers <ready)
}
