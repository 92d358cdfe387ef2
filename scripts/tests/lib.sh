# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# TAP for the tests of the kit's own scripts.

# shellcheck source=../../tools/vm/lib.sh
. "$(dirname "$0")/../../tools/vm/lib.sh"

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

# Each function named is a case, which fails with its first failing command.
run_cases()
{
	local name n=0 status=0

	printf 'TAP version 13\n1..%d\n' $#
	for name; do
		n=$((n + 1))
		# In the background, since "set -e" has no effect inside a condition.
		("$name") >"$tmp/log" 2>&1 &
		if wait $!; then
			echo "ok $n ${name//_/ }"
		else
			sed 's/^/# | /' "$tmp/log"
			echo "not ok $n ${name//_/ }"
			status=1
		fi
	done
	return $status
}
