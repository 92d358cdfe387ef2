# SPDX-License-Identifier: GPL-2.0
"""A hole in a recording is a gap in every view, and every answer gives the times that it covers."""

import os
import re

from common import END, LINE, SNAPSHOT, Case, binary, fixture, record
from flight import SECOND, Flight, night

os.environ["TZ"] = "UTC"
TRY = "triggers", "--try", "cpu_some 500ms 1s"


def paused():
    """No sample from 03:00:10 to 03:00:35, when /a lost 5 s. It lost 100 ms on either side."""
    flight = Flight("/a")
    flight.rest(9)
    flight.stall("/a", cpu_some=100)
    flight.hole(25, "/a", cpu_some=5000)
    flight.stall("/a", cpu_some=100)
    flight.rest(9)
    return flight.data()


def at_intervals(*seconds, interval=None):
    """A tenth of each is stall."""
    flight = Flight(interval=interval)
    for length in seconds:
        flight.sample({"/": {"io_some": int(length * 100)}}, step=int(length * SECOND))
    return flight.data()


class Holes(Case):
    def holes(self, data, *args, **options):
        return [(int(gap["offset_ns"]) / SECOND, int(gap["duration_ns"]) / SECOND,
                 int(gap["stall_ns"]["cpu_some"]) / SECOND)
                for gap in self.json(data, *args, **options)["gaps"]]

    def test_every_view_lists_it_with_its_stall(self):
        for view in ["episodes"], ["explain", "--since", "0"], ["check", "--max", "cpu_some=6s"], TRY:
            self.assertEqual(self.holes(paused(), *view), [(10, 25, 5)])
            self.assertRegex(self.text(paused(), *view),
                             r"Gap of 25\.00 s at 2026-03-01 03:00:10: .*\n.* 5\.00 s of cpu_some")

    def test_no_episode_lies_in_it(self):
        got = self.json(paused(), "episodes")
        self.assertEqual([(e["offset_ns"], e["duration_ns"]) for e in got["episodes"]],
                         [(str(at * SECOND), str(SECOND)) for at in (9, 35)])
        self.assertEqual([(s["cgroup"], s["state"], s["stall_ns"]) for s in got["gaps"][0]["stalls"]],
                         [("/a", "cpu_some", str(5 * SECOND))])
        self.assertRegex(self.text(paused(), "episodes"), r"\(20\.00 s recorded\)(.*\n)+  /a lost 5\.00 s")

    def test_a_short_stall_in_a_long_one_is_named(self):
        flight = Flight("/a")
        flight.rest(3)
        flight.hole(3600, "/a", io_some=2000)
        self.assertIn("/a lost 2.00 s in io_some", self.text(flight.data(), "episodes"))

    def test_its_stall_counts_in_totals(self):
        reason, = self.json(paused(), "explain", "--since", "0")["reasons"]
        self.assertEqual(reason["stall_ns"], "5200000000")
        self.psiscope(paused(), "check", "--max", "cpu_some=5199ms", status=1)
        self.psiscope(paused(), "check", "--max", "cpu_some=5200ms")

    def test_a_budget_over_a_part_of_it_holds_only_what_is_certain(self):
        for status, budget, since, until in ((2, "50%", 15, 20), (2, "1s", 15, 20), (0, "5s", 15, 30),
                                             (1, "2999ms", 11, 34), (2, "3s", 11, 34)):
            for span in (["--since", str(since), "--until", str(until)],
                         ["--since", f"03:00:{since}", "--duration", str(until - since)]):
                self.psiscope(paused(), "check", "--max", f"cpu_some={budget}", *span, status=status)
        self.psiscope(paused(), "check", "--max", "cpu_some=1s", "--duration", "15", status=2)

    def test_no_trigger_is_said_to_fire_or_not_in_it(self):
        got, = self.json(paused(), *TRY)["tries"]
        self.assertEqual((got["events"], got["fired_least"], got["too_coarse"]), ([], 0, True))
        self.assertGreaterEqual(got["fired_most"], 10)

    def test_nothing_is_drawn_in_it(self):
        svg = self.text(paused(), "plot")
        left, width = map(float, re.search(r'class="fold" d="M(\S+) \d+h([\d.]+)', svg).groups())
        self.assertEqual(left - 70, (800 - width) / 2)
        for shapes in re.findall(r'class="(?:peak|some)" d="([^"]*)"', svg):
            for x in map(float, re.findall(r"[MH]([\d.]+)", shapes)):
                self.assertFalse(left + 3 < x < left + width - 3, x)
        self.assertIn(": 200.00 ms lost in all", svg)
        self.assertIn("5.00 s of cpu_some", svg)

    def test_a_slow_rate_is_no_hole_but_a_starved_recorder_has_many(self):
        for count, data in ((0, at_intervals(1, 3, 1)), (1, at_intervals(1, 3.1, 1)),
                            (0, at_intervals(10, 10.01, 9.99, 10, 4)),
                            (1, at_intervals(10, 10, 10, 30, 10, 10)),
                            (6, at_intervals(4, 7, 6, 6, 9, 5)),
                            (0, at_intervals(10, 3, interval=10 * SECOND)),
                            (3, at_intervals(6, 6, 6, interval=SECOND))):
            self.assertEqual(len(self.json(data, "episodes")["gaps"]), count)

    def test_in_a_recording_of_one_group(self):
        # The stall of the 25 s is in the kernel's total, at byte 88 + 4 * 8.
        parts = [b"PSISCREC\1\0\0\0", record(LINE, b"group id=1 path=/")]
        for second in 1, 2, 3, 28, 29:
            sample = bytearray(binary(second * SECOND, [0], [second * SECOND]))
            sample[120:128] = (5 * SECOND * (second > 3)).to_bytes(8, "little")
            parts.append(record(SNAPSHOT, bytes(sample)))
        data = b"".join(parts) + record(END, b"")
        self.assertEqual(self.json(data, "episodes")["episodes"], [])
        for view in ["episodes"], ["explain", "--since", "0"], ["explain", "--duration", "27"]:
            self.assertEqual(self.holes(data, *view), [(2, 25, 5)])
        self.assertEqual(self.json(data, "explain", "--since", "0")["states"]["cpu_some"]["percent"], 17.85)
        self.assertEqual(self.holes(data, "explain"), [])


class Covers(Case):
    def test_every_answer_gives_its_times(self):
        data, span = night().data(), ("--since", "03:10", "--until", "03:14")
        for view in ["episodes"], ["explain"], ["check", "--max", "io_some=1%"], TRY:
            self.assertIn("2026-03-01 03:10:00 to 2026-03-01 03:14:00", self.text(data, *view, *span))
            got = self.json(data, *view, *span)
            self.assertEqual((got["start"], got["end"], got["duration_ns"]),
                             ("2026-03-01T03:10:00.000Z", "2026-03-01T03:14:00.000Z", str(240 * SECOND)))
        self.assertIn("03:10:00 to 2026-03-01 03:14:00", self.text(data, "plot", *span))
        self.assertIn("from 2026-03-01 03:19:59 to 2026-03-01 03:20:00", self.text(data, "explain"))
        self.assertIn("The sample is of 2026-03-01 03:00:07", self.text(data, "show", "--at", "7"))

    def test_without_a_time_of_day_they_are_offsets(self):
        for view in "check", "explain":
            self.assertRegex(self.text(fixture("gap.psi"), view), r"samples are from \+\S+s to \+\S+s")

    def test_a_time_that_only_a_gap_repeats_is_not_ambiguous(self):
        # Its clock was put back an hour, and then a reboot left that hour out.
        got = self.json(fixture("recording-3.psi"), "explain", "--since", "2026-12-30 02:21:32", "-d", "2")
        self.assertEqual(got["reasons"][0]["cgroup"], "/job")
        self.assertRegex(self.text(fixture("recording-3.psi"), "episodes"), r"\n2026-12-30 02:21:31 +4\.99 s")

    def test_a_restart_within_a_second_leaves_it_one_time(self):
        flight = Flight()
        flight.sample(step=SECOND + SECOND // 10)
        flight.now, flight.wall = flight.now + SECOND // 2, flight.wall + SECOND // 2
        flight.restart(0)
        flight.stall("/", io_some=100)
        self.assertIn("explain --since '2026-03-01 03:00:01' ",
                      self.text(flight.data(), "episodes", "--since", "03:00:01"))
