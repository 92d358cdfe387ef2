# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What the guest can be asked to do. It works in the root of the cgroups.

id_of() { stat -c %i "$1"; }

# inject FAULT CGROUP ARGUMENT...
inject()
{
	local fault="$1" id

	id=$(id_of "$2")
	shift 2
	modprobe psiscope_inject
	echo "$fault $id $*" >/sys/kernel/debug/psiscope_inject/fault
}

# The module's record of a cgroup.
record() { dd if=/sys/kernel/debug/psiscope/cgroup bs=16M count=1 skip="$(id_of "$1")" status=none; }

# until_record CGROUP ERE: aggregate until the cgroup's record has such a line.
until_record()
{
	until record "$1" | grep -Eq "$2"; do
		cat "$1/cpu.pressure" >/dev/null
		sleep 0.2
	done
}

# Two tasks on one CPU, with nothing but the shell.
contend()
{
	mkdir -p "$1"
	for _ in 1 2; do
		taskset 1 sh -c 'while :; do :; done' >/dev/null 2>&1 &
		echo $! >"$1/cgroup.procs"
	done
}

# Enough tasks, started on each CPU, to need fresh pages of that CPU's node.
sleepers()
{
	mkdir "$1"
	for mask in 1 2; do
		taskset $mask sh -c "echo 0 >$1/cgroup.procs
			for _ in \$(seq 20); do sleep 1000 & done" >/dev/null 2>&1
	done
}

empty()
{
	echo 1 >"$1/cgroup.kill"
	until grep -q 'populated 0' "$1/cgroup.events"; do sleep 0.1; done
}

# arm USER FILE TRIGGER: keep a trigger open.
arm()
{
	chown "$1" "$2"
	mkfifo -m 666 /tmp/armed
	su "$1" -c "cd $PWD; exec 4<>$2; printf '$3\n' >&4; echo \$? >/tmp/armed; exec sleep 1000" \
		>/dev/null 2>&1 &
	[ "$(cat /tmp/armed)" = 0 ]
	rm /tmp/armed
}

# Give "quiet" a history in both aggregators, and then keep it still.
make_quiet()
{
	mkdir quiet
	arm root quiet/cpu.pressure 'some 1000 500000'
	contend quiet
	sh -c 'echo $$ >quiet/cgroup.procs; dd if=/dev/zero of=/scratch/f bs=4k count=50 conv=fsync' \
		2>/dev/null
	until_record quiet '^avg.300 .* cpu_some=[1-9]'
	until_record quiet '^total.poll .* cpu_some=[1-9]'
	empty quiet
	until_record quiet '^poll.clock next_update=18446744073709551615'
	until ! record quiet | grep '^cpu[0-9]*.state' | grep -vq active=none; do sleep 0.1; done
	inject defer quiet 1000000
}

# A window that is seeded from total[PSI_POLL], far below total[PSI_AVGS].
make_stale_trigger()
{
	contend armed
	until_record armed '^avg.total .* cpu_some=[0-9]{8}'
	empty armed
	sleep 0.2
	inject defer armed 1000000
	arm nobody armed/cpu.pressure 'some 1000 2000000'
}

churn()
{
	while [ ! -e /tmp/enough ]; do
		mkdir -p churn/a/b churn/c
		sh -c 'echo $$ >churn/a/b/cgroup.procs; cat churn/a/cpu.pressure; true & wait'
		rmdir churn/a/b churn/a churn/c || true
	done >/dev/null 2>&1 &
}

# Tasks that compete, and tasks that fork and exit, on every CPU.
turmoil()
{
	contend busy
	mkdir -p forks
	for _ in 1 2; do
		sh -c 'echo $$ >forks/cgroup.procs; while :; do /bin/true; done' >/dev/null 2>&1 &
	done
	churn
}

calm()
{
	touch /tmp/enough
	empty busy
	empty forks
}

# checks N: the last word of each of N checks of /proc/kcore, and any errors.
checks()
{
	for _ in $(seq "$1"); do
		psiscope check --from /proc/kcore 2>&1 |
			grep -E '^(ok|incomplete|failed|error|psiscope):'
	done
}

# Let a realtime task keep CPU 1 to itself, and preempt a task that is exiting.
allow_hogging()
{
	local server=/sys/kernel/debug/sched/fair_server/cpu1/runtime

	echo full >/sys/kernel/debug/sched/preempt
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	[ "$(cat $server)" = 0 ] || echo 0 >$server
	echo +cpu >cgroup.subtree_control
}

# hold_in_exit CGROUP POLICY [COMMAND]: leave a task of the cgroup on CPU 1's queue, and
# on no list. Its exit wakes its parent, which preempts it, reaps it, runs the command,
# and then spins until let_exit.
hold_in_exit()
{
	mkdir -p "$1"
	rm -f /tmp/held /tmp/go
	taskset 2 chrt -f 2 sh -c ". /guest/functions
		chrt $2 sh -c 'echo 0 >$1/cgroup.procs'
		${3-}
		: >/tmp/held
		until [ -e /tmp/go ]; do :; done" >/dev/null 2>&1 &
	until [ -e /tmp/held ]; do sleep 0.05; done
}

let_exit() { touch /tmp/go; }

# The parent gives up the CPU for a while, once a task on CPU 0 has spent the quota.
# Until then it must not sleep, and so runs no program.
spend_quota()
{
	local key value throttled=0 i=0

	echo 1000 1000000 >"$1/cpu.max"
	while [ "$throttled" = 0 ]; do
		while read -r key value; do
			[ "$key" != nr_throttled ] || throttled=$value
		done <"$1/cpu.stat"
	done
	while [ $((i += 1)) -lt 500 ]; do :; done
	usleep 20000
}

# If the task is still there after this, cpu.max has held it.
throttle_in_exit()
{
	mkdir -p "$1"
	taskset 1 sh -c "echo 0 >$1/cgroup.procs; while :; do :; done" >/dev/null 2>&1 &
	until grep -q . "$1/cgroup.procs"; do sleep 0.1; done
	hold_in_exit "$1" '-o 0' "spend_quota $1"
}

deadline_task()
{
	chrt -d -T 10000000 -P 100000000 0 sleep 1000 >/dev/null 2>&1 &
	until chrt -p $! | grep -q DEADLINE; do sleep 0.1; done
}
