# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Tables of edits to a Linux tree. A row is a heading, then lines that start with a tab:
#
#   NAME: what the edit does
#	kernel/sched/psi.c COMMAND	an extended sed command, which must change that file
#	KEY VALUE			anything else that the table's runner wants to know
#	like NAME			the edits of an earlier row
#	| TEXT				one more line of the VALUE above, or of the text
#					that the COMMAND above adds with a, i or c

# read_edits TABLE: set NAMES, and by name TITLE, EDITS and FIELD[NAME KEY].
read_edits()
{
	local line number=0 name='' key value above='' text

	[[ -f $1 && -r $1 ]] || die "cannot read the table $1"
	NAMES=()
	declare -gA TITLE=() EDITS=() FIELD=()
	while IFS= read -r line || [[ $line ]]; do
		number=$((number + 1))
		line=${line%$'\r'}
		read -r key value <<<"$line"
		if [[ ! $key || $key == '#'* ]]; then
			continue
		elif [[ $line =~ ^([a-z0-9_-]+):\ (.+) ]]; then
			name=${BASH_REMATCH[1]}
			[[ ! -v TITLE[$name] ]] || die "$1:$number: there are two rows named $name"
			NAMES+=("$name")
			TITLE[$name]=${BASH_REMATCH[2]} EDITS[$name]='' above=''
		elif [[ $key == '|' ]]; then
			[[ $above ]] || die "$1:$number: there is no command or value to continue"
			text=${line#*|} text=${text# }
			if [[ $above == */* ]]; then
				# EDITS has one line for each command.
				EDITS[$name]=${EDITS[$name]%$'\n'}$'\r'$text$'\n'
			else
				FIELD[$name $above]+=$'\n'$text
			fi
		elif [[ ! $name || ! $value || $line != [[:blank:]]* ]]; then
			die "$1:$number: expected 'NAME: what', or an indented 'FILE COMMAND' or 'KEY VALUE'"
		elif [[ $key == */* ]]; then
			EDITS[$name]+="$key $value"$'\n' above=$key
		elif [[ $key == like ]]; then
			[[ -v EDITS[$value] ]] || die "$1:$number: no earlier row is named $value"
			EDITS[$name]+=${EDITS[$value]} above=''
		else
			FIELD[$name $key]=$value above=$key
		fi
	done <"$1"
	((${#NAMES[@]})) || die "$1 has no rows"
}

edited_files() { awk 'NF && !seen[$1]++ { print $1 }' <<<"${EDITS[$1]}"; }

# apply_edits NAME TREE: edit TREE, in which the row's files must be copies (see
# tools/vm/overlay). If a command changes nothing, print it and fail.
apply_edits()
{
	local file command before

	while read -r file command; do
		[[ $file ]] || continue
		before=$(digest <"$2/$file")
		sed -Ei "${command//$'\r'/\\$'\n'}" "$2/$file" &&
			[[ $before != "$(digest <"$2/$file")" ]] && continue
		echo "this does not apply to $file: ${command%%$'\r'*}"
		return 1
	done <<<"${EDITS[$1]}"
}
