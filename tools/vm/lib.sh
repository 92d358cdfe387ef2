# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The rows of the table "kernels", and the kernels that they stand for.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

VM=$TOP/tools/vm
# A line with which the kernel starts a complaint.
SPLAT='^(<.>)?\[[ 0-9.]+\] (WARNING:|BUG:|UBSAN:|Oops|Kernel panic|INFO: task|rcu: INFO:)'
# UML has more than one CPU only if it runs its processes without ptrace.
UML_SMP=seccomp=on

rows() { awk '/^[^#]/ { print $1 }' "$VM/kernels"; }

# Set ROW_* from the table's row $1, and KMAKE to make's arguments for it.
row()
{
	local line karch=x86_64

	line=$(awk -v name="$1" '$1 "" == name' "$VM/kernels")
	[[ $line ]] || die "no kernel is named '$1'; choose from: $(rows | xargs)"
	read -r ROW ROW_SUITE ROW_PACKAGE ROW_ARCH ROW_CPUS ROW_CC ROW_CONFIG <<<"$line"

	CROSS='' DEB_ARCH=$ROW_ARCH ROW_DEBIAN=${ROW_SUITE%-backports}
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

is_stock() { [[ $ROW_PACKAGE == linux-image-* ]]; }
takes_module() { ! among "$ROW_CONFIG" 'alone no-module'; }

# The file that remembers $1 about the host until it reboots.
host_fact() { echo "$CACHE/host/$(</proc/sys/kernel/random/boot_id)/$1"; }

# fetch_closure SUITE ARCH PACKAGE...: unpack them with all that they need.
fetch_closure() { "$VM/fetch" --closure "$@" | xargs "$VM/fetch" "$1" "$2"; }

# A stock kernel's flags suit the compiler that built it. If the host lacks that
# one, put Debian's own in KMAKE.
find_compiler()
{
	local root

	! command -v "$CROSS$ROW_CC" >/dev/null || return 0
	root=$(fetch_closure "$ROW_DEBIAN" amd64 "$ROW_CC")
	root=$("$VM/portable" "$root" "$root")
	KMAKE+=("CC=$root/usr/bin/$ROW_CC" "LD=$root/usr/bin/ld")
}

# kernel [--image]: set KERNEL_DIR to the kernel of the current row (see "kernel"),
# RELEASE to its `uname -r`, and BUILD to where this checkout's builds for it go.
# shellcheck disable=SC2120
kernel()
{
	KERNEL_DIR=$("$VM/kernel" "$@" "$ROW")
	RELEASE=$(<"$KERNEL_DIR/release")
	BUILD=$(workdir)/${KERNEL_DIR##*/}
	(($#)) || ! takes_module || find_compiler
}

# For another architecture, print where the command's libraries are unpacked.
sysroot()
{
	local packages

	mapfile -t packages < <(awk '$1 == "command" && $2 ~ /-dev$/ { print $2 }' "$SCRIPTS/packages")
	fetch_closure bookworm "$DEB_ARCH" "${packages[@]}"
}

has_option() { grep -q "^CONFIG_$1=[ym]" "$KERNEL_DIR/config"; }

# stage DIR PATH...: mirror kernel-side sources of $SRC, by default the checkout,
# in DIR. Only a file whose content changed is touched, so make stays incremental.
stage()
{
	mkdir -p "$1"
	(cd "${SRC:-$TOP}" && rsync -rcLR --delete --exclude='*.mod.c' \
		--include={'*/','*.[ch]','*.mk','*.sh',Kbuild,Kconfig,.kunitconfig} --exclude='*' "${@:2}" "$1/")
}
