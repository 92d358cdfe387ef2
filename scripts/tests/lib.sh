# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the kit's own scripts share.

# shellcheck source=../../tools/vm/lib.sh
. "$(dirname "$0")/../../tools/vm/lib.sh"
. "$SCRIPTS/tap.sh"

unset KERNEL KSRC KDIR RESULTS PSISCOPE_RUN
tmp=$(mktemp -d -t psiscope.XXXXXX)
trap 'rm -rf "$tmp"' EXIT

# exits STATUS COMMAND...: run it, keeping what it prints in $tmp/out and $tmp/err.
exits()
{
	local status=0

	"${@:2}" >"$tmp/out" 2>"$tmp/err" || status=$?
	((status == $1)) || { echo "status $status, not $1"; cat "$tmp/out" "$tmp/err"; false; }
}

said() { grep -qE -- "$1" "$tmp/err" || { echo "no '$1' in:"; cat "$tmp/err"; false; }; }
printed() { diff - "$tmp/out" <<<"$1"; }

# Each function named is a case, which fails with its first failing command. As in the
# selftests, CASES='a b' in the environment picks among them.
run_cases()
{
	local name

	# shellcheck disable=SC2086
	[[ ! ${CASES-} ]] || set -- $CASES
	tap_begin
	tap_plan $#
	for name; do
		tap_case "${name//_/ }" "$name" </dev/null
	done
	tap_end
}
