#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# What "psiscope explain" prints, and how it holds up at the edges; command_scenes.sh
# has its causes. These cases need an otherwise idle machine.

# shellcheck source=explain_lib.sh
. "$(dirname "$0")/explain_lib.sh"

# Set SAID to what it prints. A guest that its host holds up has a late
# aggregator as well, which is true but not what is asked here.
explain()
{
	run_explain "$@"
	SAID=$(sed '/^aggregator-late /,+1d' out)
}

says() { expect_match "$SAID" "$1"; }
begins() { expect_match "$(echo "$SAID" | head -n 1)" "$1"; }

# figure KEY: the whole percent that follows these words.
figure() { echo "$SAID" | sed -n "s|.*$1 \([0-9]*\)\.[0-9]*%.*|\1|p" | head -n 1; }

iowait_without_a_disk()
{
	need psi
	need_uring
	load uring -c 0
	explain
	begins '^The system loses .* in io_some to io-wait'
	says "^  load-uring \($WORKERS\): waiting for I/O"
	says '^  No disk was busy'
	expect "$(figure 'io_some is')" -ge 50
}

throttled_cgroup_and_hidden_cpu_full()
{
	need cgroups
	make_cgroup psiscope-test cpu
	echo 25000 100000 >"$CGROUP/cpu.max"
	load cpu -c 0 -g "$CGROUP"
	explain
	begins '^/psiscope-test loses .* in cpu_some to cpu-limit'
	says "^  load-cpu \($WORKERS\): throttled under cpu.max of /psiscope-test \(25000 100000\)"
	says '^  Change: raise cpu.max of /psiscope-test'
	expect "$(figure '/psiscope-test loses')" -ge 40
	explain --verbose
	says 'raw cpu_full grew by [1-9].* hides it as 0'
	expect "$(grep ^full /proc/pressure/cpu | pair total)" = 0
}

a_busy_cpu_dilutes_the_stall()
{
	need cgroups
	need_cpus 2
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	explain --cgroup "$CGROUP" --verbose
	says '^  CPU 0 stalled .* nearly all the weight, 100.00%'
	expect "$(figure 'cpu_some is')" -ge 80

	load cpu -c 1 -g "$CGROUP"
	explain --cgroup "$CGROUP" --verbose
	says '^  CPU 0 stalled .*, with [345][0-9]\...% of the weight'
	says '^  Its share of the result'
	expect "$(figure 'diluted: CPU 0 stalls')" -ge 80
	expect "$(figure 'cpu_some is')" -le 80
}

# Beyond 4.29 s, so that the kernel's counters wrap within the window.
the_shares_add_up_to_the_pressure()
{
	need cgroups
	make_tree capped
	echo 30000 100000 >"$TOP/capped/cpu.max"
	load cpu -c 0 -n 2 -g "$TOP/capped"
	load cpu -c 0
	WINDOW=5 ask --cgroup "$TOP/capped"
	expect "$(sed -n 's/^  "elapsed_ns": "\(.*\).........",/\1/p' out)" -ge 4
	has reason kind=cpu-limit
	has reason "kind=$BEHIND"
	lacks reason cgroup=/
	expect "$(share state=cpu_some)" = "$(pressure cpu_some)"
}

many_causes_fit_on_a_screen()
{
	local name

	need cgroups
	make_tree
	for name in $(seq 5 | sed 's/^/a-pod-whose-name-makes-the-lines-of-the-answer-wrap-/'); do
		make_cgroup "psiscope-test/$name"
		echo 10000 100000 >"$TOP/$name/cpu.max"
		load cpu -g "$TOP/$name"
	done
	explain
	says '^--verbose has [2-9] smaller reasons'
	expect "$(echo "$SAID" | sed '/^$/,$d' | fold -w 80 | wc -l)" -le 20
	expect "$(grep -c 'no room for' out)" = 0
}

earlier_stalls_and_exits_do_not_count()
{
	need cgroups
	need stalls
	make_tree past now
	echo 1 >/sys/module/psiscope/parameters/stalls
	at_exit 'echo 0 >/sys/module/psiscope/parameters/stalls'
	load cpu -c 0 -g "$TOP/now"
	WAITER=$WORKERS
	# These are in its way only before the window, and exit during it.
	load cpu -c 0 -n 4 -g "$TOP/past"
	sleep 4
	echo "$WORKERS" | tr , ' ' | xargs kill -STOP
	spawn sh -c "sleep 2; kill $PID"
	load cpu -c 0
	WINDOW=2 ask --cgroup "$TOP/now"
	mainly cpu_some /psiscope-test/now "task0.tid=$WAITER" "culprit.tid=$WORKERS"
}

a_cgroup_that_is_made_meanwhile_has_its_limit()
{
	need cgroups
	make_tree
	at_exit "remove_cgroup $TOP/late"
	spawn sh -c "sleep 1.5; mkdir $TOP/late; echo 10000 100000 >$TOP/late/cpu.max
		exec psiscope-load cpu -g $TOP/late >/dev/null"
	WINDOW=4 ask
	mainly cpu_some /psiscope-test/late kind=cpu-limit limit.cgroup=/psiscope-test/late
}

a_limit_out_of_view_is_not_called_contention()
{
	need cgroups
	make_tree closed
	[ -e "$TOP/closed/cgroup.pressure" ] || skip "needs cgroup.pressure"
	echo 10000 100000 >"$TOP/closed/cpu.max"
	echo 0 >"$TOP/closed/cgroup.pressure"
	load cpu -c 0 -g "$TOP/closed"
	ask --source files --stalls none --cgroup "$TOP"
	mainly cpu_some /psiscope-test kind=unknown
	lacks reason "kind=$BEHIND"
}

in_container() { with_mounts "mount --bind $CGROUP $CGROUP_ROOT" "$@"; }

in_escaped_container() { with_mounts "mount --bind $TOP/a* $CGROUP_ROOT" "$@"; }

# mountinfo escapes the backslash that systemd's own escapes begin with.
a_mount_with_a_backslash_has_its_tasks()
{
	need cgroups
	make_tree
	mkdir "$TOP/a\x2db"
	at_exit "remove_cgroup $TOP/a*"
	spawn_in "$TOP/a\x2db" sleep 600
	AS=in_escaped_container ask --source files --stalls none --pid "$PID"
	expect_match "$(cat out)" '"path": "/"'
}

# The kubelet and Podman have left their files, and no daemon runs.
containers_go_by_their_names()
{
	local id other uid=1b2c3d4e-0000-1111-2222-333344445555
	local storage=/var/lib/containers/storage/overlay-containers

	need cgroups
	[ ! -e /var ] || skip_outside_the_kit "would write to /var"
	at_exit 'rm -r /var'
	id=$(printf '%064d' 1) other=$(printf '%064d' 2)
	mkdir -p /var/log/containers "/var/log/pods/shop_web-0_$uid" "$storage"
	ln -s nowhere "/var/log/containers/web-0_shop_my-app-$id.log"
	echo "[{\"id\":\"$other\",\"names\":[\"mail\"]}]" >"$storage/containers.json"
	make_tree "pod$uid" "pod$uid/$id" "libpod-$other.scope"
	echo 10000 100000 | tee "$TOP/pod$uid/cpu.max" >"$TOP/libpod-$other.scope/cpu.max"
	load cpu -g "$TOP/pod$uid/$id"
	load cpu -g "$TOP/libpod-$other.scope"
	ask
	has reason kind=cpu-limit container=my-app pod=web-0 limit.pod=web-0
	has reason kind=cpu-limit container=mail
	explain --cgroup my-app
	begins '^container my-app of pod web-0 loses'
}

# The starved task never gets the CPU, and so /proc/PID/schedstat shows no wait.
a_fifo_loop_is_named_without_the_module()
{
	need cgroups
	need_cpus 2
	make_tree app
	load cpu -c 1 -g "$TOP/app"
	WAITER=$WORKERS
	load cpu -c 1
	chrt -f -p 10 "$WORKERS" >/dev/null
	ask --source files --stalls none
	mainly cpu_some /psiscope-test/app "kind=$BEHIND" "task0.tid=$WAITER" "culprit.tid=$WORKERS"
}

# The paths in /proc are still the machine's, and "/" there is not the container.
a_container_is_told_its_own_limit_and_tasks()
{
	need cgroups
	make_cgroup psiscope-test cpu
	echo 10000 100000 >"$CGROUP/cpu.max"
	load cpu -c 0 -n 2
	OUTSIDERS=$(workers)
	load cpu -c 0 -g "$CGROUP"
	AS=in_container ask --source files --stalls none --cgroup /
	mainly cpu_some / kind=cpu-limit limit.cgroup=/ limit.value=10000_100000
	lacks "task[0-9]*.tid=$OUTSIDERS"
	AS=in_container ask --source module
	mainly cpu_some /psiscope-test kind=cpu-limit limit.value=10000_100000
}

the_cause_is_the_same_among_5000_cgroups()
{
	local source

	need cgroups
	make_tree capped
	many_cgroups 5000
	make_cgroup psiscope-test/capped/app
	echo 20000 100000 >"$TOP/capped/cpu.max"
	load cpu -c 0 -g "$TOP/capped/app"
	for source in module files; do
		ask --source "$source" --stalls "$(echo "$source" | sed s/files/none/)"
		mainly cpu_some /psiscope-test/capped/app kind=cpu-limit \
			limit.cgroup=/psiscope-test/capped
		expect_match "$(cat out)" 'Of 50.. cgroups, [0-9]{1,2} were followed'
		[ "$source" = module ] || [ -e /proc/self/schedstat ] ||
			skip "all else holds, but the files name a task only with CONFIG_SCHED_INFO"
		has reason kind=cpu-limit "task0.tid=$WORKERS"
	done
}

# The source keeps the addresses of the cgroups that it follows, and one of those goes away.
kcore_follows_the_last_of_many_cgroups()
{
	need_kcore
	make_tree capped
	many_cgroups 600
	make_cgroup psiscope-test/capped/app
	make_cgroup psiscope-test/brief
	echo 20000 100000 >"$TOP/capped/cpu.max"
	load cpu -c 0 -g "$TOP/capped/app"
	spawn sh -c "psiscope-load cpu -g $TOP/brief -t 3; rmdir $TOP/brief" >brief
	await grep -q '^ready ' brief
	WINDOW=4 ask --source kcore --stalls none
	mainly cpu_some /psiscope-test/capped/app kind=cpu-limit limit.cgroup=/psiscope-test/capped
	expect_match "$(cat out)" 'Of 6.. cgroups, [0-9]{1,2} were followed'
	await test ! -d "$TOP/brief"
}

# Curses sends only what has changed, unless a form feed asks for it all.
on_screen() { grep -q "$1" screen || { printf '\f' >&3; sleep 0.2; false; }; }

top_shows_each_tasks_share_and_site()
{
	need stalls
	need_uring
	command -v script >/dev/null || skip "needs script(1)"
	load cpu -c 0 -n 2
	load uring
	mkfifo keys
	: >screen
	spawn sh -c 'TERM=vt100 LINES=24 COLUMNS=80 exec script -qc "psiscope top" /dev/null <keys >screen'
	exec 3>keys
	await on_screen 't tasks'
	printf t >&3
	await on_screen "\(9[0-9]\|100\)\...% io.*$WORKERS load-uring.*io_"
	await on_screen 'load-cpu.*behind load-cpu'
	printf q >&3
	wait "$PID"
}

averaged_in()
{
	psiscope show --raw --cgroup "$CGROUP" >raw
	[ "$(pair cpu_some avg.total <raw)" -ge "$1" ]
}

stale_trigger_before_it_fires()
{
	need cgroups
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	await averaged_in 1200000000
	stop "$PID"
	inject defer "$(cgroup_id "$CGROUP")" 60000

	chmod a+w "$CGROUP/cpu.pressure"
	spawn su -s /bin/sh nobody -c \
		"exec 3<>$CGROUP/cpu.pressure; echo some 1000000 2000000 >&3; exec sleep 300"
	await grep -q "^trigger cgroup=$(cgroup_id "$CGROUP") " "$PSISCOPE/triggers"
	explain
	begins '^stale-trigger in cgroup /psiscope-test: .*seeded from total.PSI_POLL., 0 ns'
}

avg10_trails_a_step()
{
	need cgroups
	make_cgroup psiscope-test
	load cpu -n 2 -c 0 -g "$CGROUP"
	await averaged_in 1
	explain --cgroup "$CGROUP" --verbose
	SAID=$(echo "$SAID" | sed -n '/^cpu_some:/,/^$/p')
	says '^  avg10 trails at .*; the last sample was .*; the backlog is [0-9]'
	expect "$(figure 'last sample was')" -gt "$(($(figure 'trails at') + 15))"
}

run_cases iowait_without_a_disk throttled_cgroup_and_hidden_cpu_full a_busy_cpu_dilutes_the_stall \
	the_shares_add_up_to_the_pressure many_causes_fit_on_a_screen \
	earlier_stalls_and_exits_do_not_count a_cgroup_that_is_made_meanwhile_has_its_limit \
	containers_go_by_their_names \
	a_mount_with_a_backslash_has_its_tasks a_fifo_loop_is_named_without_the_module \
	a_limit_out_of_view_is_not_called_contention a_container_is_told_its_own_limit_and_tasks \
	top_shows_each_tasks_share_and_site stale_trigger_before_it_fires \
	avg10_trails_a_step the_cause_is_the_same_among_5000_cgroups \
	kcore_follows_the_last_of_many_cgroups
