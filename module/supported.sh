#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Usage: supported.sh BUILD [SOURCE]
#
# If the module cannot serve the kernel whose headers or build directory is BUILD,
# say why in one line and exit with 1. Where there is too little to tell, exit
# with 0 and leave the complaint to kbuild. The Makefile, Kbuild and DKMS all ask here.

build=$1
config=$build/include/config/auto.conf

refuse()
{
	release=$(cut -sd'"' -f2 "$build/include/generated/utsrelease.h" 2>/dev/null)
	echo "psiscope: no module for ${release:-this kernel}: $1;" \
		"the command reads PSI without it (make tools, then see --source)"
	exit 1
}

enabled() { grep -q "^CONFIG_$1=y" "$config"; }

# A build directory that is apart from its source includes the source's Makefile.
find_types()
{
	included=$(sed -n 's|^include \([^$]*\)/Makefile$|\1|p' "$build/Makefile" 2>/dev/null)
	for dir in "$1" "$build" "$build/source" "$included" "$build/$included"; do
		types=$dir/include/linux/psi_types.h
		[ -z "$dir" ] || [ ! -f "$types" ] || return 0
	done
	return 1
}

[ -f "$config" ] || exit 0
for option in PSI MODULES DEBUG_FS KALLSYMS; do
	enabled $option || refuse "it lacks CONFIG_$option=y"
done
find_types "${2-}" || exit 0

# "sched/psi: Per-cgroup PSI accounting disable/re-enable interface" ended the
# series that also added psi_group.parent and moved ONCPU into the state mask.
if ! grep -qw PSI_ONCPU "$types" || ! grep -qw 'bool enabled' "$types"; then
	refuse "its PSI is older than that of Linux 6.1"
fi

# A kprobe can stand in for the name of psi_system, but not for that of psi_seq.
if enabled KALLSYMS_ALL; then
	exit 0
elif ! grep -qw seqcount_t "$types" || ! enabled KRETPROBES ||
     ! enabled HAVE_FUNCTION_ARG_ACCESS_API; then
	refuse "it lacks CONFIG_KALLSYMS_ALL=y"
fi
