# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Asking "psiscope explain", and judging its reasons and notes.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

# A wait behind another task is of the second kind for as long as some other CPU is idle.
# shellcheck disable=SC2034
BEHIND='cpu-(contention|affinity)'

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

# excuse_gap WHY SECONDS COMMAND...: COMMAND took SECONDS, and its answer has a gap.
# A host that holds up its guest causes two kinds of gap, and only now and then. So the
# case is skipped if WHY is one of those and COMMAND has no gap when it is run again.
excuse_gap()
{
	local why="$1" seconds="$2"

	shift 2
	case $why in
	*'a CPU was copied in the middle of an update'*) ;;
	*'too long for the u32 counters'*) expect "$seconds" -ge 4 "seconds for $why" ;;
	*) fail "a busy host does not account for this gap: $why" ;;
	esac
	run 0 "$@"
	! grep -E '^  "gap":| are a gap: ' out || fail "the gap came twice: $why"
	skip "the machine stood still: $why"
}

# run_explain OPTION...: leave its answer, which must have no gap, in "out".
# AS is what it runs under.
run_explain()
{
	local start end gap

	set -- "${AS:-env}" psiscope explain "$@"
	IFS=. read -r start _ </proc/uptime
	run 0 "$@"
	IFS=. read -r end _ </proc/uptime
	if gap=$(grep -E '^  "gap":| are a gap: ' out); then
		excuse_gap "$gap" $((end - start)) "$@"
	fi
}

# ask [OPTION]...: leave the answer's reasons and notes in "facts", and its JSON in "out".
# WINDOW is its length.
ask()
{
	run_explain --json --duration "${WINDOW:-1.5}" "$@"
	flatten <out >facts
}

# answered_via SOURCE: that answer must be from this source.
answered_via() { expect_match "$(grep '^  "via"' out)" "\"$1\""; }

# facts_with WORD...: the lines of "facts" that have each of these words, which are EREs.
facts_with()
{
	awk 'BEGIN {
		while ((status = getline <"facts") > 0) {
			found = 1
			for (i = 1; i < ARGC; i++)
				if ($0 !~ "(^| )" ARGV[i] " ")
					found = 0
			if (found)
				print
		}
		exit status < 0
	}' "$@"
}

# has WORD...: there must be such a line. The first is left in FACT.
has()
{
	FACT=$(facts_with "$@" | head -n 1)
	[ "$FACT" ] || fail "$(cat facts)" "nothing has: $*"
}

lacks()
{
	local found

	found=$(facts_with "$@")
	[ -z "$found" ] || fail "$(cat facts)" "nothing should have: $*"
}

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
counts()
{
	awk -v key="$2" -v least="$3" '$1 == key && $2 >= least { found = 1 } END { exit !found }' "$1"
}
