# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Task counts in moving memory, from outside the guest and through its /proc/kcore.

: "${CHECKS:=5}"

# all_clean N: standard input has that many verdicts without an error.
all_clean()
{
	tee verdicts | grep -Ec '^(ok|incomplete): 0 errors' | grep -x "$1" || fail "$(<verdicts)"
}

kcore_under_load()
{
	local i

	for ((i = 0; i < CHECKS; i++)); do ask checks 1; done | all_clean "$CHECKS"
	ask psiscope check --from /proc/kcore --duration 5 | all_clean 1
}

ram_under_load()
{
	local i

	for ((i = 0; i < 4 * CHECKS; i++)); do
		"$PSISCOPE" check --from ram || true
	done | all_clean $((4 * CHECKS))
}

kcore_finds_count() { ask 'psiscope check --json --from /proc/kcore || true' | names_count "$@"; }

running_on_1() { raw ram --cgroup "/$1" | pair cpu1.tasks running; }

# Stop the guest at a moment when its scheduler is not in the midst of a change.
settle()
{
	for _ in {1..20}; do
		qmp cont
		qmp stop
		"$PSISCOPE" check --ktap --from ram >said || true
		grep -q 'task-count # SKIP' said || break
	done
}

in_a_dump()
{
	settle
	dump counts.elf elf
	qmp cont
	finds_count counts.elf "$@"
	rm counts.elf
}

all_counts_agree()
{
	settle
	qmp cont
	grep -Eq '^ok [0-9]+ task-count$' said || fail "$(<said)"
}

# held CGROUP: its parent has reaped the task, and yet it is rightly counted.
held()
{
	trap 'ask let_exit' EXIT
	all_counts_agree
	(($(running_on_1 "$1") == 1)) || tap_skip_case 'the task was not caught in its exit'
	ask checks 1 | all_clean 1
}

held_by() { ask hold_in_exit "$1" "'$2'"; held "$1"; }
throttled() { ask throttle_in_exit "$1"; held "$1"; }

# A deadline task could be throttled where no queue shows it.
beside_deadline()
{
	ask deadline_task
	ask inject count idle 0 running 1
	ask inject count idle 1 running 1
	says 1 '^failed: 1 error,.* [1-9][0-9]* undecided' check --from ram --cgroup /idle
}

rm -f ram
start_guest 6.12 384 -p chrt
ask mkdir idle
try 'idle: every count is examined' all_counts_agree
try 'too high in an empty cgroup: ELF' too_high idle 1 in_a_dump idle 1 1 0

ask turmoil
try '/proc/kcore: no false error under load' kcore_under_load
try 'RAM: no false error under load' ram_under_load
try 'too high in an empty cgroup, under load: RAM' too_high idle 1 finds_count ram idle 1 1 0
try 'too high in an empty cgroup, under load: /proc/kcore' \
	too_high idle 0 kcore_finds_count idle 0 1 0
try 'too high in a busy cgroup, under load: RAM' too_high busy 0 finds_count ram busy 0 3 2
ask calm

ask 'taskset -p 1 $$ >/dev/null; allow_hogging'
try 'held up in exit: a fair task' held_by fair '-o 0'
try 'held up in exit: a realtime task' held_by realtime '-f 1'
try 'held up in exit: by cpu.max' throttled limited
ask 'echo max >limited/cpu.max; empty limited; taskset -p 3 $$ >/dev/null'
try 'too high beside a deadline task: doubt on its CPU, an error on the other' beside_deadline
end_guest
