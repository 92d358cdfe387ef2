# SPDX-License-Identifier: GPL-2.0
"""Damage to a flight recording is reported wherever it lies, and a ring's turning is none."""

import os

from common import Case
from flight import KEY, SECOND, Flight

os.environ["TZ"] = "UTC"
# A byte of the mark, the flags, the serial, the time, the length and the checksum; and of the payload.
PLACES = 1, 4, 9, 20, 32, 45, 50


def recording():
    """Samples 0 to 39, a second apart. Every tenth is a key."""
    flight = Flight("/a")
    for i in range(1, 40):
        flight.sample({"/a": {"cpu_some": i % 7}}, flags=KEY * (i % 10 == 0))
    return flight


def flipped(record, at):
    return record[:at] + bytes([record[at] ^ 4]) + record[at + 1:]


def turned(records, newest_lap=30, stub=4, overwritten=20):
    """The lap from record @newest_lap on has reached into record @stub."""
    return records[newest_lap:] + [records[stub][overwritten:]] + records[stub + 1:newest_lap]


class Damage(Case):
    def lost(self, records):
        """The seconds that each gap has cost. Every view must tell of it, and no budget pass."""
        data = recording().data(records)
        self.assertIn(b"damaged at byte", self.psiscope(data, "show").stderr)
        self.psiscope(data, "check", "--max", "cpu_some=100%", status=2)
        gaps = self.json(data, "episodes")["gaps"]
        self.assertEqual({gap["why"] for gap in gaps}, {"the recording is damaged there"})
        return [int(gap["duration_ns"]) // SECOND for gap in gaps]

    def damaged(self, index, at):
        records = recording().records
        records[index] = flipped(records[index], at)
        return records

    def test_in_the_first_key(self):
        for at in PLACES:
            # A header that is unsound takes its own time with it.
            self.assertEqual(self.lost(self.damaged(0, at)), [9 if at < 48 else 10], at)
        self.assertIn(b"10.00 s is lost, from 2026-03-01 03:00:00 to 2026-03-01 03:00:10",
                      self.psiscope(recording().data(self.damaged(0, 50)), "episodes").stderr)

    def test_after_the_last_key(self):
        for at in PLACES:
            self.assertEqual(self.lost(self.damaged(30, at)), [10], at)
            self.assertEqual(self.lost(self.damaged(33, at)), [7], at)
            self.assertEqual(self.lost(self.damaged(39, at)), [0 if at < 48 else 1], at)

    def test_in_any_record_of_a_ring_that_has_turned(self):
        for at in 9, 50:
            for index, seconds in ((10, 11 if at < 48 else 10), (15, 6), (29, 2), (30, 10), (35, 5),
                                   (39, 0 if at < 48 else 1)):
                self.assertEqual(self.lost(turned(self.damaged(index, at))), [seconds], (index, at))
            self.assertEqual(self.lost(turned(self.damaged(10, at), stub=9)), [9 if at < 48 else 10])

    def test_zeros_where_a_power_cut_left_no_data(self):
        records = recording().records
        records[37:] = [bytes(len(record)) for record in records[37:]]
        self.assertEqual(self.lost(records), [0])
        self.assertEqual(self.lost(turned(records)), [0])

    def test_nothing_is_left_to_read(self):
        data = recording().data(self.damaged(0, 50)[:10])
        self.refused(data, "9.00 s is lost.*\n.*no sample of the recording can be read")

    def test_turning_is_no_damage(self):
        flight = recording()
        for stub in 0, 4, 9, 10, 25, 29:
            for overwritten in 1, 3, 8, 47, 48, len(flight.records[stub]):
                data = flight.data(turned(flight.records, 30, stub, overwritten))
                self.assertEqual(self.psiscope(data, "check", "--max", "cpu_some=100%").stderr, b"")

    def test_a_budget_passes_beside_the_damage(self):
        data = recording().data(self.damaged(15, 50))
        for status, *span in ((0, "--until", "14"), (0, "--since", "20"), (2, "--until", "17"),
                              (2, "--since", "17"), (0, "--duration", "10")):
            self.psiscope(data, "check", "--max", "cpu_some=100%", *span, status=status)

    def test_a_span_to_an_end_has_what_was_lost_there(self):
        for index, *span in ((0, "--since", "0"), (0, "--since", "2026-03-01"), (39, "--until", "-0")):
            self.psiscope(recording().data(self.damaged(index, 50)), "check", "--max", "cpu_some=100%",
                          *span, status=2)

    def test_the_time_without_a_recorder_is_no_loss(self):
        flight = recording()
        flight.restart(3600, "/a")
        flight.rest(2)
        flight.records[35] = flipped(flight.records[35], 50)
        self.assertIn(b"5.00 s is lost", self.psiscope(flight.data(), "episodes").stderr)

    def test_a_list_of_any_length_is_read(self):
        flight = Flight("/a")
        flight.sample({"/a": {"mem_some": 500, "task": ("hog", "reclaim_high"), "tasks": 5000}})
        self.assertEqual(self.json(flight.data(), "episodes")["episodes"][0]["stall_ns"], "500000000")
