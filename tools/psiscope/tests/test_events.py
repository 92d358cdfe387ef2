# SPDX-License-Identifier: GPL-2.0
"""OOM kills and the growth before them, restarts, changes of limits, and refused forks."""

import os

from flight import (AT_LIMIT, BY_SYSRQ, FOR_MACHINE, HAS_KILLS, MODULE, NONE, SECOND, device, kill,
                    refusal)
from scenes import GIB, MIB, Scenes

os.environ["TZ"] = "UTC"
WITH_KILLS = MODULE | HAS_KILLS
LEAK = "/system.slice/leak.service"
RAISE = "systemctl set-property --runtime leak.service MemoryMax=1124M"
GONE = {"gone": True}


class Kills(Scenes):
    def leaking(self, *others, has=WITH_KILLS, limit=100 * MIB):
        """It has 10 MiB for a minute, and then 20 more each second. The kill is due at 64 s."""
        flight = self.tree("/system.slice/other.service", *others, has=has, systemd=True)
        flight.make(LEAK, max=limit, used=10 * MIB)
        flight.rest(60)
        for size in 30, 50, 70, 90:
            flight.set(LEAK, used=size * MIB)
            flight.rest(1)
        return flight

    def killed(self, flight, *args):
        entry, = (e for e in self.entries(flight, *args) if e["kind"] == "oom-kill")
        return entry

    def restarted(self):
        flight = self.leaking()
        flight.sample({"/": {"killed": 1}, LEAK: GONE},
                      more=kill(AT_LIMIT, LEAK, 77, "python3", LEAK, 100 * MIB, 99 * MIB))
        flight.rest(99)
        flight.make(LEAK, max=100 * MIB)
        flight.rest(5)
        return flight

    def test_the_victim_the_limit_and_the_growth_outlast_the_cgroup(self):
        entry = self.killed(self.restarted())
        self.assertEqual((entry["unit"], entry["cause"], entry["victim"], entry["limit"]["value"]), (
            "leak.service", "memory-max", {"pid": 77, "comm": "python3", "bytes": str(99 * MIB)},
            str(100 * MIB)))
        # It is known to have had 10 MiB until four samples before it was seen with more.
        self.assertEqual([entry["growth"][key] for key in ("from_bytes", "to_bytes", "duration_ns")],
                         [str(10 * MIB), str(100 * MIB), str(8 * SECOND)])
        self.assertEqual(entry["advice"][0]["command"], RAISE)

    def test_the_unit_has_one_story(self):
        for args in (), ("--cgroup", "leak"):
            self.assertEqual(self.story(self.restarted(), *args),
                             [("oom-kill", LEAK, 64), ("restart", LEAK, 164)])
        self.assertEqual(self.story(self.restarted(), "--cgroup", "other"), [])

    def test_explain_tells_of_those_in_its_window(self):
        flight = self.restarted()
        for args in (), ("--cgroup", "leak"):
            self.assertRegex(self.screen(flight, *args),
                             r"^2026-03-01 03:01:04: OOM kill of python3 \(77\) in leak.service, at "
                             r"its memory.max \(100.00 MiB\).\n  It had grown from 10.00 MiB")
            self.assertEqual(self.command(flight, *args), RAISE)
        self.assertEqual(self.explain(flight)["events"], self.entries(flight))
        self.assertEqual(self.explain(flight, "--until", "64")["events"], [])

    def test_also_in_the_last_window_of_a_cgroup(self):
        flight = self.leaking()
        flight.sample({LEAK: GONE}, more=kill(AT_LIMIT, LEAK, 77, "python3", LEAK, 100 * MIB))
        flight.rest(20)
        self.assertIn("OOM kill of python3", self.text(flight.data(), "explain", "--cgroup", "leak"))

    def test_a_cgroup_that_no_sample_saw_is_named_as_text(self):
        flight, path = self.tree("/jobs", has=WITH_KILLS), "/jobs/a'b\x1b/step"
        flight.sample(more=kill(AT_LIMIT, path, 5, "<\n>", "/jobs/a'b\x1b", 8 * MIB, count=3))
        entry = self.killed(flight, "--cgroup", "jobs")
        self.assertEqual((entry["cgroup"], entry["limit"]["cgroup"], entry["count"]),
                         ("/jobs/a'b\\033/step", "/jobs/a'b\\033", "3"))
        self.assertIn("OOM kill of <\\012> (5) and 2 more in", self.text(flight.data(), "timeline"))

    def test_a_shortage_names_who_grew_and_leads_the_advice(self):
        flight = self.tree("/big", "/hog", "/victim", has=WITH_KILLS)
        flight.set("/big", used=2 * GIB)
        flight.rest(600)
        for size in range(100, 1600, 100):
            flight.set("/hog", used=size * MIB)
            self.play(flight, {"/victim": dict(cpu_some=500, lines=[
                (("/victim", 3, "app"), "cpu", 500, "", (("/hog", 4, "hog"), 500))])}, 1)
        flight.sample(more=kill(FOR_MACHINE, "/big", 9, "db", memory=2 * GIB))
        entry = self.killed(flight)
        self.assertEqual((entry["cgroup"], entry["cause"], entry["growth"]["cgroup"]),
                         ("/big", "memory-global", "/hog"))
        first = self.explain(flight, "--since", "600")["advice"][0]
        self.assertEqual((first["text"][:18], first.get("command")), ("have /hog use less", None))

    def test_the_shortage_before_it_is_told_however_brief(self):
        for log, wanted in ((b"", []), (kill(FOR_MACHINE, LEAK, 77, "python3"),
                                        [("incident", "/db", 64), ("oom-kill", LEAK, 65)])):
            flight = self.leaking("/db", limit=NONE)
            self.play(flight, {"/": dict(alloc_stalls=9, kswapd_scans=900), "/db": dict(
                mem_some=200, task=("db", "__alloc_pages_slowpath"))}, 1)
            flight.sample(more=log)
            self.assertEqual(self.story(flight), wanted)

    def test_its_culprit_is_the_victim_and_not_whatever_is_left(self):
        for log, wanted in (kill(FOR_MACHINE, LEAK, 77, "python3", memory=3 * GIB), LEAK), (b"", None):
            flight = self.leaking("/db", limit=NONE)
            flight.use("/", kernel=300 * MIB)
            self.play(flight, {"/": dict(alloc_stalls=9, kswapd_scans=900, killed=1), LEAK: GONE,
                               "/db": dict(mem_some=900, task=("db", "__alloc_pages_slowpath"))},
                      1, more=log)
            reason = self.entries(flight, "--threshold", "0")[0]["reasons"][0]
            self.assertEqual(reason.get("culprit", {}).get("cgroup"), wanted)

    def test_one_in_a_hole_gets_no_time_within_it(self):
        flight = self.leaking()
        flight.sample(step=20 * SECOND, more=kill(AT_LIMIT, LEAK, 77, "python3"))
        self.assertEqual(self.story(flight), [("gap", None, 64), ("oom-kill", LEAK, 64)])
        self.assertIn("at some time in the gap.", self.text(flight.data(), "timeline"))

    def test_sysrq_is_no_shortage(self):
        flight = self.leaking()
        flight.sample(more=kill(BY_SYSRQ, LEAK, 77, "python3"))
        entry = self.killed(flight)
        self.assertEqual((entry["cause"], entry.keys() & {"growth", "advice"}), ("sysrq", set()))

    def test_the_counters_place_a_kill_that_the_log_does_not(self):
        for log in b"", kill(AT_LIMIT, "", 77, "python3"):
            flight = self.leaking()
            flight.sample({"/": {"killed": 1}, LEAK: {"killed": 1, "ooms": 1}}, more=log)
            entry = self.killed(flight)
            self.assertEqual((entry["cgroup"], entry["advice"][0]["command"], "inferred" in entry),
                             (LEAK, RAISE, False))

    def test_a_kill_is_not_counted_twice_across_two_samples(self):
        for news, log in ({LEAK: {"killed": 1, "ooms": 1}}, b""), ({}, kill(AT_LIMIT, LEAK, 7, "a")):
            flight = self.leaking()
            flight.sample(news, more=log)
            flight.sample({"/": {"killed": 1}, LEAK: GONE})
            self.assertEqual(self.story(flight), [("oom-kill", LEAK, 64)])

    def test_without_the_log_a_cgroup_that_has_gone_is_only_inferred(self):
        flight = self.leaking("/unlimited")
        flight.sample({"/": {"killed": 1}, LEAK: GONE, "/unlimited": GONE})
        self.assertEqual((self.killed(flight)["cgroup"], self.killed(flight)["inferred"]), (LEAK, True))

        flight = self.leaking("/twin")
        flight.set("/twin", max=GIB)
        flight.sample({"/": {"killed": 1}, LEAK: GONE, "/twin": GONE})
        self.assertEqual((self.killed(flight).get("cgroup"), self.killed(flight)["cause"]),
                         (None, "unknown"))

    def test_a_shortage_by_the_counters(self):
        flight = self.leaking(limit=NONE)
        flight.sample({"/": {"killed": 1, "alloc_stalls": 500}, LEAK: {"killed": 1}})
        self.assertEqual(self.killed(flight)["cause"], "memory-global")

    def test_an_older_recording_tells_that_the_killer_was_called(self):
        self.version = 3
        flight = self.leaking(has=MODULE)
        flight.sample({LEAK: {"ooms": 1}})
        self.assertEqual((self.killed(flight)["limit"]["cgroup"], "count" in self.killed(flight)),
                         (LEAK, False))
        self.assertIn("recorded without OOM kills", self.text(flight.data(), "timeline"))


class Others(Scenes):
    def test_a_cgroup_that_is_made_anew_soon_was_restarted(self):
        for pause, wanted in (0, 1), (30, 1), (31, 0):
            paths = "/a.slice", "/a.slice/b.service", "/a.slice/b.service/workers"
            flight = self.tree(*paths)
            flight.sample(dict.fromkeys(paths, GONE))
            flight.rest(pause)
            for path in paths:
                flight.make(path)
            flight.rest(60)
            self.assertEqual(self.story(flight), wanted * [("restart", paths[1], pause + 1)])

    def test_a_new_recorder_or_a_key_is_no_restart_and_no_change(self):
        flight = self.tree("/a")
        flight.set("/a", max=GIB, cpu_max="1000 100000")
        flight.rest(120)
        flight.restart(5, "/b", "/a")
        flight.rest(120)
        self.assertEqual(self.story(flight, "--since", "2"), [("gap", None, 120)])

    def test_each_limit_is_told_with_both_values(self):
        flight = self.tree("/a")
        flight.tune("/a")
        flight.rest(5)
        for change in (lambda: flight.set("/a", high=64 * MIB), lambda: flight.set("/a", high=NONE),
                       lambda: flight.set("/a", cpu_max="5000 100000"),
                       lambda: flight.tune("/a", cpu_weight=100, io_weight=100),
                       lambda: flight.tune("/a", cpu_weight=10, pids_max=5, cpus="0-1")):
            change()
            flight.rest(1)
        flight.sample({"/a": {"devices": [device("8:0", wbps=4096)]}})
        self.assertEqual([(int(e["offset_ns"]) // SECOND, e["limit"]["file"], e["before"],
                           e["limit"]["value"]) for e in self.entries(flight)], [
            (5, "memory.high", "max", str(64 * MIB)), (6, "memory.high", str(64 * MIB), "max"),
            (7, "cpu.max", "max", "5000 100000"), (9, "cpu.weight", "100", "10"),
            (9, "pids.max", "max", "5"), (9, "cpuset.cpus", "", "0-1"),
            (10, "io.max", "max", "8:0 rbps=max wbps=4096 riops=max wiops=max")])
        self.assertIn("03:00:05  memory.high of /a was changed from max to 64.00 MiB.\n",
                      self.text(flight.data(), "timeline"))

    def test_the_limits_that_a_new_cgroup_gets_are_no_change(self):
        flight = self.tree()
        flight.make("/a")
        for limit in NONE, GIB, GIB, 2 * GIB:
            flight.set("/a", max=limit)
            flight.rest(1)
        self.assertEqual(self.story(flight), [("limit-changed", "/a", 3)])

    def test_refused_forks_are_one_entry_with_their_number(self):
        unit = "/system.slice/web.service"
        flight = self.tree(unit + "/workers", has=WITH_KILLS, systemd=True)
        flight.tune("/system.slice", pids_max=4000)
        flight.tune(unit, pids_max=5)
        flight.tune(unit + "/workers")
        for hits, pause in (500, 20), (42, 100), (1, 0):
            flight.sample({unit + "/workers": {"pids_hits": hits}})
            flight.rest(pause)
        first, second = self.entries(flight)
        self.assertEqual((first["kind"], first["count"], first["duration_ns"], second["count"]),
                         ("pids-limit", "542", str(22 * SECOND), "1"))
        self.assertEqual((first["limit"]["cgroup"], first["advice"][0]["command"]),
                         (unit, "systemctl set-property --runtime web.service TasksMax=20"))
        self.assertIn("was refused 542 new tasks", self.screen(flight))

    def test_the_log_tells_of_a_unit_that_fails_at_its_first_refusal(self):
        flight = self.tree("/seen", has=WITH_KILLS)
        flight.sample(more=refusal("/unseen"))
        flight.make("/unseen")
        flight.sample({"/seen": {"pids_hits": 3}}, more=refusal("/seen"))
        self.assertEqual([(e["kind"], e["cgroup"], e.get("count")) for e in self.entries(flight)],
                         [("pids-limit", "/unseen", None), ("pids-limit", "/seen", "3")])
