# SPDX-License-Identifier: GPL-2.0
"""Times that could mean two things: as they are typed, and as they are printed."""

import os
import re
import shlex

from common import Case, steady
from flight import SECOND, Flight, night, utc

NIGHT = night().data()
HOUR = 3600
# In 2026, 03:00 becomes 02:00 on 25 October at 01:00 UTC; 02:00 becomes 03:00 on 29 March.
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
# 02:00 becomes 01:30 on 5 April, at 15:00 UTC of the day before; 02:00 becomes 02:30 on 4 October.
LORD_HOWE = "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"
# 02:00 becomes 01:00 on 1 November, at 04:30 UTC.
ST_JOHNS = "NST3:30NDT,M3.2.0,M11.1.0"
# 01:00 becomes 00:00 on 1 November, at 05:00 UTC; 00:00 becomes 01:00 on 8 March.
HAVANA = "CST5CDT,M3.2.0/0,M11.1.0/1"


def recording(start, length, stalls=(), steps=None, pace=60):
    """From @start in UTC. /a stalls after each offset in @stalls, and more each time.

    @steps says by how many seconds the clock is set after some offsets.
    """
    flight = Flight("/a", start=start)
    for offset in range(0, length, pace):
        flight.wall += (steps or {}).get(offset, 0) * SECOND
        news = {}
        if offset in stalls:
            news = {"/a": {"cpu_some": pace * 100 * (1 + stalls.index(offset))}}
        flight.sample(news, step=pace * SECOND)
    return flight.data()


# From 01:00 summer time, with a stall at each 02:30.
AUTUMN = recording("2026-10-24 23:00:00", 4 * HOUR, (5400, 9000))
# 03:20 becomes 03:00, with a stall at each 03:12.
STEPPED = recording("2026-03-01 03:00:00", HOUR, (720, 1920), {1200: -1200})


class Times(Case):
    zone = "UTC0"

    def psiscope(self, data, *args, status=0, **options):
        return super().psiscope(data, *args, status=status, env=dict(os.environ, TZ=self.zone))

    def offsets(self, data, *args):
        return sorted(int(episode["offset_ns"]) // SECOND
                      for episode in self.json(data, "episodes", *args)["episodes"])

    def length(self, data, *args):
        return int(self.json(data, "explain", *args)["elapsed_ns"]) / SECOND

    def printed(self, data):
        """The times of the episodes, worst first."""
        return re.findall(r"(?m)^(\d{4}-.*?) +(?:\d+m\d\ds|[\d.]+ s) ", self.text(data, "episodes"))

    def leads_back(self, data, words, offsets):
        self.assertEqual(self.printed(data), words)
        for word, offset in zip(words, offsets):
            self.assertEqual(self.offsets(data, "--since", word, "--duration", "1"), [offset])
            self.assertEqual(self.length(data, "--until", word), offset)

    def ambiguous(self, data, readings, *args):
        self.refused(data, "could mean .*" + ".*".join(map(re.escape, readings)), "episodes", *args)

    def test_a_duration_needs_a_sign(self):
        for text in "1h", "10m", "1h30m", "1m30s", "1.5min", "500ms", "2d", "0m":
            for option in "--since", "--until":
                self.ambiguous(NIGHT, ["+" + text, "-" + text], option, text)
        self.assertEqual(self.length(NIGHT, "--since", "+5m"), 900)
        self.assertEqual(self.length(NIGHT, "--since", "-5m"), 300)

    def test_digits_that_may_be_a_time_or_a_date(self):
        for text, *readings in (("0312", "03:12", "+312"), ("0930", "09:30", "+930"),
                                ("0000", "00:00", "+0,"), ("031205", "03:12:05", "+31205"),
                                ("20260301", "2026-03-01", "+20260301"),
                                ("1772334725", "@1772334725", "+1772334725")):
            for option in "--since", "--until":
                self.ambiguous(NIGHT, readings, option, text)

    def test_plain_seconds_are_from_the_start(self):
        for text, seconds in (("0", 0), ("0.5", 0), ("90", 90), ("312", 312), ("1130", 1130),
                              ("+0312", 312), ("0090", 90), ("90s", 90)):
            self.assertEqual(self.length(NIGHT, "--since", text), 1200 - seconds)
        self.assertEqual(self.psiscope(NIGHT, "episodes", "--until", "1200").stderr, b"")
        self.assertRegex(self.psiscope(NIGHT, "episodes", "--since", "90s").stderr, rb"\+90s.*-90s")

    def test_an_offset_is_printed_with_its_sign(self):
        data = steady([1], [1], step=SECOND, samples=601)
        self.assertIn(">+0h05m<", self.text(data, "plot"))
        self.assertEqual(self.length(data, "--until", "+0h05m"), 300)

    def test_the_repeated_hour_is_printed_with_its_offset(self):
        for self.zone, start, stalls, words in (
                (BERLIN, "2026-10-24 23:00:00", (3540, 7200, 10800),
                 ["2026-10-25 03:00:00", "2026-10-25 02:00:00+01:00", "2026-10-25 01:59:00"]),
                (BERLIN, "2026-10-24 23:00:00", (5400, 9000),
                 ["2026-10-25 02:30:00+01:00", "2026-10-25 02:30:00+02:00"]),
                (LORD_HOWE, "2026-04-04 14:00:00", (900, 2700, 4500),
                 ["2026-04-05 01:45:00+10:30", "2026-04-05 01:45:00+11:00", "2026-04-05 01:15:00"]),
                (ST_JOHNS, "2026-11-01 03:00:00", (3600, 7200),
                 ["2026-11-01 01:30:00-03:30", "2026-11-01 01:30:00-02:30"])):
            self.leads_back(recording(start, 4 * HOUR, stalls), words, stalls[::-1])

    def test_the_hint_leads_to_the_worst(self):
        for self.zone, data in (BERLIN, AUTUMN), ("UTC0", STEPPED):
            hint = re.search("worst: (.*)", self.text(data, "episodes"))[1]
            reason, = self.json(data, *shlex.split(hint), "--cgroup", "/a")["reasons"]
            self.assertEqual(reason["stall_ns"], str(12 * SECOND))

    def test_triggers_tell_the_hours_apart(self):
        self.zone = BERLIN
        flight = Flight("/a", start="2026-10-25 00:59:50")
        for _ in range(2):
            flight.rest(4)
            flight.stall("/a", cpu_some=900)
            flight.rest(5)
        self.assertRegex(self.text(flight.data(), "triggers", "-c", "a", "--try", "cpu_some 100ms 2s"),
                         r"2026-10-25 02:59:5\d\+02:00\n *2026-10-25 02:00:0\d\+01:00\n")

    def test_a_plot_tells_the_hours_apart(self):
        self.zone = BERLIN
        svg = self.text(AUTUMN, "plot")
        for text in (">01:30<", ">02:30+02:00<", ">02:30+01:00<", ">03:30<",
                     "from 2026-10-25 01:00:00 CEST,", "<title>2026-10-25 02:30:00+02:00: ",
                     "<title>2026-10-25 02:30:00+01:00: "):
            self.assertIn(text, svg)
        self.assertIn("from 2026-10-25 02:30:00+01:00,", self.text(AUTUMN, "plot", "--since", "9000"))

    def test_long_labels_do_not_overlap(self):
        self.zone = BERLIN
        svg = self.text(recording("2026-10-25 00:10:00", 150, pace=1), "plot")
        places = [float(x) for x in re.findall(r'x="([\d.]+)"[^>]*>02:\d\d:\d\d\+02:00<', svg)]
        # Of ticks that are 15 s and 80 px apart, every other; the last would leave the picture.
        self.assertEqual(places, [70, 230, 390, 550, 710])

    def test_a_repeated_time_is_refused(self):
        self.zone = BERLIN
        readings = ["'2026-10-25 02:30:00+02:00'", "'2026-10-25 02:30:00+01:00'"]
        for text in "02:30", "2026-10-25 02:30", "2026-10-25T02:30:00":
            for args in ["--since"], ["--until"], ["--since", "01:10", "--until"]:
                self.ambiguous(AUTUMN, readings, *args, text)
        self.zone = LORD_HOWE
        self.ambiguous(recording("2026-04-04 14:00:00", 2 * HOUR),
                       ["01:45:00+11:00", "01:45:00+10:30"], "--since", "01:45")

    def test_a_repeated_time_with_one_meaning_is_taken(self):
        self.zone = BERLIN
        for start in "2026-10-24 23:50:00", "2026-10-25 00:50:00":
            for text in "02:30", "2026-10-25 02:30":
                self.assertEqual(self.length(recording(start, HOUR), "--until", text), 2400)
        self.assertEqual(self.length(AUTUMN, "--since", "02:45+02:00", "--until", "02:15"), 1800)
        for text, offset in ("02:30 CEST", 5400), ("02:30 CET", 9000), ("02:30+01:00", 9000):
            self.assertEqual(self.length(AUTUMN, "--until", text), offset)
        self.refused(AUTUMN, "takes a time such as", "episodes", "--since", "02:30 EST")

    def test_a_message_has_the_offset(self):
        self.zone = BERLIN
        self.refused(recording("2026-10-25 00:30:00", HOUR),
                     r"spans 2026-10-25 02:30:00\+02:00 to 2026-10-25 02:30:00\+01:00",
                     "episodes", "--since", "05:00")

    def test_a_skipped_time_is_refused(self):
        self.zone = BERLIN
        for data in recording("2026-03-29 00:50:00", 1200), recording("2026-03-28 00:00:00", 30 * HOUR):
            for text in "02:30", "02:00", "2026-03-29 02:30":
                self.refused(data, "does not exist.*01:59:59 is followed by 2026-03-29 03:00:00",
                             "episodes", "--since", text)
        # This one ends at 01:45, so the last 02:30 is that of the day before.
        self.assertEqual(self.length(recording("2026-03-28 00:45:00", 24 * HOUR), "--until", "02:30"), 2700)
        self.zone = LORD_HOWE
        data = recording("2026-10-03 15:00:00", HOUR)
        self.refused(data, "does not exist.*02:30:00", "episodes", "--until", "02:15")
        self.assertEqual(self.length(data, "--until", "02:45"), 2700)

    def test_a_day_is_as_long_as_the_zone_makes_it(self):
        for self.zone, eve, day, hours in (
                (BERLIN, "2026-10-24", "2026-10-25", 25), (BERLIN, "2026-03-28", "2026-03-29", 23),
                (LORD_HOWE, "2026-04-04", "2026-04-05", 24.5), (HAVANA, "2026-03-07", "2026-03-08", 23),
                (HAVANA, "2026-10-31", "2026-11-01", 25)):
            data = recording(eve, 72 * HOUR, pace=600)
            self.assertEqual(self.length(data, "--since", day, "--until", day), hours * HOUR)

    def test_a_time_alone_is_the_last_of_several_days(self):
        data = recording("2026-03-01 00:00:00", 60 * HOUR, pace=600)
        self.assertEqual(self.length(data, "--since", "03:10"), 8 * HOUR + 3000)
        self.assertEqual(self.length(data, "--since", "13:00"), 23 * HOUR)
        for since in "2026-03-01 04:00", "+4h":
            self.assertEqual(self.length(data, "--since", since, "--until", "03:00"), 23 * HOUR)

    def test_a_step_back_is_printed_with_the_place_in_the_recording(self):
        words = ["2026-03-01 03:12:00 (+32m00s)", "2026-03-01 03:12:00 (+12m00s)"]
        self.leads_back(STEPPED, words, [1920, 720])
        self.assertIn(f"<title>{words[0]}: ", self.text(STEPPED, "plot"))
        for text in "03:12", "2026-03-01 03:12:00", f"@{utc('2026-03-01 03:12:00') // SECOND}":
            self.ambiguous(STEPPED, words[::-1], "--since", text)
        self.assertEqual(self.length(STEPPED, "--until", "03:30"), 3000)
        self.assertEqual(self.length(STEPPED, "--since", "+15m", "--until", "03:12"), 1020)
        self.assertEqual(self.length(STEPPED, "--since", "2026-03-01", "--until", "2026-03-01"), HOUR)

    def test_a_stall_during_the_step(self):
        self.leads_back(recording("2026-03-01 03:00:00", HOUR, (1200,), {1200: -600}),
                        ["2026-03-01 03:10:00 (+20m00s)"], [1200])

    def test_a_clock_that_was_ahead_for_a_while(self):
        # 03:10 becomes 04:10, and 04:20 becomes 03:20: no time is passed twice.
        data = recording("2026-03-01 03:00:00", HOUR, (900, 1800), {600: HOUR, 1200: -HOUR})
        self.leads_back(data, ["2026-03-01 03:30:00", "2026-03-01 04:15:00"], [1800, 900])
        self.assertEqual(self.length(data, "--until", "03:15"), 600)

    def test_a_reboot_with_the_clock_behind(self):
        flight = Flight("/a")
        flight.rest(100)
        flight.wall -= 60 * SECOND
        flight.restart(10, "/a", boot="second")
        flight.rest(100)
        self.ambiguous(flight.data(), ["03:01:00 (+1m00s)", "03:01:00 (+2m00s)"], "--since", "03:01")
        self.assertEqual(self.length(flight.data(), "--since", "03:01 (+2m)"), 90)
