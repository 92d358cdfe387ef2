# SPDX-License-Identifier: GPL-2.0
"""Incidents: which stalls belong together, when they were, and which are too small to tell."""

import os
import random

from common import fixture
from flight import FILES, SECOND, night
from scenes import MIB, Scenes, behind, throttled

os.environ["TZ"] = "UTC"


class Incidents(Scenes):
    def incidents(self, flight, *args):
        """(cgroup, kind, second, seconds, ms lost) for each."""
        return [(e["cgroup"], e["reasons"][0]["kind"], int(e["offset_ns"]) / SECOND,
                 int(e["duration_ns"]) / SECOND, int(e["stall_ns"]) / 10**6)
                for e in self.entries(flight, *args) if e["kind"] == "incident"]

    def limited(self, *others):
        flight = self.tree("/web", *others)
        flight.set("/web", cpu_max="40000 100000")
        flight.rest(10)
        return flight

    def test_the_victims_of_one_culprit_are_one_incident(self):
        flight = self.tree("/db", "/mail", "/hog")
        flight.rest(7)
        self.play(flight, {**behind("/db", "/hog", 600), **behind("/mail", "/hog", 200)}, 100)
        flight.rest(5)
        self.assertEqual(self.incidents(flight), [("/db", "cpu-contention", 7, 100, 80000)])
        incident, = self.entries(flight)
        self.assertRegex(incident["start"], r"^2026-03-01T03:00:07(\.0+)?Z$")
        self.assertEqual([(r["cgroup"], r["stall_ns"], r["culprit"]["cgroup"])
                          for r in incident["reasons"]],
                         [("/db", str(60 * SECOND), "/hog"), ("/mail", str(20 * SECOND), "/hog")])
        self.assertEqual(incident["advice"][0], self.explain(flight)["advice"][0])
        self.assertRegex(self.text(flight.data(), "timeline"),
                         r"\n03:00:07  /db lost 1m00s in 1m40s to cpu-contention behind /hog\.\n"
                         r"(.*\n)* +echo .*/cg/hog/cpu.weight\n")

    def test_two_causes_at_one_time_are_two_and_come_oldest_first(self):
        flight = self.limited("/db", "/hog")
        self.play(flight, behind("/db", "/hog", 200), 3)
        self.play(flight, {**behind("/db", "/hog", 200), **throttled("/web", 600)}, 10)
        self.assertEqual(self.incidents(flight), [("/db", "cpu-contention", 10, 13, 2600),
                                                  ("/web", "cpu-limit", 13, 10, 6000)])

    def test_a_new_culprit_is_a_new_incident(self):
        flight = self.tree("/db", "/one", "/two")
        self.play(flight, behind("/db", "/one", 500), 4)
        flight.rest(1)
        self.play(flight, behind("/db", "/two", 500), 6)
        self.assertEqual([(e["reasons"][0]["culprit"]["cgroup"], e["offset_ns"], e["stall_ns"])
                          for e in self.entries(flight)],
                         [("/one", "0", str(2 * SECOND)), ("/two", str(5 * SECOND), str(3 * SECOND))])

    def test_a_burst_keeps_its_times_within_a_long_mild_stall(self):
        flight = self.tree("/db", "/hog")
        for ms, seconds in (20, 200), (800, 17), (20, 200):
            self.play(flight, behind("/db", "/hog", ms), seconds)
        self.assertEqual([incident[2:] for incident in self.incidents(flight)],
                         [(0, 200, 4000), (200, 17, 13600), (217, 200, 4000)])

    def test_but_one_that_hovers_about_a_tenth_stays_one(self):
        flight = self.tree("/db", "/hog")
        for ms in 80, 120, 80, 120:
            self.play(flight, behind("/db", "/hog", ms), 60)
        self.assertEqual([incident[2:] for incident in self.incidents(flight)], [(0, 240, 24000)])

    def test_a_few_seconds_without_evidence_belong_to_it(self):
        flight = self.tree("/db", "/hog")
        nameless = {"/db": dict(cpu_some=600, lines=[(("/db", 13, "app"), "cpu", 600, "")])}
        for news, seconds in (nameless, 3), (behind("/db", "/hog", 600), 20), (nameless, 3):
            self.play(flight, news, seconds).rest(1)
        self.assertEqual(self.incidents(flight), [("/db", "cpu-contention", 0, 24, 15600)])
        self.assertIn("/db lost 12.00 s in 24 s", self.text(flight.data(), "timeline"))

    def test_so_does_a_start_that_seems_the_victims_own_doing_if_it_is_brief(self):
        for seconds, wanted in (8, [(0, 29)]), (20, [(0, 20), (21, 20)]):
            flight = self.play(self.tree("/db", "/hog"), behind("/db", "/db", 600), seconds)
            flight.rest(1)
            self.play(flight, behind("/db", "/hog", 600), 20)
            self.assertEqual([incident[2:4] for incident in self.incidents(flight)], wanted)

    def test_a_pause_of_five_seconds_does_not_end_one(self):
        for pause, wanted in (5, [(10, 9, 2400)]), (6, [(10, 2, 1200), (18, 2, 1200)]):
            flight = self.play(self.limited(), throttled("/web", 600), 2)
            flight.rest(pause)
            self.play(flight, throttled("/web", 600), 2)
            self.assertEqual([incident[2:] for incident in self.incidents(flight)], wanted)

    def test_a_second_lost_to_a_limit_or_to_another_is_told_however_thin(self):
        for news in throttled("/web", 10), behind("/db", "/hog", 10):
            flight = self.play(self.limited("/db", "/hog"), news, 99)
            self.assertEqual(self.incidents(flight), [])
            self.play(flight, news, 1)
            self.assertEqual([incident[2:] for incident in self.incidents(flight)], [(10, 100, 1000)])

    def test_the_small_are_counted_and_the_bar_can_be_lowered(self):
        flight = self.tree("/db", "/hog")
        for ms in 50, 300, 900:
            self.play(flight, behind("/db", "/hog", ms), 1)
            flight.rest(20)
        # A mild stall that is a cgroup's own doing is small, however long it lasts.
        self.play(flight, behind("/db", "/db", 50), 100)
        got = self.json(flight.data(), "timeline")
        self.assertEqual((got["entries"], got["smaller"], got["smaller_stall_ns"]),
                         ([], "4", str(6250 * 10**6)))
        self.assertIn("\n4 smaller incidents cost 6.25 s in all", self.text(flight.data(), "timeline"))
        for threshold, wanted in ("0", [50, 300, 900, 5000]), ("300ms", [300, 900, 5000]), ("6", []):
            self.assertEqual([i[-1] for i in self.incidents(flight, "--threshold", threshold)], wanted)

    def test_a_crowd_is_one_incident_whoever_leads_it(self):
        paths = "/a", "/b", "/c", "/d"
        flight, dice = self.tree(*paths), random.Random(1)
        for _ in range(360):
            self.play(flight, {path: dict(cpu_some=600, lines=[(
                (path, 10 + i, "app"), "cpu", 600, "",
                *(((other, 10 + k, "app"), dice.randint(150, 200))
                  for k, other in enumerate(paths) if other != path))])
                               for i, path in enumerate(paths)}, 1)
        self.assertEqual([incident[1:4] for incident in self.incidents(flight)],
                         [("cpu-contention", 0, 360)])
        self.assertIn(" and others.", self.text(flight.data(), "timeline"))

    def test_so_is_one_in_which_nobody_can_be_named(self):
        paths = [f"/job{i}" for i in range(50)]
        flight = self.tree(*paths, has=FILES)
        self.play(flight, {path: dict(cpu_some=900) for path in paths}, threads=[
            flight.thread((path, 10 + i, "app"), waited=900, turns=5) for i, path in enumerate(paths)])
        self.assertEqual([incident[1:] for incident in self.incidents(flight)],
                         [("cpu-contention", 0, 4, 50 * 3600)])

    def test_each_of_very_many_victims_is_told(self):
        paths = [f"/job{i}" for i in range(300)]
        flight = self.tree(*paths)
        for path in paths:
            flight.set(path, cpu_max="40000 100000")
        self.play(flight, {path: throttled(path, 600)[path] for path in paths}, 2)
        self.assertEqual({i[0] for i in self.incidents(flight) if i[1] == "cpu-limit"}, set(paths))

    def test_repeats_are_folded_only_to_fit_a_screen_and_never_hide_a_worse_one(self):
        flight = self.limited()
        for times in 3, 37:
            for _ in range(times):
                self.play(flight, throttled("/web", 600), 2).rest(8)
            text = self.text(flight.data(), "timeline")
            self.assertEqual(text.count("/web lost 1.20 s"), 3 if times == 3 else 1)
        self.assertIn("39 more times, the last at 03:06:40, with 46.80 s lost.", text)
        self.play(flight, throttled("/web", 600), 50)
        self.assertIn("\n03:06:50  /web lost 30.00 s", self.text(flight.data(), "timeline"))
        self.assertEqual(len(self.incidents(flight)), 41)
        self.assertEqual(self.text(flight.data(), "timeline", "--verbose").count("Change:"), 41)

    def test_a_gap_is_an_entry_and_its_stall_is_no_incident(self):
        flight = self.tree("/a")
        flight.rest(10)
        flight.hole(25, "/a", cpu_some=5000)
        flight.rest(2)
        flight.restart(86400, "/a", boot="second")
        flight.stall("/a", 3, io_some=900)
        self.assertEqual(self.story(flight), [("gap", None, 10), ("gap", None, 37),
                                              ("incident", "/a", 86437)])
        hole, reboot, _ = self.entries(flight)
        self.assertEqual((hole["duration_ns"], hole["reasons"][0]["stall_ns"], reboot["why"]),
                         (str(25 * SECOND), str(5 * SECOND), "the machine was rebooted"))
        self.assertRegex(self.text(flight.data(), "timeline"),
                         r"At unknown times in it, /a lost 5.00 s.*\n.*rebooted.\n2026-03-02\n03:00:37 ")

    def test_a_cgroup_and_a_span_can_be_chosen(self):
        flight = night()
        web, db = ("incident", "/jobs/web", 720), ("incident", "/db", 300)
        for args, wanted in (((), [db, web]), (("--cgroup", "web"), [web]),
                             (("--cgroup", "jobs"), [web]), (("--until", "03:10"), [db])):
            self.assertEqual(self.story(flight, "--threshold", "0", *args), wanted)
        self.assertEqual(self.entries(flight)[0]["reasons"][0]["limit"]["value"], str(64 * MIB))

    def test_every_older_format_is_told(self):
        for version in 1, 2, 3, 4:
            data = fixture(f"recording-{version}.psi")
            worst = self.json(data, "episodes")["episodes"][0]
            self.assertIn(worst["cgroup"], [
                reason["cgroup"] for entry in self.json(data, "timeline", "--threshold", "0")["entries"]
                for reason in entry.get("reasons", [])])
        self.refused(fixture("snapshot.txt"), "no recording", "timeline")
