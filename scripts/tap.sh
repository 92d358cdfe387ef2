# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# TAP for every script, on the host and in a guest, where the shell is busybox's.
# For C there is selftests/lib/tap.h.

tap_count=0 tap_failed=0 tap_skipped=0 tap_planned='' tap_dir=''

# Without a plan at the start, tap_end prints one.
tap_begin() { echo 'TAP version 13'; }
ktap_begin() { echo 'KTAP version 1'; }
tap_plan() { tap_planned=1; echo "1..$1"; }

# In place of a plan and results. The caller then exits.
tap_skip_all() { printf '1..0 # SKIP %s\n' "$*"; }
tap_bail() { printf 'Bail out! %s\n' "$*"; }

# Make comments of standard input. The bar keeps them from being taken for results.
tap_quote() { awk '{ print "# | " $0 }'; }

# tap_pass NAME [COMMENT]
tap_pass()
{
	tap_count=$((tap_count + 1))
	printf 'ok %d %s%s\n' "$tap_count" "$1" "${2:+ # $2}"
}

# tap_fail NAME [COMMENT]
tap_fail()
{
	tap_failed=$((tap_failed + 1))
	printf 'not '
	tap_pass "$@"
}

# tap_skip NAME REASON
tap_skip()
{
	tap_skipped=$((tap_skipped + 1))
	tap_pass "$1" "SKIP $2"
}

# tap_adopt FILE: count as ours the results that a program has printed, and FILE holds.
tap_adopt()
{
	tap_count=$((tap_count + $(grep -cE '^(not )?ok ' "$1" || true)))
	tap_failed=$((tap_failed + $(grep -c '^not ok ' "$1" || true)))
	tap_skipped=$((tap_skipped + $(grep -c '^ok .* # SKIP' "$1" || true)))
}

# tap_case NAME COMMAND...: run COMMAND in a subshell under "set -e". It passes if it
# reaches its end; if not, what it printed is shown. Never call this in a condition,
# where the shell ignores "set -e".
tap_case()
{
	tap_dir=$(mktemp -d)
	tap_run "$@" >"$tap_dir/log" 2>&1
	[ "$tap_status" = 0 ] || [ "$tap_status" = skip ] || tap_quote <"$tap_dir/log"
	tap_report "$1"
}

# The same for a command whose output is to be seen as it comes, in case it hangs.
tap_loud_case()
{
	tap_dir=$(mktemp -d)
	tap_run "$@"
	tap_report "$1"
}

# tap_skip_case REASON: end the running case.
tap_skip_case()
{
	printf '%s\n' "$*" >"$tap_dir/reason"
	exit 4
}

# Fail if a result did.
tap_end()
{
	[ "$tap_planned" ] || tap_plan "$tap_count"
	[ "$tap_failed" = 0 ]
}

# The rest is private. Without a reason, status 4 is a failure like any other.
tap_run()
{
	shift
	tap_options=$-
	set +e
	(set -e; "$@")
	tap_status=$?
	case $tap_options in *e*) set -e ;; esac
	[ "$tap_status" != 4 ] || [ ! -f "$tap_dir/reason" ] || tap_status=skip
}

tap_report()
{
	case $tap_status in
	0)	tap_pass "$1" ;;
	skip)	tap_skip "$1" "$(paste -sd ' ' "$tap_dir/reason")" ;;
	*)	tap_fail "$1" ;;
	esac
	rm -rf "$tap_dir"
}
