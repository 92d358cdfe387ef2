# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reading figures from the benchmark's output, the file $REPORT, and putting them
# in the manual. A row travels as one line, with '|' between its cells.

MANUAL=$TOP/Documentation/developing/benchmark.rst

# rows_under HEADING: the rows of figures under a heading that begins so.
rows_under()
{
	awk -v heading="$1" '!NF { inside = 0 }
		inside && sub(/^ */, "") && match($0, /  +(-?[0-9]|unknown:)/) {
			name = substr($0, 1, RSTART - 1)
			$0 = substr($0, RSTART)
			gsub(/ +/, "|")
			print name $0
		}
		index($0, heading) == 1 { inside = 1 }' "$REPORT"
}

# figure HEADING ROW COLUMN
figure()
{
	rows_under "$1" | awk -F '|' -v row="$2" -v column="$3" '
		$1 == row { print $(column + 1); found = 1 } END { exit !found }' ||
		die "the report has no $2 under '$1'"
}

# cells NAME HEADING [ROW COLUMN]...: a row made of those figures.
cells()
{
	local line=$1 heading=$2

	shift 2
	while (($#)); do
		line+="|$(figure "$heading" "$1" "$2")"
		shift 2
	done
	echo "$line"
}

# paragraph NAME TEXT: replace what follows ".. figures: NAME" in the manual.
paragraph()
{
	local page

	page=$(awk -v RS= -v ORS='\n\n' -v mark=".. figures: $1" -v text="$2" '
		{ print previous == mark ? text : $0; found += $0 == mark; previous = $0 }
		END { exit found != 1 }' "$MANUAL") || die "$MANUAL has no place for '$1'"
	echo "$page" >"$MANUAL"
}

# table NAME HEADER ROWS
table()
{
	[[ $3 ]] || die "the report has no figures for '$1'"
	paragraph "$1" "$(printf '%s\n' "$2" "$3" | awk -F '|' '
		function put(row,    i, cell, line) {
			for (i = 1; i <= NF; i++) {
				cell = sprintf("%-" width[i] "s", row ? cells[row, i] : "")
				if (!row)
					gsub(/ /, "=", cell)
				line = line cell "  "
			}
			sub(/ +$/, "", line)
			print line
		}
		{
			for (i = 1; i <= NF; i++)
				if (length(cells[NR, i] = $i) > width[i])
					width[i] = length($i)
		}
		END {
			put(0); put(1); put(0)
			for (row = 2; row <= NR; row++)
				put(row)
			put(0)
		}')"
}

system_rows()
{
	local cpus model figures=('/proc/pressure/*' 1 /dev/null 2 snapshot.bin 2 snapshot 2 pressure 2)

	for cpus in "${@:2}"; do
		for model in "${MODELS[@]}"; do
			cells "$cpus|$model" "The system, $cpus possible CPUs, by $1, on $model" \
				"${figures[@]}"
		done
	done
}

lock_rows()
{
	local cpus

	for cpus in 2 16 128; do
		cells $cpus "Locks held by a capture of $cpus CPUs" capture 1 capture 2 'tracer alone' 1
	done
}

cgroup_rows()
{
	local count

	for count in 500 5000; do
		cells "All of $count" "All of $count cgroups" 'pressure files' 1 cgroups 2
		cells "The last of $count" "The last of $count cgroups" 'pressure files' 1 cgroup 2
	done
}

document()
{
	local header='CPUs|Model|Pressure files, us|/dev/null|snapshot.bin|snapshot|pressure' rows

	paragraph machine "$(sed -n '1p; $p' "$REPORT")"
	rows=$(system_rows pread 2 16 128)
	table pread "$header" "$rows"
	rows=$(system_rows 'open, read and close' 2)
	table open "$header" "$rows"
	rows=$(lock_rows)
	table locks 'CPUs|Median, us|99%, us|Tracer alone, us' "$rows"
	rows=$(cells 'One aggregation' 'One aggregation' 'watcher off' 1 difference 1 'watcher on' 2)
	table watch 'Read|Watcher off, us|Added, us|Ratio' "$rows"
	rows=$(cells 'Pipe ping-pong' 'A pipe ping-pong' 'stalls off' 1 'stalls on' 2 'stalls on' 3
		cells Computation 'A computation' 'stalls off' 1 'stalls on' 2 'stalls on' 3)
	table stalls 'Load|Off, us|Ratio|Quartiles' "$rows"
	table instructions 'With|Added to a switch|Ping-pong|In a cgroup|Computation' \
		"$(rows_under Instructions)"
	rows=$(cgroup_rows)
	table cgroups 'Cgroups|Pressure files, us|Ratio' "$rows"
	table explain 'Source and cgroups|Beyond the window, s|Ratio' "$(rows_under explain)"
	table recorder 'Source|MB a day|% of a CPU|The hooks, %' "$(rows_under 'The recorder')"
	table search 'Reader and length|Seconds|Ratio to gzip -1|Peak MiB' "$(rows_under Searches)"
	table idle 'The recorder|Fresh, % of a CPU|Afterwards|Ratio' "$(rows_under 'The idle recorder')"
	table readers 'Reader and recording|CPU seconds|Ratio|Peak MiB' "$(rows_under 'Readers of many')"
	table jobs 'Reader and recording|CPU seconds|Ratio|Peak MiB' "$(rows_under 'Short jobs')"
	table first 'Reader and image|ms|x|CPU ms|x|MiB|x' "$(rows_under 'The first snapshot')"
	table later 'Reader and image|CPU us|x' "$(rows_under 'Later snapshots')"
	paragraph trees "$(sed -n 's/^A scheduler event in the hosted kernel: \(.*\)/Here \1:/p' "$REPORT")"
	table events 'Event|Depth|Base, ns|New, ns|Ratio|Quartiles|Noise' \
		"$(rows_under 'A scheduler event' | cut -d '|' -f 1-7)"
	table verdict 'A verdict on the new tree|Figure' "$(rows_under 'A verdict of the hosted')"
}
