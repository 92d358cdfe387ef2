# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The assertions that several parts make.

. "$SCRIPTS/tap.sh"

# try NAME COMMAND...: a case, which passes if the command reaches its end.
try() { tap_case "$@"; }

fail() { printf '%s\n' "$*" >&2; exit 1; }

# says STATUS ERE ARGUMENT...: the command ends so, in time, and prints such a line.
says()
{
	local status=0

	timeout 120 "$PSISCOPE" "${@:3}" &>said || status=$?
	((status == $1)) && grep -Eq -- "$2" said && return
	fail "$(<said)"$'\n'"psiscope ${*:3}: status $status; expected $1 and: $2"
}

refuses() { says 2 "$1" show --from "${@:2}"; }
raw() { "$PSISCOPE" show --raw --from "$@"; }

# pair KEY NAME: the value of NAME= on the line of standard input that begins with KEY.
pair() { sed -En "s/^$1( .*)? $2=([^ ]*).*/\2/p" | grep .; }

# A snapshot without what only one side can know: the time, and the clamp.
stored() { sed -E 's/ (now|clock|kernel_clamp)=[^ ]*//g'; }

# agrees FILE [OPTION]...: on the quiet group, with the module's record in "inside".
agrees()
{
	grep -Eq '^total.avgs .* cpu_some=[1-9]' inside
	diff <(stored <inside) <(raw "$@" --cgroup /quiet | stored)
}

# same FILE [OPTION]...: as the snapshot of the system in "reference".
same() { grep -q '^end' reference; diff reference <(raw "$@"); }

# Let the guest's own text, before and after, bracket what is read from outside.
brackets()
{
	local before outside after

	before=$(ask cat /proc/pressure/cpu | pair some total)
	outside=$(raw ram "$@" | pair total.avgs cpu_some)
	after=$(ask cat /proc/pressure/cpu | pair some total)
	((before > 0 && before <= outside / 1000 && outside / 1000 <= after)) ||
		fail "$outside ns is not between $before and $after us"
}

# too_high CGROUP CPU COMMAND...: while the group counts one running task too many.
too_high()
{
	ask inject count "$1" "$2" running 1
	# shellcheck disable=SC2064 # $1 is gone by then
	trap "ask inject count $1 $2 running -1" EXIT
	"${@:3}"
}

# names_count CGROUP CPU VALUE HOLDERS: the JSON on standard input has that error.
names_count()
{
	local finding='"task-count","severity":"error",[^{]*"path":"/%s"[^{]*[{][^}]*'

	finding+='"cpu":"%s","counter":"running","value":"%s","holders":"%s"'
	# shellcheck disable=SC2059 # it is a format
	tee said | tr -d ' \n' | grep -E "$(printf "$finding" "$@")" || fail "$(<said)"
}

# finds_count FILE CGROUP CPU VALUE HOLDERS
finds_count() { { "$PSISCOPE" check --json --from "$1" || true; } | names_count "${@:2}"; }

# poke FILE OFFSET: overwrite with standard input.
poke() { dd of="$1" bs=64K seek="$2" oflag=seek_bytes conv=notrunc status=none; }

# le64 NUMBER...: eight bytes for each.
le64()
{
	local number shift bytes=''

	for number; do
		for shift in {0..56..8}; do
			printf -v bytes '%s\\x%02x' "$bytes" $((number >> shift & 255))
		done
	done
	printf %b "$bytes"
}

# peek FILE OFFSET SIZE
peek() { dd if="$1" bs=1M skip="$2" count="$3" iflag=skip_bytes,count_bytes status=none; }

# The offset of the first page in a file that begins as VMCOREINFO does.
vmcoreinfo_at()
{
	{ LC_ALL=C grep -aboF OSRELEASE= "$1" || true; } |
		awk -F: '!found && $1 % 4096 == 0 { print $1; found = 1 } END { exit !found }'
}
