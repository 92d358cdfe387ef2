#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The command against the module.

# shellcheck source=command_lib.sh
. "$(dirname "$0")/command_lib.sh"

raw_lines() { grep -E '^(group|total|avg\.[0-9t]|cpu[0-9]+\.(times|tasks))'; }

show_agrees_with_the_module()
{
	need cgroups
	make_cgroup 'psiscope test'
	id=$(cgroup_id "$CGROUP")
	psiscope-load cpu -n 2 -c 0 -g "$CGROUP" -t 0.1 >/dev/null
	inject defer "$id" 0
	inject defer "$id" 60000
	dd if="$PSISCOPE/cgroup" bs=16M count=1 skip="$id" 2>/dev/null | raw_lines >wanted
	expect "$(pair cpu_some total.avgs <wanted)" -gt 0

	for name in "$id" 'psiscope test/' "$CGROUP/"; do
		run 0 psiscope show --raw --cgroup "$name"
		expect "$(raw_lines <out)" = "$(cat wanted)"
	done
	run 0 psiscope show
	expect_match "$(cat out)" "^System, Linux .* HZ $(info hz),"
}

check_fails_on_an_underflow_that_is_gone_again()
{
	need watch
	faulty_cgroup mem_some 500
	run 1 psiscope check --ktap -- sh -c "$OVERSAMPLE; $AGGREGATE"
	expect_match "$(cat out)" '^# error: underflow in cgroup /psiscope-test: sh .* -500 ns on CPU 0'
	expect "$(grep -Ev '^(ok |# |KTAP |1\.\.)' out)" = 'not ok 1 underflow'

	# It is still in the ring, but from before this run.
	run 0 psiscope check -- true
}

an_underflow_seen_before_and_after_is_listed_once()
{
	need watch
	faulty_cgroup mem_some 500
	inject defer "$(cgroup_id "$CGROUP")" 60000
	# The check that comes once a second finds it pending.
	run 1 psiscope check -- sh -c "$OVERSAMPLE; sleep 1.5; $AGGREGATE"
	expect "$(grep -c '^error: underflow' out)" = 1
	expect_match "$(cat out)" '^failed: 1 error,'
}

all_covers_the_descendants()
{
	need cgroups
	need_injector
	make_cgroup psiscope-test
	top=$CGROUP
	make_cgroup psiscope-test/b
	inject avg "$(cgroup_id "$CGROUP")" io_some 204801
	run 0 psiscope check --cgroup "$top"
	expect_match "$(cat out)" "^Not examined: the cgroup's 1 descendant; add --all"
	run 1 psiscope check --cgroup "$top" --all
	expect_match "$(cat out)" '^error: avg-range in cgroup /psiscope-test/b: '
	expect_match "$(cat out)" ' in 2 groups'
	make_cgroup psiscope-test/c
	run 0 psiscope check --cgroup "$CGROUP" --all
}

a_removed_cgroup_still_gets_its_report()
{
	need cgroups
	need_injector
	make_cgroup psiscope-test
	run 0 psiscope check --ktap --cgroup "$CGROUP" -- rmdir "$CGROUP"
	expect_match "$(cat out)" '^ok [0-9]+ whole-run # SKIP .* the cgroup was removed'
	expect_match "$(cat out)" '^# incomplete: 0 errors'

	mkdir "$CGROUP"
	inject avg "$(cgroup_id "$CGROUP")" io_some 204801
	run 1 psiscope check --cgroup "$CGROUP" -- sh -c "rmdir $CGROUP; sleep 1.5"
	expect_match "$(cat out)" '^error: avg-range in cgroup /psiscope-test: '
	expect_match "$(cat out)" 'the cgroup was removed'
}

check_samples_where_it_cannot_watch()
{
	need psi
	[ "$(info watch)" != present ] || skip "this kernel has the watcher"
	faulty_cgroup mem_some 500
	run 1 psiscope check -- sh -c "$OVERSAMPLE"
	expect_match "$(cat err)" 'sampling .* instead of watching: watch is absent'
	expect_match "$(cat out)" '^error: underflow in cgroup /psiscope-test: .* -500 ns'
	expect_match "$(cat out)" '^Not looked for everywhere: underflow'
}

a_failing_command_is_no_finding()
{
	need psi
	run 2 psiscope check --ktap -- sh -c 'exit 1'
	expect_match "$(cat err)" 'sh exited with status 1'
	expect "$(grep '^not ok' out)" = 'not ok 12 command'
	refused 'cannot run no-such-program' psiscope check -- no-such-program
}

record_survives_kill_9()
{
	need psi
	: >file
	spawn psiscope record --rate 200 --force -o file 2>/dev/null
	await sh -c "psiscope show --from file 2>&1 | grep -Eq 'its [0-9]{2,} whole'"
	kill -KILL "$PID"
	wait "$PID" 2>/dev/null || true
	run 0 psiscope plot --from file
	expect_match "$(cat err)" 'cut short at byte [0-9]+; its [0-9]{2,} whole samples'
}

absence_has_a_remedy_and_no_number()
{
	need cgroups
	refused 'there is no cgroup /psiscope-none; .*type: ' psiscope show --cgroup psiscope-none
	refused 'no such cgroup; .*type: ' psiscope show --cgroup 99999999
	make_cgroup psiscope-test
	echo 0 >"$CGROUP/cgroup.pressure"
	refused 'write 1 to its cgroup.pressure' psiscope explain --cgroup "$CGROUP"
	refused 'only root .* sudo' \
		su -s /bin/sh nobody -c "$(command -v psiscope) show --source module"
}

a_part_of_a_name_is_only_suggested()
{
	need cgroups
	make_cgroup psiscope-mariadb.service
	for source in module files; do
		refused 'there is no cgroup /db.service. Similar names: /psiscope-mariadb.service' \
			psiscope show --source "$source" --cgroup db.service
		run 0 psiscope show --source "$source" --cgroup psiscope-mariadb
	done
}

run_cases show_agrees_with_the_module check_fails_on_an_underflow_that_is_gone_again \
	an_underflow_seen_before_and_after_is_listed_once all_covers_the_descendants \
	a_removed_cgroup_still_gets_its_report check_samples_where_it_cannot_watch \
	a_failing_command_is_no_finding record_survives_kill_9 absence_has_a_remedy_and_no_number \
	a_part_of_a_name_is_only_suggested
