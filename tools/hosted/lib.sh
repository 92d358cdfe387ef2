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
TRACED=(-fsanitize=thread -DHOSTED_TRACED=1 "${WITH_IRQ_TIME[@]}")
NARROW=(-m32 -DHZ=250 -DCONFIG_IRQ_TIME_ACCOUNTING=1)

# program NAME...: build those programs of the Makefile in the cache, and print the
# path of the first. The others lie beside it.
program()
{
	local dir

	dir=$(workdir)/hosted-$(digest <<<"${CC:-cc}")
	lock "$dir"
	logged "$dir.log" make -s -C "$HOSTED" -j"$JOBS" "O=$dir" "$@"
	echo "$dir/hosted-$1"
}

need_tree() { [[ -f $1/kernel/sched/psi.c ]] || die "$1 is not a Linux source tree"; }
