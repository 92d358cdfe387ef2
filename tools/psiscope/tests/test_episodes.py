# SPDX-License-Identifier: GPL-2.0
"""Reading a recording back: episodes, spans of time, damage and plots."""

import os
import re
import resource

from common import END, LINE, SNAPSHOT, Case, binary, fixture, record
from flight import KEY, SECOND, Flight, night

os.environ["TZ"] = "UTC"
NIGHT = night().data()


def spikes(seconds, at):
    """Format 1, at 1 Hz, with 300 ms of cpu_some in each of the seconds @at."""
    parts, total = [b"PSISCREC\1\0\0\0", record(LINE, b"group id=1 path=/")], 0
    for second in range(seconds + 1):
        total += 300 * 10**6 * (second - 1 in at)
        parts.append(record(SNAPSHOT, binary((second + 1) * SECOND, [total], [second * SECOND])))
    return b"".join(parts) + record(END, b"")


class Episodes(Case):
    def listed(self, data, *args):
        """(cgroup, state, offset in s, duration in s, stall in ms) of each."""
        return [(e["cgroup"], e["state"], int(e["offset_ns"]) / SECOND, int(e["duration_ns"]) / SECOND,
                 int(e["stall_ns"]) / 10**6) for e in self.json(data, "episodes", *args)["episodes"]]

    def test_the_time_the_cgroup_and_the_limit(self):
        self.assertEqual(self.listed(NIGHT), [("/jobs/web", "mem_some", 720, 3, 2700),
                                              ("/db", "io_some", 300, 2, 200)])
        worst = self.json(NIGHT, "episodes")["episodes"][0]
        self.assertRegex(worst["start"], r"^2026-03-01T03:12:00(\.0+)?Z$")
        reason, = worst["reasons"]
        self.assertEqual((reason["kind"], reason["stall_ns"], reason["limit"]), (
            "memory-high", "2700000000",
            {"file": "memory.high", "cgroup": "/jobs/web", "value": str(64 << 20)}))
        self.assertRegex(self.text(NIGHT, "episodes"),
                         r"\n2026-03-01 03:12:00 +3\.00 s +2\.70 s  mem_some  /jobs/web\n.*memory\.high")

    def test_format_3_is_read(self):
        worst = self.json(fixture("recording-3.psi"), "episodes", "--cgroup", "job")["episodes"][0]
        self.assertEqual((worst["cgroup"], worst["state"], worst["reasons"][0]["limit"]), (
            "/job", "mem_some", {"file": "memory.high", "cgroup": "/job", "value": str(16 << 20)}))

    def test_a_chosen_cgroup_has_its_first_second(self):
        flight = Flight()
        flight.rest(5)
        flight.make("/brief")
        flight.stall("/brief", io_some=300)
        flight.sample({"/brief": {"gone": True}})
        data = flight.data()
        self.assertEqual(self.listed(data, "--cgroup", "brief"), [("/brief", "io_some", 5, 1, 300)])
        self.psiscope(data, "check", "--cgroup", "brief", "--max", "io_some=299ms", status=1)

    def test_one_percent_is_the_least(self):
        flight = Flight("/a")
        for ms in 9, 10, 10, 9, 11:
            flight.stall("/a", cpu_some=ms)
        self.assertEqual(self.listed(flight.data()),
                         [("/a", "cpu_some", 1, 2, 20), ("/a", "cpu_some", 4, 1, 11)])

    def test_a_threshold_and_a_state_narrow_the_list(self):
        web, db = self.listed(NIGHT)
        for args, wanted in ((["--threshold", "200ms"], [web, db]), (["--threshold", "0.201"], [web]),
                             (["--state", "io"], [db]), (["--state", "mem_some"], [web]),
                             (["--state", "cpu"], []), (["--state", "io", "--threshold", "1s"], [])):
            self.assertEqual(self.listed(NIGHT, *args), wanted)
        self.assertIn("leaves out 1 more", self.text(NIGHT, "episodes", "--threshold", "1s"))
        self.refused(NIGHT, "are of cpu_some, mem_some and io_some", "episodes", "--state", "io_full")
        self.refused(NIGHT, "not a number of seconds", "episodes", "--threshold", "5%")

    def test_a_parent_is_listed_only_for_more_than_its_children(self):
        flight = Flight("/a", "/a/b")
        flight.sample({"/a": {"io_some": 500}, "/a/b": {"io_some": 450}})
        flight.rest(2)
        flight.sample({"/a": {"io_some": 600}, "/a/b": {"io_some": 100}})
        self.assertEqual(self.listed(flight.data()), [
            ("/a", "io_some", 3, 1, 600), ("/a/b", "io_some", 0, 1, 450), ("/a/b", "io_some", 3, 1, 100)])

    def test_300_ms_in_8_hours_of_format_1(self):
        data = spikes(8 * 3600, {11520})
        self.assertEqual(self.listed(data), [("/", "cpu_some", 11520, 1, 300)])
        self.assertEqual(self.listed(data, "--since", "+3h", "--until", "-4h"), self.listed(data))
        self.assertEqual(self.listed(data, "--until", "+3h"), [])
        self.refused(data, "no time of day, and spans 0 to 8h", "episodes", "--since", "03:12")

    def test_a_reboot_is_a_gap_and_ids_begin_anew(self):
        flight = Flight("/old")
        flight.stall("/old", 2, cpu_some=500)
        flight.restart(60, "/new", boot="second")
        flight.stall("/new", 1, cpu_some=400)
        flight.restart(5, "/new")
        flight.rest(1)
        self.assertEqual(self.listed(flight.data()),
                         [("/old", "cpu_some", 0, 2, 1000), ("/new", "cpu_some", 62, 1, 400)])
        self.assertEqual([(gap["duration_ns"], gap["why"])
                          for gap in self.json(flight.data(), "episodes")["gaps"]],
                         [(str(60 * SECOND), "the machine was rebooted"),
                          (str(5 * SECOND), "the recorder was not running")])

    def test_a_clock_step_reorders_nothing(self):
        flight = Flight("/a")
        flight.stall("/a", cpu_some=100)
        flight.rest(10)
        flight.wall -= 3600 * SECOND
        flight.rest(10)
        flight.stall("/a", cpu_some=200)
        self.assertEqual([(e["offset_ns"], e["start"][11:19])
                          for e in self.json(flight.data(), "episodes")["episodes"]],
                         [(str(21 * SECOND), "02:00:21"), ("0", "03:00:00")])
        self.assertEqual(self.listed(flight.data(), "--since", "02:00:15"), [("/a", "cpu_some", 21, 1, 200)])

    def test_a_ring_is_read_oldest_first(self):
        flight = night()
        # The newest lap has ended within a record of the one before.
        data = flight.data(flight.records[700:] + [flight.records[210][20:]] + flight.records[211:700])
        self.assertEqual(self.listed(data), [("/jobs/web", "mem_some", 720 - 250, 3, 2700),
                                             ("/db", "io_some", 300 - 250, 2, 200)])
        self.assertEqual(self.psiscope(data, "episodes").stderr, b"")

    def test_every_cut_keeps_the_whole_samples(self):
        flight = Flight("/a")
        flight.stall("/a", 3, cpu_some=100)
        whole = len(flight.data(flight.records[:-1]))
        for size in range(whole + 1, len(flight.data()), 3):
            self.assertEqual(self.listed(flight.data()[:size]), [("/a", "cpu_some", 0, 2, 200)])
            self.assertTrue(self.json(flight.data()[:size], "episodes")["cut"], size)
        self.refused(flight.data()[:40], "cut short before its first sample")

    def test_damage_costs_the_samples_up_to_the_next_key(self):
        flight = night()
        flight.records[510] = bytes(len(flight.records[510]))
        self.assertEqual(self.listed(flight.data()), self.listed(NIGHT))
        self.assertEqual([(gap["offset_ns"], gap["duration_ns"])
                          for gap in self.json(flight.data(), "episodes")["gaps"]],
                         [(str(509 * SECOND), str(41 * SECOND))])
        self.assertIn(b"damaged at byte", self.psiscope(flight.data(), "episodes").stderr)

    def test_memory_does_not_grow_with_the_length(self):
        flight = Flight()
        for i in range(20000):
            path = f"/{i}".ljust(1000, "x")
            flight.make(path)
            flight.sample({path: {"cpu_some": 5}}, flags=KEY * (i % 500 == 0))
            flight.sample({path: {"gone": True}})
        (self.dir / "long").write_bytes(flight.data())
        with open(self.dir / "long", "rb") as file:
            self.assertIn("0 episodes", self.text(None, "episodes", stdin=file, preexec_fn=lambda: (
                resource.setrlimit(resource.RLIMIT_DATA, (12 << 20, 12 << 20)))))

    def test_a_time_has_many_spellings(self):
        for since, until in (("03:12", "03:12:02"), ("3:12:00", "722"), ("+12m", "-7m58s"),
                             ("2026-03-01 03:12", "2026-03-01T03:12:02"),
                             ("2026-03-01T04:12:00+01:00", "@1772334722")):
            self.assertEqual(self.listed(NIGHT, "--since", since, "--until", until),
                             [("/jobs/web", "mem_some", 720, 2, 1800)])
        self.assertEqual(self.listed(NIGHT, "--since", "2026-03-01", "--until", "2026-03-01"),
                         self.listed(NIGHT))
        self.assertEqual(self.listed(NIGHT, "--since", "03:12:01", "--duration", "1"),
                         [("/jobs/web", "mem_some", 721, 1, 900)])

    def test_a_time_of_day_is_local_and_may_be_before_midnight(self):
        west = {"env": dict(os.environ, TZ="WEST3:15")}
        self.assertRegex(self.text(NIGHT, "episodes", "--since", "23:56", "--until", "00:01", **west),
                         r"\n2026-02-28 23:57:00 .*/jobs/web\n(.*\n)+1 episode from")

    def test_a_wrong_time_is_named(self):
        span = "outside the recording, which spans 2026-03-01 03:00:00 to 2026-03-01 03:20:00"
        for view in "episodes", "explain", "plot":
            self.refused(NIGHT, span, view, "--since", "04:00")
        for pattern, *args in ((span, "--until", "2026-02-28"), (span, "--since", "+21m"),
                               ("takes a time such as", "--since", "25:00"),
                               ("takes a time such as", "--since", "2026-02-30"),
                               ("comes before", "--since", "+10m", "--until", "+5m")):
            self.refused(NIGHT, pattern, "episodes", *args)
        self.refused(fixture("snapshot.txt"), "no recording", "episodes")

    def test_explain_takes_a_span(self):
        got = self.json(NIGHT, "explain", "--since", "03:10", "--until", "03:14")
        self.assertEqual(got["elapsed_ns"], str(240 * SECOND))
        self.assertEqual([(r["kind"], r["cgroup"], r["stall_ns"]) for r in got["reasons"]],
                         [("memory-high", "/jobs/web", "2700000000")])
        self.assertRegex(self.text(NIGHT, "explain"), r"covers 1\.00 s.\n.*0\.08% of the recording.s 20m00s.*episodes")

    def test_a_cpus_stall_may_pass_32_bits(self):
        data = spikes(100, set(range(0, 100, 2)))
        cpu, = self.json(data, "explain", "--since", "0")["states"]["cpu_some"]["cpus"]
        self.assertEqual(cpu["stall_ns"], 15 * SECOND)

    def test_a_plot_keeps_peaks_and_marks_episodes(self):
        svg = self.text(spikes(8 * 3600, set(range(30, 8 * 3600, 60))), "plot")
        self.assertIn("480 episodes", svg)
        self.assertEqual(len(re.findall(r"<title>[^<]*300\.00 ms", svg)), 480)
        svg = self.text(NIGHT, "plot", "--since", "03:10", "--until", "03:14")
        self.assertIn(">03:12", svg)
        self.assertRegex(svg, r"<title>[^<]*/jobs/web[^<]*</title>")
