#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Scenes from public reports of pressure, each with its right answer. Every answer
# must hold beside a throttled cgroup that has nothing to do with it, and every
# limit must be named without the module too. These need an otherwise idle machine.

# shellcheck source=explain_lib.sh
. "$(dirname "$0")/explain_lib.sh"

T=/psiscope-test
DISK=/scratch

stage()
{
	need cgroups
	need stalls
	need_cpus 2
	make_tree bystander "$@"
}

need_no_swap() { [ "$(wc -l </proc/swaps)" -le 1 ] || skip "needs a machine without swap"; }

# Set SPARE to its available MiB.
need_small_machine()
{
	SPARE=$(awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo)
	[ "$SPARE" -le 2048 ] || skip "would fill more than 2 GiB"
}

# judge VERDICT: ask while the bystander has a limit but no task, and again once that
# limit throttles it.
judge()
{
	local verdict="$1" workers="${WORKERS-}"

	echo 10000 100000 >"$TOP/bystander/cpu.max"
	ask
	answered_via module
	"$verdict"
	lacks reason "limit.cgroup=$T/bystander"

	load cpu -c 1 -g "$TOP/bystander"
	WORKERS=$workers
	ask
	"$verdict"
	mainly cpu_some "$T/bystander" kind=cpu-limit "limit.cgroup=$T/bystander"
	# The reasons of an ancestor add up to its whole stall, and so have the bystander's too.
	expect "$(facts_with reason "limit.cgroup=$T/bystander" |
		grep -Ecv " cgroup=(/|$T|$T/bystander) ")" = 0 "others that are held by its limit"
}

# The same verdict from the pressure files, for a user with no rights.
judge_for_nobody()
{
	WINDOW=2 AS=as_nobody ask
	answered_via files
	"$1"
}

no_limit_but_contention()
{
	mainly cpu_some "$T/quiet" "kind=$BEHIND"
	lacks reason "cgroup=$T/quiet" kind=cpu-limit
}

behind_a_spinner()
{
	no_limit_but_contention
	mainly cpu_some "$T/quiet" "task0.tid=$QUIET" "culprit.tid=$(workers)" culprit.comm=load-cpu \
		"culprit.cgroup=$T/noisy"
	lacks note 'kind=(busy-not-stalled|idle-priority|migrating-waiter)'
}

a_noisy_neighbour_is_named()
{
	stage quiet noisy
	load cpu -c 0 -g "$TOP/quiet"
	QUIET=$WORKERS
	load cpu -c 0 -n 4 -g "$TOP/noisy"
	judge behind_a_spinner
	judge_for_nobody no_limit_but_contention
}

# With an equal weight, its 20 ms take 40: it waits for 20%, and is throttled for 60%.
both_shares()
{
	has reason "cgroup=$T/capped/app" kind=cpu-limit limit.file=cpu.max "limit.cgroup=$T/capped" \
		limit.value=20000_100000
	lacks reason kind=cpu-limit 'culprit.cgroup=.*'
	expect "$(share "cgroup=$T/capped/app" kind=cpu-limit)" -ge 35
	expect "$(share "cgroup=$T/capped/app" "kind=$BEHIND")" -ge 5
	expect "$(share "cgroup=$T/capped/app" "kind=$BEHIND")" -le 45
}

both_shares_and_the_holder()
{
	both_shares
	has reason "cgroup=$T/capped/app" "kind=$BEHIND" "culprit.tid=$WORKERS"
}

a_limit_on_a_busy_cpu_has_its_share()
{
	stage capped capped/app rival
	echo 20000 100000 >"$TOP/capped/cpu.max"
	load cpu -c 0 -g "$TOP/capped/app"
	load cpu -c 0 -g "$TOP/rival"
	judge both_shares_and_the_holder
	judge_for_nobody both_shares
}

victim_and_hog()
{
	mainly mem_some "$T/shared/small" 'kind=(memory-max|refault)' limit.file=memory.max \
		"limit.cgroup=$T/shared" "culprit.tid=$HOG" "culprit.cgroup=$T/shared/hog"
	lacks reason "culprit.cgroup=$T/shared/small" state=mem_some
}

a_hog_is_the_culprit_of_its_neighbours_stall()
{
	need_whole_disk "$DISK"
	stage shared
	echo +memory >"$TOP/shared/cgroup.subtree_control"
	make_cgroup psiscope-test/shared/hog
	make_cgroup psiscope-test/shared/small
	echo 72M >"$TOP/shared/memory.max"
	load hog --size 64 -g "$TOP/shared/hog"
	HOG=$WORKERS
	load cache --size 16 -c 0 -d "$DISK" -g "$TOP/shared/small"
	judge victim_and_hog
	judge_for_nobody victim_and_hog
}

throttled_above_high()
{
	mainly mem_some "$T/app" kind=memory-high limit.file=memory.high "limit.cgroup=$T/app" \
		limit.value=$((16 << 20)) 'evidence=[^ ]*nothing_to_reclaim[^ ]*'
}

anonymous_memory_above_high_is_throttled()
{
	need_no_swap
	stage app
	echo 16M >"$TOP/app/memory.high"
	load anon --size 64 -c 0 -g "$TOP/app"
	await counts "$TOP/app/memory.events" high 1
	judge throttled_above_high
	judge_for_nobody throttled_above_high
}

thrashing_under_max()
{
	mainly mem_some "$T/app" 'kind=(memory-max|refault)' limit.file=memory.max \
		"limit.cgroup=$T/app" limit.value=$((8 << 20))
	# The disk is only the means.
	mainly io_some "$T/app" kind=refault limit.file=memory.max
}

a_working_set_above_max_refaults()
{
	need_whole_disk "$DISK"
	stage app
	echo 8M >"$TOP/app/memory.max"
	load cache --size 16 -c 0 -d "$DISK" -g "$TOP/app"
	judge thrashing_under_max
	judge_for_nobody thrashing_under_max
}

swapping_under_max()
{
	mainly mem_some "$T/app" 'kind=(swap-in|memory-max)' limit.file=memory.max "limit.cgroup=$T/app"
	expect "$(share "cgroup=$T/app" 'kind=io-(wait|limit)')" -le 5
}

restored() { awk '$1 == "workingset_restore_anon" { print $2 }' "$TOP/app/memory.stat"; }

# PSI counts a swap-in only of a page that had been in the working set. Those come in
# bursts, so count them in the middle of the window.
swap_ins_too()
{
	(sleep 1.5; first=$(restored); sleep 2.5; echo $(($(restored) - first)) >restored) &
	WINDOW=4.5 ask
	wait $!
	expect "$(cat restored)" -ge 0
	[ "$(cat restored)" -ge 500 ] ||
		skip "all else holds, but only $(cat restored) pages of the working set came back"
	has reason "cgroup=$T/app" kind=swap-in limit.file=memory.max 'site=swap_read[a-z_]*'
}

compressed_swap_is_not_the_disk()
{
	local zswap=/sys/module/zswap/parameters/enabled

	need_whole_disk "$DISK"
	[ -e "$zswap" ] || skip "needs CONFIG_ZSWAP"
	at_exit "echo $(cat "$zswap") >$zswap"
	echo 1 >"$zswap"
	at_exit "rm $DISK/swap"
	fallocate -l $((64 << 20)) "$DISK/swap"
	chmod 600 "$DISK/swap"
	mkswap "$DISK/swap" >/dev/null
	swapon "$DISK/swap"
	at_exit "swapoff $DISK/swap"

	stage app
	echo 24M >"$TOP/app/memory.max"
	load anon --size 32 -c 0 -g "$TOP/app"
	await counts "$TOP/app/memory.stat" workingset_refault_anon 10000
	judge swapping_under_max
	judge_for_nobody swapping_under_max
	swap_ins_too
}

squeezed_by_the_hog()
{
	has reason 'kind=(memory-global|refault)' "culprit.tid=$HOG" "culprit.cgroup=$T/hog"
	has reason "cgroup=$T/app"
	lacks reason "cgroup=$T/app" 'limit.file=.*'
	mainly mem_some "$T/capped" kind=memory-high
}

# Another cgroup's limit, with a larger stall, must not hide it.
a_hog_leaves_the_machine_short()
{
	need_whole_disk "$DISK"
	need_no_swap
	need_small_machine
	stage app hog capped
	echo 4M >"$TOP/capped/memory.high"
	load anon --size 16 -g "$TOP/capped"
	load hog --size $((SPARE - 60)) -g "$TOP/hog"
	HOG=$WORKERS
	load cache --size 160 -d "$DISK" -g "$TOP/app"
	judge squeezed_by_the_hog
}

vmstat() { awk -v key="$1" '$1 == key { print $2 }' /proc/vmstat; }

# Whether memory stays fragmented, and kswapd asleep, is up to the kernel.
compacting()
{
	local scanned before after

	scanned=$(vmstat pgscan_kswapd)
	before=$(stalled "$TOP/app/memory.pressure")
	WINDOW=5 ask --cgroup "$TOP/app" "$@"
	after=$(stalled "$TOP/app/memory.pressure")
	[ "$(vmstat pgscan_kswapd)" = "$scanned" ] || skip "memory did run short"
	# A reason needs 1% of the window, and some of this stall lies outside the window.
	[ $((after - before)) -ge 150000 ] || skip "compaction took only $((after - before)) us"
	mainly mem_some "$T/app" kind=compaction
	lacks reason kind=memory-global
}

huge_pages_are_no_shortage()
{
	grep -qs 'madvise]' /sys/kernel/mm/transparent_hugepage/defrag ||
		skip "needs transparent huge pages, with defrag=madvise"
	need_small_machine
	stage app
	echo 3 >/proc/sys/vm/drop_caches
	load huge --size $((SPARE - 100)) -c 0 -g "$TOP/app"
	compacting
	compacting --source files --stalls none
}

held_by_io_max()
{
	mainly io_some "$T/app" kind=io-limit limit.file=io.max "limit.cgroup=$T/app" \
		"limit.value=${DEVICE}_rbps=2097152_[^ ]*"
}

direct_io_is_held_by_io_max()
{
	need_whole_disk "$DISK"
	stage app
	load io -c 0 -d "$DISK" -g "$TOP/app"
	echo "$DEVICE rbps=2097152" >"$TOP/app/io.max"
	judge held_by_io_max
	judge_for_nobody held_by_io_max
}

waits_for_the_disk()
{
	mainly io_some "$T/app" kind=io-wait
	lacks reason kind=io-limit
	lacks reason "limit.cgroup=$T/app"
}

a_limit_that_is_not_reached_is_no_cause()
{
	need_whole_disk "$DISK"
	stage app
	echo "$DEVICE rbps=100000000000" >"$TOP/app/io.max"
	echo 900M >"$TOP/app/memory.max"
	load io -c 0 -d "$DISK" -g "$TOP/app"
	judge waits_for_the_disk
	judge_for_nobody waits_for_the_disk
}

diluted()
{
	has note kind=diluted state=io_some
	mainly io_some "$T/app" kind=io-wait "task0.tid=$WORKERS"
}

a_computing_cpu_dilutes_a_wait_for_io()
{
	need_uring
	stage app
	load cpu -c 1
	load uring -c 0 -g "$TOP/app"
	judge diluted
}

named_once_with_its_own_wait()
{
	has note kind=migrating-waiter "task0.tid=$WORKERS" 'task0.percent=(8[5-9]|9.|100)\...'
	expect "$(share "cgroup=$T/mover")" -le 75
	mainly cpu_some "$T/mover" "kind=$BEHIND" "task0.tid=$WORKERS"
	lacks "task1.tid=$WORKERS" "cgroup=$T/mover"
	expect "$(sed -n '/^    "cpu_some"/,/^    }/p' out | grep -c "\"tid\": $WORKERS,")" = 1
}

a_migrating_waiter_is_named_once()
{
	stage mover rivals
	echo 2 >"$TOP/mover/cpu.weight"
	load cpu -c 0 -g "$TOP/rivals"
	load cpu -c 1 -g "$TOP/rivals"
	load cpu -c 0 -g "$TOP/mover"
	spawn sh -c "while :; do for mask in 2 1; do
		taskset -p \$mask $WORKERS; sleep 0.25; done; done" >/dev/null
	judge named_once_with_its_own_wait
}

only_background_waits() { has note kind=idle-priority "task0.tid=$WORKERS"; }

only_background_work_waits()
{
	stage app
	load cpu -c 0 -g "$TOP/app"
	load cpu -c 0 -g "$TOP/app"
	renice -n 19 -p "$WORKERS"
	judge only_background_waits
}

busy_but_not_stalled()
{
	has note kind=busy-not-stalled
	expect "$(share "cgroup=$T/app")" -le 25
}

one_spinner_on_each_cpu_is_no_pressure()
{
	local cpu

	stage app
	for cpu in $(seq 0 $(($(nproc) - 1))); do
		load cpu -c "$cpu" -g "$TOP/app"
	done
	judge busy_but_not_stalled
}

full_but_not_stalled()
{
	has note kind=full-not-stalled "cgroup=$T/app"
	lacks reason state=mem_some
}

full_memory_is_no_pressure()
{
	stage app
	echo 68M >"$TOP/app/memory.max"
	load hog --size 64 -g "$TOP/app"
	judge full_but_not_stalled
}

blocked_but_not_counted()
{
	has note kind=blocked-not-counted "task0.tid=$WRITER" \
		'task0.site=[a-z_]*(rwsem|start_write)[a-z_]*'
	lacks reason state=io_some "cgroup=$T/app"
}

a_frozen_file_system_is_not_counted()
{
	need_whole_disk "$DISK"
	stage app
	fsfreeze --freeze "$DISK"
	at_exit "rm -f $DISK/blocked"
	spawn_in "$TOP/app" touch "$DISK/blocked"
	at_exit "fsfreeze --unfreeze $DISK"
	WRITER=$PID
	await grep -q '^State:.D' "/proc/$WRITER/status"
	judge blocked_but_not_counted
}

summed_by_name()
{
	mainly cpu_some "$T/build" "kind=$BEHIND" task0.comm=load-short
	lacks reason "cgroup=$T/build" "kind=$BEHIND" 'task0.tid=[0-9]*'
	expect "$(echo "$FACT" | pair task0.percent | cut -d. -f1)" -ge 50
}

short_lived_tasks_are_summed_by_name()
{
	stage build
	load fork -n 3 -c 0 -g "$TOP/build"
	judge summed_by_name
}

run_cases a_noisy_neighbour_is_named a_limit_on_a_busy_cpu_has_its_share \
	a_hog_is_the_culprit_of_its_neighbours_stall anonymous_memory_above_high_is_throttled \
	a_working_set_above_max_refaults compressed_swap_is_not_the_disk \
	a_hog_leaves_the_machine_short huge_pages_are_no_shortage \
	direct_io_is_held_by_io_max a_limit_that_is_not_reached_is_no_cause \
	a_computing_cpu_dilutes_a_wait_for_io a_migrating_waiter_is_named_once \
	only_background_work_waits one_spinner_on_each_cpu_is_no_pressure \
	full_memory_is_no_pressure a_frozen_file_system_is_not_counted \
	short_lived_tasks_are_summed_by_name
