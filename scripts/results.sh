# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A run is made of parts, whose results are kept and counted. Needs lib.sh.

. "$SCRIPTS/tap.sh"

# Set RESULTS, where the KTAP and the console of each part of a run are kept.
# The outermost script of a run starts it afresh under the name $1, unless the
# user chose a directory, and its "conclude" prints the total.
begin_results()
{
	OWN_RESULTS=''
	[[ ! ${PSISCOPE_RUN-} ]] || return 0
	OWN_RESULTS=1
	if [[ ${RESULTS-} ]]; then
		[[ ! $(ls -A "$RESULTS" 2>/dev/null) ]] || die "RESULTS=$RESULTS is not empty"
		RESULTS=$(realpath -m "$RESULTS")
	else
		RESULTS=$(workdir)/results/$1
		rm -rf "$RESULTS"
	fi
	export RESULTS PSISCOPE_RUN=$1
	mkdir -p "$RESULTS"
}

# part NAME COMMAND...: keep what COMMAND prints as NAME's KTAP. With V=1, show it.
part()
{
	local tap=$RESULTS/$1.tap status=0 start=$SECONDS

	if [[ ${V-} ]]; then
		"${@:2}" | tee "$tap" || status=$?
	else
		"${@:2}" >"$tap" || status=$?
	fi
	((status == 0)) || tap_bail "$1 ended with status $status" >>"$tap"
	say RESULT "$1: $("$SCRIPTS/tap-count" "$tap" | tail -n 1) ($((SECONDS - start)) s)"
}

conclude()
{
	[[ $OWN_RESULTS ]] || return 0
	say LOGS "$RESULTS"
	"$SCRIPTS/tap-count" "$RESULTS"/{,*/}*.tap
}
