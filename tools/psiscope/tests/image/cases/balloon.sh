# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# psiscope balloon, on a guest with a working set in its page cache. The host is two files.

DRIVE=(balloon --qmp vm.qmp --from ram --host-cgroup host)
DEVICE='"path": "/machine/peripheral/b", "property": "guest-stats-polling-interval"'

# guest_has MIB SECONDS: QEMU has left it that much, and asks for its statistics so often.
guest_has()
{
	qmp query-balloon
	[[ $returned == "{\"actual\": $(($1 << 20))}" ]] || fail "the guest has $returned"
	qmp qom-get "$DEVICE"
	((returned == $2)) || fail "the interval is $returned"
}

# drive OPTION...: in the background, as $driver, with its lines in "steps".
drive()
{
	# The job's own redirection may come after the first look at the last case's lines.
	: >steps
	timeout 300 "$PSISCOPE" "${DRIVE[@]}" --json "$@" >steps 2>said &
	driver=$!
	trap 'kill $driver 2>/dev/null || true; wait' EXIT
}

# await_steps AWK: until its rules set "done". They see each step's members as step[NAME].
await_steps()
{
	# shellcheck disable=SC2016 # for awk
	until awk -F'[{}":, ]+' '{ for (i = 2; i < NF; i++) step[$i] = $(i + 1) }'"$1"'
		END { exit !done }' steps; do
		kill -0 "$driver" || fail "$(cat steps said)"
		sleep 0.2
	done
}

a_dry_run_moves_nothing()
{
	drive --dry-run
	await_steps 'step["decision"] == "inflate" && ++inflated == 2 { done = 1 }'
	kill -INT "$driver"
	wait "$driver"
	[[ $(grep -vc '"balloon": "16777216"' steps) == 0 ]]
	guest_has 368 0
}

squeezed_and_relieved()
{
	qmp qom-set "$DEVICE, \"value\": 7"
	drive --max mem_some=2%
	await_steps '{ size = step["balloon"] + 0; stalls = step["mem_some"] > 2 }
		!peak && size > 100 * 2 ^ 20 && stalls && step["decision"] == "relieve" { peak = size }
		peak && size < peak && !stalls { done = 1 }'
	kill -TERM "$driver"
	wait "$driver"
	python3 -c 'import json, sys; list(map(json.loads, sys.stdin))' <steps
	guest_has 368 7
}

a_closed_pipe_ends_it()
{
	{ "$PSISCOPE" "${DRIVE[@]}" || echo "status $?" >&2; } 2>said | grep -qm1 ' inflate to '
	grep -q 'status 2' said
	guest_has 368 7
}

paused()
{
	qmp stop
	trap 'qmp cont' EXIT
	says 2 'not running: QEMU calls it paused' "${DRIVE[@]}"
}

qemu_ends()
{
	local status=0

	drive --dry-run
	await_steps '{ done = 1 }'
	kill "$guest_pid"
	wait "$driver" || status=$?
	grep -q 'vm.qmp was closed' said && ((status == 2)) && return
	fail "status $status: $(<said)"
}

rm -f ram
mkdir -p host
echo $((1 << 30)) | tee host/memory.max >host/memory.current
# With one CPU, QEMU can bear a PCI device that comes while another is busy.
start_guest 6.12 384 -c 1 -n "$(driver_option 6.12 virtio_balloon)" \
	--qemu={-qmp,"unix:$PWD/vm.qmp,server=on,wait=off"}
ask 'psiscope-load cache --size 150 -d /scratch -t 900 -b' >/dev/null
try 'balloon: no socket' says 2 'cannot connect to the QMP socket gone' "${DRIVE[@]}" --qmp gone
try 'balloon: no limit' says 2 'no memory.current' "${DRIVE[@]}" --host-cgroup .
try 'balloon: no device' says 2 'no balloon device; .*-device virtio-balloon' "${DRIVE[@]}"
qmp device_add '"driver": "virtio-balloon", "id": "b"'
try 'balloon: no driver' says 2 'balloon driver, virtio_balloon' "${DRIVE[@]}"
ask insmod /virtio_balloon.ko
qmp balloon "\"value\": $((368 << 20))"
until qmp query-balloon && [[ $returned == *$((368 << 20))* ]]; do ask sleep 0.1; done
try 'balloon: a paused guest' paused
try 'balloon: a dry run moves nothing' a_dry_run_moves_nothing
try 'balloon: it grows, the guest stalls, and --max brings it back' squeezed_and_relieved
try 'balloon: a closed pipe leaves it as it was' a_closed_pipe_ends_it
try 'balloon: QEMU ends' qemu_ends
end_guest
