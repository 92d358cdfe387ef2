# SPDX-License-Identifier: GPL-2.0
"""Recordings of the pressure files, and the source that each output names."""

import re
import struct

from common import END, LINE, STATES, Case, fixture, record, records

READING = 4
RECORDING = fixture("recording-2.psi")
CPU_SOME = STATES.index("cpu_some")


def readings(*samples, states=0x1f):
    """A recording from (seconds, microseconds of cpu_some, hundredths of its averages)."""
    parts = [b"PSISCREC\2\0\0\0", record(LINE, b"group id=1 path=/")]
    for now, total, average in samples:
        data = struct.pack("<QII", now * 10**9, states, 1) + bytes(24 * CPU_SOME)
        parts.append(record(READING, data + struct.pack("<Q3I4x", total, *[average] * 3) + bytes(48)))
    return b"".join(parts) + record(END, b"")


class Readings(Case):
    def test_format_2_is_read_and_written(self):
        last = [payload for kind, payload, _ in records(RECORDING) if kind == READING][-1]
        total, *averages = struct.unpack_from("<Q3I", last, 16 + 24 * CPU_SOME)
        self.assertGreater(min(total, *averages), 0)
        self.assertEqual(self.json(RECORDING, "show")["states"]["cpu_some"], {
            "total_avgs_ns": str(total * 1000),
            **{f"avg{w}": {"percent": a / 100} for w, a in zip((10, 60, 300), averages)}})
        self.assertEqual(self.psiscope(RECORDING, "record", "-o", "-").stdout, RECORDING)

    def test_every_average_survives(self):
        data = readings(*((1 + hundredths, 0, hundredths) for hundredths in range(10001)))
        again = self.psiscope(data, "record", "-o", "-").stdout
        self.assertEqual([p for k, p, _ in records(again) if k == READING],
                         [p for k, p, _ in records(data) if k == READING])

    def test_pressure_is_the_growth_of_the_total(self):
        # Too long for a CPU's 32-bit counters, but these are totals.
        got = self.json(readings((10, 7 * 10**6, 0), (20, 9500000, 0)), "explain")
        self.assertEqual(got["states"]["cpu_some"],
                         {"percent": 25, "avg10_percent": 0, "cgroups": []})
        self.assertEqual(set(got["states"]), set(STATES[:5]))

    def test_no_pressure_is_made_up(self):
        for data, why in ((readings((1, 5, 4200)), "two readings"),
                          (readings((1, 5, 4200), (2, 4, 4200)), "went backwards")):
            got = self.json(data, "explain")
            self.assertIn(why, got["gap"])
            self.assertNotIn("percent", got["states"]["cpu_some"])
            self.assertIn("cpu_some has an avg10 of 42.00%.", got["causes"])

    def test_what_needs_raw_values_is_refused(self):
        self.refused(RECORDING, "nothing that can be checked", "check")
        self.refused(RECORDING, "no raw values", "show", "--raw")
        self.refused(RECORDING, "map of CPUs", "plot", "--state", "cpu_some")
        self.refused(readings((1, 5, 0)), "two readings", "plot")

    def test_a_short_reading_is_damage(self):
        self.refused(readings()[:-16] + record(READING, bytes(183)), "damaged .* 183 bytes")

    def test_the_plot_leaves_out_what_is_absent(self):
        svg = self.text(readings((1, 0, 0), (2, 500000, 0)), "plot")
        self.assertIn(">cpu (full is absent)<", svg)
        self.assertEqual(len(re.findall('<path class="full"', svg)), 2)
        self.assertNotIn("by CPU", svg)

    def test_every_output_names_its_source(self):
        for name, via in ("snapshot.txt", "snapshot"), ("recording-1.psi", "recording"):
            data = fixture(name)
            for view in "show", "explain", "check":
                status = int(view == "check" and via == "recording")
                got = self.json(data, view, status=status)
                self.assertEqual((got["via"], got["better"]), (via, []))
                self.assertIn(f"Source: {via}.\n", self.text(data, view, status=status))
            self.assertIn(f'via="{via}"', self.text(data, "show", "--prometheus"))
            self.assertIn(f", via {via}", self.text(data, "plot"))

        got = self.json(RECORDING, "show")
        self.assertEqual((got["recorded_via"], [b["via"] for b in got["better"]]),
                         ("files", ["kcore", "module"]))
