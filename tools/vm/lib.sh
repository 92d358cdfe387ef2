# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts of this directory share. Results go to standard output,
# progress to standard error.

set -euo pipefail
shopt -s inherit_errexit nullglob

VM=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=${VM%/tools/vm}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/psiscope
JOBS=${JOBS:-$(nproc)}
PATH=$PATH:/usr/sbin:/sbin
# A line with which the kernel starts a complaint.
SPLAT='^(<.>)?\[[ 0-9.]+\] (WARNING:|BUG:|UBSAN:|Oops|Kernel panic|INFO: task|rcu: INFO:)'
# UML has more than one CPU only if it runs its processes without ptrace.
UML_SMP=seccomp=on

# The variables of a calling make must not reach the kernel's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

say() { printf '  %-8s%s\n' "$1" "${*:2}" >&2; }
die() { printf '%s: %s\n' "${0##*/}" "$*" >&2; exit "${DIE_STATUS:-2}"; }
among() { [[ " $2 " == *" $1 "* ]]; }
has_apt() { command -v apt-get >/dev/null; }
digest() { sha256sum | cut -c1-12; }

# The comment at the top of the calling script is its manual.
usage() { sed -n '3,/^$/s/^# \?//p' "$0"; }

# Wait for the lock on $1, and hold it until unlock or the end of this shell.
lock()
{
	mkdir -p "${1%/*}"
	exec 9>"$1.lock"
	flock -n 9 || { say WAIT "for another user of $1"; flock 9; }
}

unlock() { exec 9>&-; }

# logged LOG COMMAND...: show the command's output only if it fails.
logged()
{
	"${@:2}" >"$1" 2>&1 && return
	tail -n 40 "$1" >&2
	die "$2 failed; its whole output is in $1"
}

# List the files of the checkout, the current directory, under the given paths.
source_files()
{
	if [[ -e .git ]]; then
		git ls-files -co --exclude-standard -- "$@"
	else
		find "$@" -type f ! -name '*.o' ! -name '*.mod*' ! -name '.*.cmd' | sed 's|^\./||'
	fi | while read -r file; do
		[[ ! -f $file ]] || echo "$file"
	done
}

rows() { awk '/^[^#]/ { print $1 }' "$VM/kernels"; }

# Set ROW_* from the table's row $1, and KMAKE to make's arguments for it.
row()
{
	local line karch=x86_64

	line=$(awk -v name="$1" '$1 "" == name' "$VM/kernels")
	[[ $line ]] || die "no kernel is named '$1'; choose from: $(rows | xargs)"
	read -r ROW ROW_SUITE ROW_PACKAGE ROW_ARCH ROW_CPUS ROW_CC ROW_CONFIG <<<"$line"

	CROSS='' DEB_ARCH=$ROW_ARCH
	case $ROW_ARCH in
	um)	karch=um DEB_ARCH=amd64 ;;
	arm64)	karch=arm64 CROSS=aarch64-linux-gnu- ;;
	i386)	karch=i386 CROSS=i686-linux-gnu- ;;
	esac
	case $ROW_CC in
	clang*)	KMAKE=("ARCH=$karch" "LLVM=${ROW_CC#clang}") ;;
	*)	KMAKE=("ARCH=$karch" "CROSS_COMPILE=$CROSS" "CC=$CROSS$ROW_CC") ;;
	esac
}

# For the user's own kernel, the plainest row that is not Debian's binary.
default_row()
{
	if [[ ${KERNEL-} ]]; then
		echo "$KERNEL"
	elif [[ ${KDIR-} ]] && grep -qs ^CONFIG_UML=y "$KDIR/.config"; then
		echo uml
	elif [[ ${KSRC-}${KDIR-} ]]; then
		echo 7.x
	else
		echo 6.12
	fi
}

# Print the source tree that $KDIR is or was built from, or fail.
kdir_source()
{
	local dir

	for dir in "$KDIR" "$KDIR/source"; do
		[[ ! -f $dir/kernel/sched/psi.c ]] || { realpath "$dir"; return; }
	done
	false
}

is_stock() { [[ $ROW_PACKAGE == linux-image-* ]]; }

# The file that remembers $1 about the host until it reboots.
host_fact() { echo "$CACHE/host/$(</proc/sys/kernel/random/boot_id)/$1"; }

# This checkout's own part of the cache.
workdir() { echo "$CACHE/work/${TOP##*/}-$(digest <<<"$TOP")"; }

# Set KERNEL_DIR to the kernel of the current row (see "kernel"), RELEASE to
# its `uname -r`, and BUILD to where this checkout's builds for it go.
kernel()
{
	KERNEL_DIR=$("$VM/kernel" "$ROW")
	RELEASE=$(<"$KERNEL_DIR/release")
	BUILD=$(workdir)/${KERNEL_DIR##*/}
}

# For another architecture, print where the command's libraries are unpacked.
sysroot()
{
	local packages

	mapfile -t packages < <(awk '$1 == "command" && $2 ~ /-dev$/ { print $2 }' "$VM/packages")
	"$VM/fetch" --closure bookworm "$DEB_ARCH" "${packages[@]}" |
		xargs "$VM/fetch" bookworm "$DEB_ARCH"
}

has_option() { grep -q "^CONFIG_$1=[ym]" "$KERNEL_DIR/config"; }

# stage DIR PATH...: mirror kernel-side sources of $SRC, by default the checkout,
# in DIR. Only a file whose content changed is touched, so make stays incremental.
stage()
{
	mkdir -p "$1"
	(cd "${SRC:-$TOP}" && rsync -rcLR --delete --exclude='*.mod.c' \
		--include={'*/','*.[ch]',Kbuild,Kconfig,.kunitconfig} --exclude='*' "${@:2}" "$1/")
}

# Set RESULTS, where the KTAP and the console of each part of a run are kept.
# The outermost script of a run starts it afresh under the name $1, unless the
# user chose a directory, and its "conclude" prints the total.
begin_results()
{
	OWN_RESULTS=''
	[[ ! ${PSISCOPE_RUN-} ]] || return 0
	OWN_RESULTS=1
	if [[ ${RESULTS-} ]]; then
		[[ ! $(ls -A "$RESULTS" 2>/dev/null) ]] || die "RESULTS=$RESULTS is not empty"
		RESULTS=$(realpath -m "$RESULTS")
	else
		RESULTS=$(workdir)/results/$1
		rm -rf "$RESULTS"
	fi
	export RESULTS PSISCOPE_RUN=$1
	mkdir -p "$RESULTS"
}

# part NAME COMMAND...: keep what COMMAND prints as NAME's KTAP. With V=1, show it.
part()
{
	local tap=$RESULTS/$1.tap status=0 start=$SECONDS

	if [[ ${V-} ]]; then
		"${@:2}" | tee "$tap" || status=$?
	else
		"${@:2}" >"$tap" || status=$?
	fi
	((status == 0)) || echo "Bail out! $1 ended with status $status" >>"$tap"
	say RESULT "$1: $("$VM/tally" "$tap" | tail -n 1) ($((SECONDS - start)) s)"
}

conclude()
{
	[[ $OWN_RESULTS ]] || return 0
	say LOGS "$RESULTS"
	"$VM/tally" "$RESULTS"/{,*/}*.tap
}
