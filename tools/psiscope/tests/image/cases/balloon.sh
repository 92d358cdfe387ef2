# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# psiscope balloon, on a guest with a working set in its page cache, and then with much of its
# memory in tmpfs. The host is two files, and has nothing available.

DRIVE=(balloon --qmp vm.qmp --from ram --host-cgroup host)
DEVICE='"path": "/machine/peripheral/b", "property": "guest-stats-polling-interval"'
REPORT='"path": "/machine/peripheral/b", "property": "guest-stats"'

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
		! panicked || fail "$(cat steps; grep -a 'Kernel panic' console)"
		kill -0 "$driver" || fail "$(cat steps said)"
		sleep 0.2
	done
}

# fill NAME MIB: a file in the guest's tmpfs.
fill() { ask dd if=/dev/zero "of=/held/$1" bs=1M "count=$2"; }

a_dry_run_moves_nothing()
{
	drive --dry-run
	await_steps 'step["decision"] == "inflate" && ++inflated == 2 { done = 1 }'
	kill -INT "$driver"
	wait "$driver"
	[[ $(grep -vc '"balloon": "16777216"' steps) == 0 ]]
	guest_has 496 0
}

# QEMU has the time of the guest's last report, and asks for none while the interval is 0.
refused_untouched()
{
	local before

	qmp qom-get "$REPORT"
	before=$returned
	sleep 1
	says 2 "$1" "${DRIVE[@]}" --duration 3 "${@:2}"
	qmp qom-get "$REPORT"
	[[ $returned == "$before" ]] || fail "the guest was asked to report"
	guest_has 496 0
}

psi_is_off()
{
	ask 'echo 0 >cgroup.pressure'
	trap "ask 'echo 1 >cgroup.pressure'" EXIT
	refused_untouched 'PSI is switched off'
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
	guest_has 496 7
}

a_closed_pipe_ends_it()
{
	{ "$PSISCOPE" "${DRIVE[@]}" || echo "status $?" >&2; } 2>said | grep -qm1 ' inflate to '
	grep -q 'status 2' said
	guest_has 496 7
}

# decides_while_stalled ERE OPTION...: at a step with more than 10% of mem_some.
decides_while_stalled()
{
	drive --dry-run "${@:2}"
	await_steps 'step["mem_some"] > 10 && step["decision"] ~ /'"$1"'/ { done = 1 }'
	kill -TERM "$driver"
	wait "$driver"
}

# Nothing stalls here, so only the guest's reports can save it.
lives_with_tmpfs()
{
	fill a 200
	# This leaves less for the balloon, which is slow to inflate into a file on a disk.
	ask psiscope-load hog --size 64 -t 900 -b
	drive
	await_steps 'step["balloon"] + 0 > 32 * 2 ^ 20 { done = 1 }'
	# Of about 136 MiB, these leave under 64, so the whole balloon has to go back.
	for name in b c; do
		fill "$name" 40
		await_steps "NR > $(wc -l <steps) + 2"' { available = step["guest_available"] / 2 ^ 20
			if (available > 64 || step["balloon"] == 0) done = 1 }'
	done
	kill -TERM "$driver"
	wait "$driver"
	ask '! dmesg | grep -i "out of memory"'
	grep -q 'may not bear the 16.00 MiB that it had' said || fail "$(cat steps said)"
}

# fake_qemu STATISTIC...: on the socket "fake". What it is asked goes to "asked".
fake_qemu()
{
	rm -f fake asked
	python3 "$HERE/lib/fake_qmp.py" fake "$@" >asked &
	until grep -qs listening asked; do
		kill -0 $!
		sleep 0.1
	done
}

no_available_memory()
{
	fake_qemu stat-free-memory stat-disk-caches
	says 2 'does not report its available memory' "${DRIVE[@]}" --qmp fake --duration 3
	wait $!
	! grep -Ex 'qom-set|balloon' asked || fail 'it was changed'
}

virtio_mem()
{
	fake_qemu stat-available-memory
	says 0 '^ .* 300.00 MiB +0 B ' "${DRIVE[@]}" --qmp fake --duration 1 --dry-run
	grep -q 'The guest has 640.00 MiB' said || fail "$(<said)"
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
start_guest 6.12 512 -c 1 -n "$(driver_option 6.12 virtio_balloon)" \
	--qemu={-qmp,"unix:$PWD/vm.qmp,server=on,wait=off"}
ask mkdir load
ask 'psiscope-load cache --size 250 -g load -d /scratch -t 900 -b 2>/dev/null' >/dev/null
try 'balloon: no socket' says 2 'cannot connect to the QMP socket gone' "${DRIVE[@]}" --qmp gone
try 'balloon: no limit' says 2 'no memory.current' "${DRIVE[@]}" --host-cgroup .
try 'balloon: no device' says 2 'no balloon device; .*-device virtio-balloon' "${DRIVE[@]}"
try 'balloon: a driver that does not report available memory' no_available_memory
try 'balloon: virtio-mem is not taken for a part of it' virtio_mem
qmp device_add '"driver": "virtio-balloon", "id": "b"'
try 'balloon: no driver' says 2 'balloon driver, virtio_balloon' "${DRIVE[@]}"
ask insmod /virtio_balloon.ko
qmp balloon "\"value\": $((496 << 20))"
until qmp query-balloon && [[ $returned == *$((496 << 20))* ]]; do ask sleep 0.1; done
try 'balloon: a paused guest' paused
try 'balloon: too high a level' refused_untouched 'cannot exceed' --guest-critical 513M
try 'balloon: PSI is off' psi_is_off
try 'balloon: a dry run moves nothing' a_dry_run_moves_nothing
try 'balloon: it grows, the guest stalls, and --max brings it back' squeezed_and_relieved
try 'balloon: a closed pipe leaves it as it was' a_closed_pipe_ends_it
# With no swap, memory.high can only hold this task back, which counts as a stall.
ask 'empty load; echo +memory >cgroup.subtree_control; echo 1M >load/memory.high'
ask 'sh -c "echo 0 >load/cgroup.procs; exec dd if=/dev/zero of=/dev/null bs=32M" &>/dev/null &'
try 'balloon: pressure is bounded by default' decides_while_stalled relieve
try 'balloon: --max replaces that bound' decides_while_stalled inflate --max mem_some=100%
ask 'empty load; mkdir /held; mount -t tmpfs -o size=100% none /held'
try 'balloon: a guest with 200 MiB in tmpfs lives, and can grow' lives_with_tmpfs
try 'balloon: QEMU ends' qemu_ends
end_guest
