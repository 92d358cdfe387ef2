# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The parts of which "test", "matrix" and CI are made. Each leaves KTAP in
# $RESULTS, and one that fails does not stop the others.

# shellcheck source=../tools/vm/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tools/vm/lib.sh"
. "$SCRIPTS/results.sh"

# check NAME COMMAND...: a part of one case, for a command that prints no KTAP.
check() { part "$1" as_case "$@"; }

as_case()
(
	tap_plan 1
	if "${@:2}" >"$RESULTS/$1.log" 2>&1; then
		tap_pass "$1"
	else
		tail -n 30 "$RESULTS/$1.log" >&2
		tap_fail "$1"
	fi
)

# skipped NAME REASON: a part that cannot run.
skipped() { part "$1" as_skip "$@"; }
as_skip() (tap_plan 1; tap_skip "$@")

# For a script that keeps its own results, unless it fails before it has any.
attempt()
{
	"$SCRIPTS/$1" "$2" || tap_bail "$1 could not run on $2" >"$RESULTS/$1-$2-setup.tap"
}

# FILTER is for KUnit here. Debian's source of an old series has waivers for the fixes it lacks.
test_hosted()
{
	local waivers=$TOP/tools/hosted/$1.waivers

	[[ -f $waivers && ! ${KSRC-}${KDIR-} ]] || waivers=''
	part "hosted-$1" env -u FILTER -u V "WAIVERS=${WAIVERS:-$waivers}" "$SCRIPTS/hosted" "$1"
}

test_row()
{
	local dir

	if ! dir=$("$VM/kernel" "$1"); then
		tap_bail "no kernel for $1" >"$RESULTS/kernel-$1-setup.tap"
		return
	fi
	! grep -q '^CONFIG_KUNIT=y' "$dir/config" || attempt kunit "$1"
	attempt selftests "$1"
}

test_programs()
{
	local make=(make -s -j"$JOBS") out name

	out=$(workdir)/check
	"$SCRIPTS/need" guest command test
	# Installing the package would start a server.
	command -v promtool >/dev/null || PATH+=:$("$VM/fetch" bookworm amd64 prometheus)/usr/bin
	mkdir -p "$out/psiscope"
	part check-psiscope "${make[@]}" -C "$TOP/tools/psiscope" "O=$out/psiscope" check
	part check-lab "$TOP/tools/lab/replay" "$out/psiscope/psiscope"
	for name in policy balance certify; do
		part "check-$name" "${make[@]}" -C "$SCRIPTS/tests" "O=$out" "$name"
	done
	for name in tap includes release vm hosted patches; do
		part "check-$name" "$SCRIPTS/tests/$name"
	done
	part check-builds "$SCRIPTS/tests/builds" --host
}

# test_soak ROW SECONDS
test_soak() { part "soak-$1" env "KERNEL=$1" "$TOP/selftests/soak/run" "$2"; }
