# SPDX-License-Identifier: GPL-2.0
"""The plot of a flight recording. Its axis of time runs from x = 70 to 870."""

import re

from flight import AT_LIMIT, HAS_KILLS, MODULE, kill
from scenes import MIB, Scenes, behind, throttled

SVG = "{http://www.w3.org/2000/svg}"


class Lanes(Scenes):
    def stalls(self, svg):
        """(cause, left, right, height) for each lane's one stall."""
        found = []
        for path in self.drawn(svg, "stall"):
            base, left, top, right = map(int, re.fullmatch(
                r"M70 (\d+)H(\d+)V(\d+)H(\d+)V\1z", path.get("d")).groups())
            found.append((path.get("fill")[len("url(#cause-"):-1], left, right, base - top))
        return found

    def test_each_victim_has_a_lane_with_its_cause_at_its_time(self):
        flight = self.tree("/web", "/db", "/hog")
        flight.set("/web", cpu_max="40000 100000")
        flight.rest(10)
        self.play(flight, throttled("/web", 500), 10).rest(30)
        self.play(flight, behind("/db", "/hog", 1000), 25).rest(25)
        svg = self.plot(flight.data())
        self.assertEqual([head.text for head in self.drawn(svg, "head")][:2], ["/db", "/web"])
        self.assertEqual(self.stalls(svg), [("cpu-contention", 470, 670, 40), ("cpu-limit", 150, 230, 20)])
        self.assertEqual([name.text for name in self.drawn(svg, "cause")],
                         ["cpu-contention behind /hog", "cpu-limit under its cpu.max"])
        self.assertLessEqual({"cpu-limit", "cpu-contention", "limit changed"},
                             {key.text for key in self.drawn(svg, "key")})
        self.assertRegex(self.drawn(svg, "incident")[0].find(SVG + "title").text,
                         r"(?s)/db lost 25.00 s.*hog \(90\).*/cg/hog/cpu.weight")

    def test_only_the_worst_get_one_and_a_kill_always_does(self):
        paths = [f"/job{i}" for i in range(20)]
        flight = self.tree(*paths, "/<a&b>", has=MODULE | HAS_KILLS)
        self.play(flight, {path: {"io_some": 200 + 10 * i} for i, path in enumerate(paths)}, 9)
        flight.sample(more=kill(AT_LIMIT, "/<a&b>", 7, "]]>", "/<a&b>", 8 * MIB))
        flight.rest(10)
        svg = self.plot(flight.data())
        self.assertEqual([head.text for head in self.drawn(svg, "head")][:8], ["/<a&b>", *paths[:12:-1]])
        _, mark = self.drawn(svg, "kill")
        self.assertTrue(mark.get("d").startswith("M430.0 "), mark.get("d"))
        self.assertIn("OOM kill of ]]> (7)", mark.find(SVG + "title").text)

    def test_a_recording_that_is_nearly_all_gap_fills_the_picture(self):
        flight = self.tree("/a", "/b")
        flight.stall("/a", 4, io_some=1000)
        flight.restart(8 * 3600, "/a", "/b")
        flight.stall("/b", 4, io_some=500)
        svg = self.plot(flight.data())
        self.assertEqual([stall[1:] for stall in self.stalls(svg)], [(70, 462, 40), (478, 870, 20)])
        self.assertIn("8h00m00s folded", [text.text for text in svg.iter(SVG + "text")])

    def test_a_second_in_eight_hours_shows(self):
        flight = self.tree("/a")
        flight.rest(4 * 3600)
        flight.stall("/a", io_some=1000)
        flight.rest(4 * 3600)
        self.assertEqual([stall[1:] for stall in self.stalls(self.plot(flight.data()))], [(470, 472, 40)])
