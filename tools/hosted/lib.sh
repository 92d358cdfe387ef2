# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the scripts that use the hosted kernel share.

# shellcheck source=../../scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"
. "$SCRIPTS/tap.sh"

HOSTED=$TOP/tools/hosted
SANITIZE=('-fsanitize=address,undefined' -fno-sanitize-recover=all)
# Between them, the two builds of a tree have every option of PSI on and off.
WITH_IRQ_TIME=(-DHZ=1000 -DCONFIG_IRQ_TIME_ACCOUNTING=1)
WITHOUT_IRQ_TIME=(-DHZ=250 -DCONFIG_PSI_DEFAULT_DISABLED=1)

# program NAME: build that program of the Makefile in the cache, and print its path.
program()
{
	local dir

	dir=$(workdir)/hosted-$(digest <<<"${CC:-cc}")
	lock "$dir"
	logged "$dir.log" make -s -C "$HOSTED" -j"$JOBS" "O=$dir" "$1"
	echo "$dir/hosted-$1"
}

need_tree() { [[ -f $1/kernel/sched/psi.c ]] || die "$1 is not a Linux source tree"; }
