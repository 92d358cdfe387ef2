#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2317
# A scene has one answer: live or from a recording, and whatever the source.
# PSISCOPE_TIER=long or extra picks a part of the cases. They need an otherwise idle machine.

# shellcheck source=explain_lib.sh
. "$(dirname "$0")/explain_lib.sh"
# shellcheck source=flight_lib.sh
. "$(dirname "$0")/flight_lib.sh"

T=/psiscope-test
OLD_RECORDING=$HERE/recording-3.psi

# use SOURCE: set SOURCE and STALLS. The module is loaded only if it is that source, and
# "bpf" stands for the files with BPF.
use()
{
	SOURCE=$1 STALLS=none
	if [ "$SOURCE" = bpf ]; then
		need_bpf
		SOURCE=files STALLS=bpf
	elif [ "$SOURCE" = module ]; then
		STALLS=module
		need cgroups
		need stalls
		return
	fi
	[ "$SOURCE" != kcore ] || need_kcore
	unload_module
}

# ask_recording FILE OPTION...: as "ask" does for the running kernel.
ask_recording()
{
	run 0 psiscope explain --json --from "$@"
	flatten <out >facts
}

is_in_state() { grep -q "^State:.$2" "/proc/$1/status"; }

# act_during_window COMMAND...: for AS. Run ACTION two seconds after COMMAND has first
# gone to sleep, which "explain" does once its window has begun.
act_during_window()
{
	local pid

	"$@" &
	pid=$!
	await is_in_state "$pid" S
	sleep 2
	"$ACTION"
	wait "$pid"
}

# Freeze the disk, so that whoever writes to DISK sleeps in state D. Such a task cannot
# be stopped, so thaw_at_exit must follow the last one that is spawned.
freeze()
{
	need_disk
	fsfreeze --freeze "$PSI_TEST_DIR"
	thaw_at_exit
}

thaw_at_exit() { at_exit "fsfreeze --unfreeze $PSI_TEST_DIR 2>/dev/null || true"; }

# block NAME: start a task that writes to the frozen disk, and set PID once it sleeps there.
block()
{
	spawn touch "$DISK/$1"
	thaw_at_exit
	await is_in_state "$PID" D
}

# The members "reasons" and "notes" of the JSON in "out", as they stand.
reasons_and_notes() { awk '/^  "/ { wanted = $1 ~ /^"(reasons|notes)":$/ } wanted && /^  /' out; }

# cgroups_with WORD...: the cgroups below T that have such a reason, on one line.
cgroups_with()
{
	facts_with reason "$@" | sed -n "s|.* cgroup=$T\([^ ]*\) .*|.\1|p" | sort -u | xargs
}

# episodes FILE: leave in "episodes" the JSON of each one, on a line and without spaces.
episodes()
{
	run 0 psiscope episodes --json --from "$1"
	awk '/^  "/ { wanted = $1 == "\"episodes\":"; next }
		!wanted || !/^    / { next }
		/^    }/ { print "}"; next }
		{ gsub(/ /, ""); printf "%s", $0 }' out >episodes
}

# The cgroups below T that have an episode of cpu_some, on one line.
cgroups_with_episodes()
{
	sed -n "s|^{\"cgroup\":\"$T\([^\"]*\)\",\"state\":\"cpu_some\".*|.\1|p" episodes | sort -u | xargs
}

# replays_alike SOURCE
replays_alike()
{
	local blocked

	use "$1"
	make_tree capped crowded tight writer
	echo 20000 100000 >"$TOP/capped/cpu.max"
	echo 8M >"$TOP/tight/memory.high"
	load cpu -c 1 -g "$TOP/capped"
	load cpu -c 0 -n 2 -g "$TOP/crowded"
	load anon --size 32 -g "$TOP/tight"
	await counts "$TOP/tight/memory.events" high 1
	freeze
	block file
	blocked=$PID
	echo "$blocked" >"$TOP/writer/cgroup.procs"

	WINDOW=2 ask --source "$SOURCE" --stalls "$STALLS" --output saved
	answered_via "$SOURCE"
	has reason "cgroup=$T/capped" kind=cpu-limit
	has reason "cgroup=$T/crowded" "kind=$BEHIND"
	has reason "cgroup=$T/tight" kind=memory-high
	has note kind=blocked-not-counted "task[0-9]*.tid=$blocked"
	reasons_and_notes >live
	expect_match "$(cat live)" '"kind": "cpu-limit"'
	expect_match "$(cat live)" '"kind": "blocked-not-counted"'

	ask_recording saved --since 0
	answered_via recording
	reasons_and_notes >replayed
	diff live replayed >difference || fail "$(cat difference)" "the recording answers otherwise"
}

a_run_and_its_recording_agree_with_the_module() { replays_alike module; }
a_run_and_its_recording_agree_with_kcore() { replays_alike kcore; }
a_run_and_its_recording_agree_with_bpf() { replays_alike bpf; }
a_run_and_its_recording_agree_with_the_files() { replays_alike files; }

# /p/c has a spinner on CPU 0.
parent_and_child()
{
	use module
	make_cgroup psiscope-test
	TOP=$CGROUP
	make_cgroup psiscope-test/p
	make_cgroup psiscope-test/p/c
	load cpu -c 0 -g "$TOP/p/c"
}

# all_views_list CGROUPS
all_views_list()
{
	record
	WINDOW=2 ask
	stop_recorder
	expect "$(cgroups_with state=cpu_some)" = "$1" "live explain"
	ask_recording night --since 0
	expect "$(cgroups_with state=cpu_some)" = "$1" "explain --from"
	episodes night
	expect "$(cgroups_with_episodes)" = "$1" episodes
}

a_parent_with_no_stall_of_its_own_is_in_no_view()
{
	parent_and_child
	load cpu -c 0 -g "$TOP/p/c"
	all_views_list ./p/c
}

a_parent_whose_task_waits_is_in_every_view()
{
	parent_and_child
	load cpu -c 0 -g "$TOP/p"
	all_views_list './p ./p/c'
}

need_root_cgroup()
{
	grep -qx 0::/ /proc/self/cgroup || skip_outside_the_kit "needs to run in the root cgroup"
}

names_both_waiters()
{
	has reason cgroup=/ "kind=$BEHIND" "task0.tid=$(workers)" "task1.tid=$(workers)"
}

# root_waiters SOURCE
root_waiters()
{
	use "$1"
	need_root_cgroup
	[ "$SOURCE" = module ] || [ -e /proc/self/schedstat ] || skip "needs CONFIG_SCHED_INFO"
	load cpu -c 0 -n 2
	record --source "$SOURCE" --stalls "$STALLS"
	WINDOW=3 ask --source "$SOURCE" --stalls "$STALLS"
	stop_recorder
	names_both_waiters
	ask_recording night --since 0
	names_both_waiters
}

waiters_of_the_root_are_recorded_with_the_module() { root_waiters module; }
waiters_of_the_root_are_recorded_with_kcore() { root_waiters kcore; }
waiters_of_the_root_are_recorded_with_bpf() { root_waiters bpf; }
waiters_of_the_root_are_recorded_with_the_files() { root_waiters files; }

names_sleeper() { has note kind=blocked-not-counted "task[0-9]*.tid=$1"; }

# recorded_sleeper PID SINCE: the recording names it in the 3 s from that time of day.
recorded_sleeper()
{
	ask_recording night --since "@$2" --until "@$(($2 + 3))"
	names_sleeper "$1"
}

# root_sleepers SOURCE: "early" blocks before the recorder starts. Then "new" is started and
# blocks, and so does "old", which has slept until then.
root_sleepers()
{
	local early old new started blocked

	use "$1"
	need_root_cgroup
	freeze
	block early
	early=$PID
	mkfifo go
	spawn sh -c "read -r go <go; : >$DISK/old"
	old=$PID
	record --source "$SOURCE" --stalls "$STALLS"
	started=$(($(date +%s) + 1))
	sleep 5

	block new
	new=$PID
	echo >go
	await is_in_state "$old" D
	blocked=$(($(date +%s) + 1))
	sleep 15
	WINDOW=2 ask --source "$SOURCE" --stalls "$STALLS"
	stop_recorder
	names_sleeper "$early"
	names_sleeper "$new"
	names_sleeper "$old"

	recorded_sleeper "$early" "$started"
	lacks note kind=blocked-not-counted "task[0-9]*.tid=$old"
	recorded_sleeper "$new" $((blocked + 2))
	recorded_sleeper "$old" $((blocked + 12))
}

sleepers_of_the_root_are_recorded_with_the_module() { root_sleepers module; }
sleepers_of_the_root_are_recorded_with_kcore() { root_sleepers kcore; }
sleepers_of_the_root_are_recorded_with_the_files() { root_sleepers files; }

lift_limit() { echo max >"$TOP/capped/cpu.max"; }

# The spinner is alone on its CPU, and was throttled for 80% of at least 2 s in 8.
throttled_and_no_more()
{
	mainly cpu_some "$T/capped" kind=cpu-limit limit.file=cpu.max "limit.cgroup=$T/capped"
	expect "$(share "cgroup=$T/capped" kind=cpu-limit)" -ge 15 "percent of cpu-limit"
	expect "$(share "cgroup=$T/capped" "kind=$BEHIND")" -le 8 "percent behind others"
}

# lifted_limit SOURCE
lifted_limit()
{
	use "$1"
	need_cpus 2
	make_tree capped
	echo 20000 100000 >"$TOP/capped/cpu.max"
	load cpu -c 0 -g "$TOP/capped"
	record --source "$SOURCE" --stalls "$STALLS"
	ACTION=lift_limit AS=act_during_window WINDOW=4 ask --source "$SOURCE" --stalls "$STALLS"
	stop_recorder
	throttled_and_no_more
	ask_recording night --since 0
	throttled_and_no_more
}

a_lifted_limit_is_the_cause_with_kcore() { lifted_limit kcore; }
a_lifted_limit_is_the_cause_with_the_files() { lifted_limit files; }

change_identity() { kill -USR2 "$SPINNER"; }

# Only WAITER stalls in the window, for half of it, and always behind RIVAL. The old
# spinner waited for 4.5 s before the window, and needs a moment of a CPU within it.
only_the_window_counts()
{
	local most

	mainly cpu_some "$T/app" "kind=$BEHIND" "task0.tid=$WAITER" "culprit.tid=$RIVAL"
	expect "$(share "cgroup=$T/app" kind=unknown)" -le 10 "percent of unknown"
	most=$(facts_with reason "cgroup=$T/app" | tr ' ' '\n' | awk -F = '
		$1 ~ /^task.*comm$/ { name = $2 }
		$1 ~ /^task.*percent$/ && name != "load-cpu" && $2 + 0 > most { most = $2 + 0 }
		END { printf "%d\n", most }')
	[ "$most" -le 20 ] || fail "$(cat facts)" "a task that rested is given $most%"
}

# old_stall HOW: as helpers/old-stall.c describes. Set SPINNER to the tid that stalled,
# and PROCESS to the process that was started.
old_stall()
{
	local since

	use module
	need_cpus 2
	make_tree app rival
	record
	load cpu -c 0 -g "$TOP/rival"
	RIVAL=$WORKERS
	load cpu -c 0 -g "$TOP/app"
	WAITER=$WORKERS
	spawn_in "$TOP/app" taskset 1 old-stall "$1" >spinner
	PROCESS=$PID
	await grep -q '^ready ' spinner
	SPINNER=$(pair tid <spinner)
	sleep 6
	kill -USR1 "$SPINNER"
	await is_in_state "$SPINNER" S
	taskset -p 2 "$SPINNER" >/dev/null
	sleep 3

	since=$(date +%s)
	ACTION=change_identity AS=act_during_window WINDOW=4 ask
	stop_recorder
	only_the_window_counts
	ask_recording night --since "@$since"
	only_the_window_counts
}

an_old_stall_stays_old_after_a_rename_and_exit()
{
	old_stall rename
	run 0 wait "$PROCESS"
}

an_old_stall_stays_old_after_exec_from_a_thread()
{
	old_stall exec
	expect "$(cat "/proc/$PROCESS/comm")" = sleep
}

an_old_stall_stays_old_when_its_tid_is_reused()
{
	[ -e /proc/sys/kernel/ns_last_pid ] || skip "needs CONFIG_CHECKPOINT_RESTORE"
	old_stall reuse
	expect "$(cat "/proc/$SPINNER/comm")" = old-successor
}

# As in a container: "inside" is the root of the cgroup namespace, and all that is mounted.
contained()
{
	# shellcheck disable=SC2016
	sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$TOP/inside" in-cgroup-namespace unshare -m \
		sh -ec 'umount -l "$0"; mount -t cgroup2 none "$0"; exec "$@"' "$CGROUP_ROOT" "$@"
}

a_recorder_in_a_cgroup_namespace_sees_its_neighbour()
{
	use module
	make_tree inside neighbour
	echo 20000 100000 >"$TOP/neighbour/cpu.max"
	load cpu -c 0 -g "$TOP/neighbour"
	AS=contained ask --source module
	has reason cgroup=/../neighbour state=cpu_some
	run 0 contained psiscope record --all --source module --duration 2 -o night
	episodes night
	expect_match "$(cat episodes)" '^\{"cgroup":"/\.\./neighbour","state":"cpu_some"'
}

begin_stall() { echo 0 >"$CGROUP/cgroup.freeze"; }
end_stall() { echo 1 >"$CGROUP/cgroup.freeze"; }

only_the_cgroup_stalls()
{
	has reason "cgroup=$T/busy" state=cpu_some
	lacks reason "cgroup=(/|$T)" state=cpu_some
}

# Reading so many files takes a while, so the root and /psiscope-test/busy are read at
# different times. A stall that begins or ends in the window is then longer for one of them.
many_files_invent_no_reason_for_the_root()
{
	local change cpu

	use files
	make_cgroup psiscope-test
	many_cgroups 450
	make_cgroup psiscope-test/busy
	for cpu in $(seq 0 $(($(nproc) - 1))); do
		load cpu -c "$cpu" -n 2 -g "$CGROUP"
	done
	at_exit begin_stall
	for change in end_stall begin_stall; do
		ACTION=$change AS=act_during_window WINDOW=4 ask --source files --stalls none
		only_the_cgroup_stalls
	done
	for change in end_stall begin_stall; do
		rm -f night
		record --source files --stalls none
		sleep 1
		"$change"
		sleep 2
		stop_recorder
		ask_recording night --since 0
		only_the_cgroup_stalls
	done
}

# Make 100 cgroups, each with a spinner that may use a 200th of a CPU.
throttle_100_cgroups()
{
	local name

	make_tree
	at_exit "rmdir $TOP/[0-9]*"
	(cd "$TOP" && seq 100 | xargs mkdir)
	at_exit "await grep -q 'populated 0' $TOP/cgroup.events"
	# Without its limit, a task that is killed gets the time to exit.
	at_exit "echo -cpu >$TOP/cgroup.subtree_control"
	at_exit "cat $TOP/[0-9]*/cgroup.procs | xargs -r kill -KILL"
	for name in $(seq 100); do
		echo 1000 200000 >"$TOP/$name/cpu.max"
		(echo 0 >"$TOP/$name/cgroup.procs"; while :; do :; done) &
	done
	await counts "$TOP/100/cpu.stat" nr_throttled 1
}

# few_descriptors SOURCE
few_descriptors()
{
	local limit

	use "$1"
	throttle_100_cgroups
	for limit in "$(ulimit -Hn)" 256 64; do
		# shellcheck disable=SC2016
		run 0 sh -c 'ulimit -n "$0" && exec "$@"' "$limit" \
			psiscope record --all --source "$SOURCE" --stalls "$STALLS" \
			--duration 4 -o "night$limit"
		ask_recording "night$limit" --since 0
		# A cgroup's first reason is its largest.
		facts_with reason state=cpu_some | awk '!seen[$4]++' >largest
		mv largest facts
		expect "$(cgroups_with kind=cpu-limit limit.value=1000_200000 | wc -w)" = 100 \
			"cgroups held by cpu.max, with $limit descriptors"
	done
}

few_descriptors_lose_no_reason_with_the_module() { few_descriptors module; }
few_descriptors_lose_no_reason_with_bpf() { few_descriptors bpf; }
few_descriptors_lose_no_reason_with_the_files() { few_descriptors files; }

version_of() { od -An -j8 -N1 -tu1 "$1" | xargs; }

# Leave the six episodes of the recording of format 3 in "old".
list_old_episodes()
{
	expect "$(version_of "$OLD_RECORDING")" = 3
	episodes "$OLD_RECORDING"
	mv episodes old
	expect "$(wc -l <old)" = 6
}

# has_old_episodes FILE WHEN
has_old_episodes()
{
	episodes "$1"
	expect "$(grep -cFx -f old episodes)" = 6 "old episodes $2"
}

a_recording_of_format_3_is_continued()
{
	use module
	list_old_episodes
	cp "$OLD_RECORDING" night
	make_cgroup psiscope-test
	load cpu -c 0 -n 2 -g "$CGROUP"
	run 0 psiscope record --all --max-size 1M --duration 2 -o night
	has_old_episodes night "after the run"
	expect "$(cat err)" = ''
	expect "$(cgroups_with_episodes)" = . "new episodes"
	expect "$(version_of night)" = 4 version
}

# The recorder is killed after its first change to a file, then after its second, and so on.
format_3_survives_a_kill_at_every_step()
{
	local change=0 status=0

	[ -d /proc/sys/fs/inotify ] || skip "needs CONFIG_INOTIFY_USER"
	use module
	list_old_episodes
	set -- psiscope record --all --max-size 1M --duration 0.1 --rate 10 -o disk/night
	while [ "$status" = 0 ]; do
		change=$((change + 1))
		rm -rf disk
		mkdir disk
		cp "$OLD_RECORDING" disk/night
		kill-at-change "$change" disk "$@" 2>said || status=$?
		has_old_episodes disk/night "after a kill at change $change"
		run 0 "$@"
		has_old_episodes disk/night "after the restart that followed change $change"
		expect "$(cat err)" = ''
		expect "$(version_of disk/night)" = 4 "version after change $change"
	done
	[ "$status" = 3 ] || fail "$(cat said)"
	note "the recorder was killed at each of its $((change - 1)) changes"
	# There are at least the version and a sample.
	expect "$change" -gt 2
}

set --
[ "${PSISCOPE_TIER-}" = extra ] ||
	set -- a_run_and_its_recording_agree_with_the_module \
		a_run_and_its_recording_agree_with_kcore \
		a_run_and_its_recording_agree_with_the_files \
		a_recording_of_format_3_is_continued format_3_survives_a_kill_at_every_step \
		a_parent_with_no_stall_of_its_own_is_in_no_view \
		a_parent_whose_task_waits_is_in_every_view \
		waiters_of_the_root_are_recorded_with_the_module \
		waiters_of_the_root_are_recorded_with_the_files \
		a_lifted_limit_is_the_cause_with_the_files \
		a_recorder_in_a_cgroup_namespace_sees_its_neighbour
[ "${PSISCOPE_TIER-}" = long ] ||
	set -- "$@" waiters_of_the_root_are_recorded_with_kcore \
		a_run_and_its_recording_agree_with_bpf waiters_of_the_root_are_recorded_with_bpf \
		few_descriptors_lose_no_reason_with_bpf \
		sleepers_of_the_root_are_recorded_with_the_module \
		sleepers_of_the_root_are_recorded_with_kcore \
		sleepers_of_the_root_are_recorded_with_the_files \
		a_lifted_limit_is_the_cause_with_kcore \
		an_old_stall_stays_old_after_a_rename_and_exit \
		an_old_stall_stays_old_after_exec_from_a_thread \
		an_old_stall_stays_old_when_its_tid_is_reused \
		many_files_invent_no_reason_for_the_root \
		few_descriptors_lose_no_reason_with_the_module \
		few_descriptors_lose_no_reason_with_the_files
run_cases "$@"
