# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Reading a scene, and judging an answer by it. Documentation/developing/lab.rst has the form.

POSTGRES=/system.slice/system-postgresql.slice/postgresql@15-main.service

load_scene()
{
	kernel=6.12 append='' ask=() limit='' culprit='' holder='' says='' note='' measure=some
	# shellcheck disable=SC1090 # any scene
	. "$LAB/scenes/$1"
	# The lab's disk has a module only for its own kernel.
	[[ $kernel == 6.12 ]] || : "${sources:=bpf root user}"
	: "${sources:=module bpf root user}"
}

# Print "right", "unknown" or "wrong" for the JSON on standard input, and what it said.
judge()
{
	jq -r -f "$LAB/judge.jq" --arg victim "${seen_as:-$victim}" --arg state "$state" \
		--arg kind "$kind" --arg limit "$limit" --arg culprit "$culprit" \
		--arg holder "$holder" --arg says "$says" --arg note "$note"
}

# is_good_enough SOURCE VERDICT: the first must be right, and so must the module and BPF.
is_good_enough()
{
	[[ $2 == right* ]] && return
	[[ $2 == unknown* && $1 != "${sources%% *}" && ($1 == root || $1 == user) ]]
}

first_command() { jq -r '.advice[0].command // empty'; }

# review_recording PSISCOPE FILE: its timeline must fit on a screen, and pass the scene's "review".
review_recording()
{
	screen=$("$1" timeline --from "$2")
	entries=$("$1" timeline --json --from "$2" | jq .entries)
	(($(fold -w 80 <<<"$screen" | wc -l) <= 24)) || { echo "over a screen: $screen"; return 1; }
	review
}

# has_entry FILTER: jq's FILTER must be true of some entry.
has_entry()
{
	jq -e "any($1)" <<<"$entries" >/dev/null || { echo "no entry has $1"; return 1; }
}

shows() { [[ $screen =~ $1 ]] || { echo "the screen does not show $1"; return 1; }; }
