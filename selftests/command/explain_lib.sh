# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Asking "psiscope explain", and judging its reasons and notes.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

# Print each reason and note of its JSON as a line of pairs, such as "reason
# kind=cpu-limit limit.file=cpu.max task0.tid=5 ". A space in a value becomes "_".
flatten()
{
	awk '{ depth = index($0, $1); key = $1; gsub(/[":]/, "", key) }
	depth == 3 { list = key == "reasons" ? "reason" : key == "notes" ? "note" : "" }
	!list || depth == 3 { next }
	depth == 5 && $1 == "{" { printf "%s ", list; tasks = 0 }
	depth == 5 && $1 != "{" { print "" }
	depth == 7 { member = key; within = $2 == "{" ? key "." : "" }
	depth == 9 && $1 == "{" { within = "task" tasks++ "." }
	depth == 9 && member == "evidence" { $0 = "key: " $0; key = member }
	NF > 1 && $2 != "{" && $2 != "[" {
		sub(/^[^:]*: *"?/, ""); sub(/"?,?$/, ""); gsub(/ /, "_")
		printf "%s%s=%s ", within, key, $0
	}'
}

# ask [OPTION]...: leave the answer's reasons and notes in "facts", and its JSON in "out".
# WINDOW is its length, and AS what it runs under.
ask()
{
	run 0 "${AS:-env}" psiscope explain --json --duration "${WINDOW:-1.5}" "$@"
	! grep -q '^  "gap"' out || skip "the machine stood still: $(grep '^  "gap"' out)"
	flatten <out >facts
}

# facts_with WORD...: the lines of "facts" that have each of these words, which are EREs.
facts_with()
{
	local lines word

	lines=$(cat facts)
	for word; do
		lines=$(printf '%s\n' "$lines" | grep -E -- "(^| )$word " || true)
	done
	printf %s "$lines"
}

# has WORD...: there must be such a line. The first is left in FACT.
has()
{
	FACT=$(facts_with "$@" | head -n 1)
	[ "$FACT" ] || fail "$(cat facts)" "nothing has: $*"
}

lacks() { [ -z "$(facts_with "$@")" ] || fail "$(cat facts)" "nothing should have: $*"; }

# share WORD...: the percent of the window that those reasons have.
share()
{
	facts_with reason "$@" | awk -v all="$(sed -n 's/^  "elapsed_ns": "\(.*\)",/\1/p' out)" '
		{ sub(/.* stall_ns=/, ""); sum += $1 } END { printf "%d\n", sum * 100 / all }'
}

# mainly STATE CGROUP WORD...: that cgroup's first reason in that state must have the words.
mainly()
{
	local word

	has reason "state=$1" "cgroup=$2"
	shift 2
	for word; do
		expect_match "$FACT" " $word "
	done
}

# pressure STATE: its whole percent in that answer.
pressure() { sed -n "/^    \"$1\"/,\$ s/^      \"percent\": \([0-9]*\).*/\1/p" out | head -n 1; }

# An ERE for any of the latest load's workers.
workers() { echo "($WORKERS)" | tr , '|'; }

# make_tree NAME...: /psiscope-test, as TOP, with these children and all of their controllers.
make_tree()
{
	local name

	make_cgroup psiscope-test cpu memory io
	TOP=$CGROUP
	echo +cpu +memory +io >"$TOP/cgroup.subtree_control"
	for name; do
		make_cgroup "psiscope-test/$name"
	done
}

# counts FILE KEY LEAST: whether that counter has come so far.
counts() { awk -v key="$2" -v least="$3" '$1 == key { exit $2 < least }' "$1"; }
