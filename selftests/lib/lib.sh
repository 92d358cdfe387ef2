# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# What the collection's scripts share. A script defines a function for each case
# and ends with "run_cases NAME...". A case runs in a subshell under "set -e",
# in its own empty directory, and passes if it reaches its end.

# The collection is installed flat, with its programs beside its scripts.
HERE=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/tap.sh
. "$HERE/tap.sh"
PATH=$HERE:$PATH
PSISCOPE=/sys/kernel/debug/psiscope
CGROUP_ROOT=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)

note() { printf '%s\n' "$*" | tap_quote >&2; }
fail() { note "$@"; exit 1; }

# Skip the case, or before run_cases the whole script.
skip()
{
	[ -z "${CASE_DIR-}" ] || tap_skip_case "$@"
	tap_begin
	tap_skip_all "$@"
	exit 4
}

# expect A OPERATOR B [WHAT]: an assertion, with the operators of test(1).
expect() { test "$1" "$2" "$3" || fail "${4:+$4: }expected '$1' $2 '$3'"; }

# expect_match TEXT ERE: some line of TEXT must match.
expect_match()
{
	printf '%s\n' "$1" | grep -Eq -- "$2" || { note "$1"; fail "expected to match: $2"; }
}

# pair NAME [KEY]: the value of NAME= on the first line of standard input that
# has one and, if KEY is given, whose first word is KEY. Fails if there is none.
pair()
{
	awk -v name="$1=" -v key="${2-}" '!found && (key == "" || $1 == key) {
		for (i = 2; i <= NF && !found; i++)
			if ((found = index($i, name) == 1))
				print substr($i, length(name) + 1)
	} END { exit !found }' || fail "no $1=${2:+ on a line of $2}"
}

# info KEY: the rest of that line of the module's "info".
info() { sed -n "s/^$1 //p" $PSISCOPE/info; }

# at_exit COMMAND: run COMMAND when the case ends, however it ends, latest first.
at_exit() { printf '%s\n' "$*" >>"$CASE_DIR/.undo"; }

# await COMMAND...: wait for it to succeed, for at least 30 s.
await()
{
	local tries=600

	until "$@"; do
		[ $((tries -= 1)) -gt 0 ] || fail "timed out waiting for: $*"
		sleep 0.05
	done
}

# load_module NAME: from beside the tests if it is there, else by modprobe.
load_module()
{
	[ "$(id -u)" = 0 ] || skip "needs root"
	[ ! -d "/sys/module/$1" ] || return 0
	if [ -f "$HERE/$1.ko" ]; then
		insmod "$HERE/$1.ko"
	else
		modprobe "$1"
	fi || fail "cannot load $1.ko"
}

# need psi|irq|cgroups|watch|stalls: load the module, and skip if that part is absent.
need()
{
	local state

	load_module psiscope
	state=$(info "$1")
	[ "$state" ] || fail "$PSISCOPE/info has no line for $1"
	[ "$state" = present ] || skip "$1 $state"
}

need_cpus() { [ "$(nproc)" -ge "$1" ] || skip "needs $1 CPUs"; }

# No package installs the injector, so a machine may well lack it.
need_injector()
{
	case ${PSISCOPE_EXPECT-} in
	*inject*) ;;
	*) (load_module psiscope_inject) 2>/dev/null || skip "needs psiscope_inject.ko" ;;
	esac
	load_module psiscope_inject
}

# inject COMMAND...: a command of the fault injector.
inject()
{
	need_injector
	echo "$*" >"${PSISCOPE}_inject/fault" || fail "cannot inject: $*"
}

cgroup_id() { stat -c %i "$1"; }

# make_cgroup NAME [CONTROLLER]...: set CGROUP to a new cgroup's directory. It is
# emptied and removed when the case ends.
make_cgroup()
{
	local controller control=$CGROUP_ROOT/cgroup.subtree_control

	[ "$CGROUP_ROOT" ] || skip "cgroup2 is not mounted"
	CGROUP=$CGROUP_ROOT/$1
	shift
	for controller; do
		grep -qw "$controller" "$control" && continue
		echo "+$controller" >"$control" || skip "no $controller controller"
		at_exit "echo -$controller >$control"
	done
	mkdir "$CGROUP"
	at_exit "remove_cgroup '$(printf %s "$CGROUP" | sed "s/'/'\\\\''/g")'"
}

remove_cgroup()
{
	[ -d "$1" ] || return 0
	if [ -e "$1/cgroup.kill" ]; then
		echo 1 >"$1/cgroup.kill"
	else
		# Before Linux 5.14. A task may end by itself meanwhile.
		xargs -r kill -KILL <"$1/cgroup.procs" 2>/dev/null || true
	fi
	await grep -q 'populated 0' "$1/cgroup.events"
	rmdir "$1"
}

# spawn COMMAND...: start it and set PID. It is stopped when the case ends.
spawn()
{
	"$@" &
	PID=$!
	at_exit "stop $PID"
}

# spawn_in CGROUP COMMAND...: the same, in a cgroup.
spawn_in()
{
	# shellcheck disable=SC2016
	spawn sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$@"
}

# stop PID: end a child, unless it has ended already, and wait for it.
stop()
{
	if kill "$1"; then
		wait "$1" || true
	fi 2>/dev/null
}

end_case()
{
	local status=$? command

	set +e
	while command=$(sed -n '$p' "$CASE_DIR/.undo") && [ "$command" ]; do
		sed -i '$d' "$CASE_DIR/.undo"
		eval "$command" || { note "cannot undo: $command"; status=1; }
	done
	exit $status
}

in_case_dir()
{
	trap end_case EXIT
	trap 'exit 1' HUP INT TERM
	cd "$CASE_DIR" || exit
	"$1"
}

# CASES='a b' in the environment picks among the cases.
run_cases()
{
	local name

	# shellcheck disable=SC2086
	[ -z "${CASES-}" ] || set -- $CASES
	tap_begin
	tap_plan $#
	for name; do
		CASE_DIR=$(mktemp -d)
		: >"$CASE_DIR/.undo"
		tap_loud_case "$name" in_case_dir "$name"
		rm -rf "$CASE_DIR"
	done
	tap_end || exit 1
	[ "$tap_skipped" != $# ] || exit 4
	exit 0
}
