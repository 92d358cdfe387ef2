# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Dumps that lack pages: filtered, split, or never finished.

# makedumpfile 1.7.2 looks for the program headers only just behind the ELF header.
# for_makedumpfile ELF COPY
for_makedumpfile()
{
	local at count

	read -r count at < <(readelf -lW "$1" | awk '/^There are/ { print $3, $NF }')
	cp "$1" "$2"
	peek "$1" "$at" $((count * 56)) | poke "$2" 64
	le64 64 | poke "$2" 32
}

# honest FILE WHOLE ARGUMENT...: the command prints what the file WHOLE has, or else it
# blames the dump, and has found nothing that the whole dump does not show.
honest()
{
	local status=0

	timeout 120 "$PSISCOPE" "${@:3}" --from "$1" >out 2>said || status=$?
	((status > 1)) || ! cmp -s out "$2" || return 0
	if ((status <= 2)) && grep -Eq 'a page that is needed.*dump it again unfiltered' said &&
		! grep -Eq 'corrupt|stale|vmlinux' said; then
		case $3 in
		check) grep -E '^(error|warning):' out | grep -qvxFf "$2" || return 0 ;;
		# It lists findings too, and leaves out one that it can no longer prove.
		explain) grep -qvxFf "$2" out || return 0 ;;
		*) [[ -s out ]] || return 0 ;;
		esac
	fi
	fail "$(cat out said)"$'\n'"psiscope ${*:3}: status $status"
}

# Keep what each command prints for a whole dump, in whole.NAME.
learn_whole()
{
	"$PSISCOPE" check --from "$1" >whole.check || (($? == 1))
	"$PSISCOPE" explain --from "$1" >whole.explain
	raw "$1" --cgroup /quiet >whole.show
}

honest_in_all()
{
	honest "$1" whole.explain explain
	honest "$1" whole.show show --raw --cgroup /quiet
	honest "$1" whole.check check
}

# Which pages go depends on how well makedumpfile knows the kernel.
filtered()
{
	local options

	learn_whole "$1"
	for options in '-l -d 31' '-l -d 8' '-E -d 31'; do
		rm -f filtered
		# shellcheck disable=SC2086 # several words
		makedumpfile $options "$1" filtered >/dev/null
		honest_in_all filtered
	done
}

# Where in an ELF dump "check" reads, as offsets: the middle of each read.
offsets_read()
{
	strace -qq -s 0 -o calls -e trace=pread64 -P "$1" "$PSISCOPE" check --from "$1" &>/dev/null ||
		(($? == 1))
	sed -En 's/^pread64.*, ([0-9]+), ([0-9]+)\) .*/\1 \2/p' calls |
		awk '{ printf "%.0f\n", $2 + int($1 / 2) }'
}

# segment TYPE OFFSET ADDRESS STORED SIZE: a program header.
segment() { le64 "$1" "$2" "$3" "$3" "$4" "$5" 0; }

# The program headers in "segments", with the page at this address left out as
# makedumpfile would.
headers_without()
{
	local type offset address size before after

	while read -r type offset _ address size _; do
		before=$(($1 - address)) after=$((address + size - $1 - 4096))
		if [[ $type == NOTE ]]; then
			segment 4 "$offset" 0 "$size" "$size"
		elif ((before < 0 || after < 0)); then
			segment 1 "$offset" "$address" "$size" "$size"
		else
			segment 1 "$offset" "$address" $before $((before + 4096))
			segment 1 $((offset + before + 4096)) $(($1 + 4096)) $after $after
		fi
	done <segments
}

# The pages at the offsets on standard input, each once, in that order.
pages_at()
{
	local type offset address size

	while read -r type offset _ address size _; do
		[[ $type == NOTE ]] || echo $((offset)) $((address)) $((size))
	done <segments >loads
	awk 'NR == FNR { start[NR] = $1; address[NR] = $2; size[NR] = $3; next }
	{
		for (i in start) {
			page = sprintf("%.0f", address[i] + int(($1 - start[i]) / 4096) * 4096)
			if ($1 >= start[i] && $1 < start[i] + size[i] && !seen[page]++)
				print page
		}
	}' loads -
}

# any_page_lacking ELF: leave out, one at a time, each page that "check" reads. Without
# LONG=1, only the first 20, which lead to the groups, and every eighth after them.
any_page_lacking()
{
	local end page n=0

	learn_whole "$1"
	readelf -lW "$1" | grep -E '^ *(NOTE|LOAD) ' >segments
	offsets_read "$1" | pages_at >pages
	(($(wc -l <pages) > 100))
	end=$(stat -c %s "$1")
	cp "$1" lacking
	le64 "$end" | poke lacking 32
	le64 $(($(wc -l <segments) + 1)) | head -c 2 | poke lacking 56

	while read -r page; do
		((n += 1, n <= 20 || n % 8 == 0)) || [[ ${LONG-} == 1 ]] || continue
		headers_without "$page" | poke lacking "$end"
		[[ ${LONG-} != 1 ]] || honest lacking whole.explain explain
		[[ ${LONG-} != 1 ]] || honest lacking whole.show show --raw --cgroup /quiet
		honest lacking whole.check check
		grep -q "at physical address $(printf %#x $((page / 4096)))...;" said ||
			fail "the page at $page was not missed: $(<said)"
	done <pages
	rm lacking
}

# The limit ends makedumpfile by a signal, so it has no chance to mark the file.
unfinished()
{
	rm -f short
	(ulimit -f 16000; makedumpfile -l -d 1 "$1" short) &>/dev/null || true
	[[ $(stat -c %s short) == $((16000 * 1024)) ]]
	# As if the pages that its table lists so far had all been written.
	truncate -s 1G short
	refuses 'cut short: its writer did not finish.* again' short
}

# split_up ELF NAME: into NAME.1 to NAME.3.
split_up()
{
	makedumpfile --message-level 4 -l -d 1 --split --splitblock-size 1024 "$1" "$2".{1,2,3} >&2
}

in_any_order()
{
	learn_whole "$1"
	same part.1 --from part.2 --from part.3
	same part.3 --from part.1 --from part.2
	diff whole.show <(raw part.2 --from part.3 --from part.1 --cgroup /quiet)
	diff whole.check <("$PSISCOPE" check --from part.3 --from part.2 --from part.1)
}

part_missing()
{
	local remedy='no file given has addresses.*give --from once for each'

	refuses "$remedy" part.1
	refuses "$remedy" part.1 --from part.2
	refuses "$remedy" part.1 --from part.3
	refuses "$remedy" part.3 --from part.2
}

part_damaged()
{
	local file

	for file in 1 2 3; do
		head -c -1 part.$file >short
		refuses 'its part short: it is cut short' short \
			--from part.$((file % 3 + 1)) --from part.$(((file + 1) % 3 + 1))
	done
	: >short
	refuses 'its part short: it is cut short' short --from part.2 --from part.3
	refuses 'cannot open its part gone' gone --from part.2 --from part.3

	# The pages are at the end, and the table of them is under 1 MiB.
	for file in 1 2 3; do
		cp part.$file bad.$file
		head -c $(($(stat -c %s bad.$file) - 2 ** 20)) /dev/zero | tr '\0' '\377' |
			poke bad.$file $((2 ** 20))
	done
	refuses "cannot unpack the dump's page.*copy it again" bad.1 --from bad.2 --from bad.3
	rm bad.*
}

# split_cases ELF EARLIER_ELF
split_cases()
{
	split_up "$1" part
	split_up "$2" earlier
	try 'split: the parts in any order' in_any_order "$1"
	try 'split: any missing part is noticed' part_missing
	try 'split: a part that is given twice' \
		refuses 'hold the same pages' part.1 --from part.2 --from part.3 --from part.2
	try 'split: a part of an earlier dump of the same boot' \
		refuses 'earlier.2 are parts of different dumps' part.1 --from earlier.2 --from part.3
	try 'split: a file that is no part' refuses 'but ram is not' ram --from part.1
	try 'split: a damaged part is named' part_damaged
	try 'split: a whole image after a part' refuses 'give --from once' part.1 --from "$1"
	rm part.* earlier.*
}
