# SPDX-License-Identifier: GPL-2.0
"""Recordings of format 3, made from its description and without the command's help."""

import struct
import zlib
from datetime import datetime, timezone

from common import STATES

SECOND = 10**9
NAME, TOTALS, GROWTH, AVERAGES, COUNTERS, GAUGES, LIMITS, DEVICES, STALLS, GONE = (
    1 << bit for bit in range(10))
KEY, FIRST = 1, 2
HIGH_HITS = 4
NONE = -1
WAITS = "cpu", "io", "mem"


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def string(text):
    return number(len(text.encode())) + text.encode()


def vector(values):
    return (number(sum(1 << i for i, value in enumerate(values) if value)) +
            b"".join(number(value) for value in values if value))


def record(flags, serial, now, wall, payload):
    head = struct.pack("<4sI3Q3I", b"PSIF", flags, serial, now, wall, len(payload),
                       zlib.crc32(payload), 0)
    return head + struct.pack("<I", zlib.crc32(head)) + payload


def utc(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp()) * SECOND


class Flight:
    """Its first sample is taken at @start. Times of stalls are in milliseconds."""

    def __init__(self, *paths, start="2026-03-01 03:00:00", interval=None):
        self.interval = interval
        self.records, self.now, self.wall = [], 100 * SECOND, utc(start)
        self.boot, self.ids, self.last_id = "first", {}, 0
        self.begin(*paths)

    def begin(self, *paths):
        self.ids, self.totals, self.named, self.high = {}, {}, set(), {}
        for path in "/", *paths:
            self.make(path)
        self.sample(step=0, flags=KEY | FIRST)

    def restart(self, seconds, *paths, boot=None):
        self.now += seconds * SECOND
        self.wall += seconds * SECOND
        self.boot, self.last_id = boot or self.boot, 0
        self.begin(*paths)

    def make(self, path, high=NONE):
        self.last_id += 1
        self.ids[path], self.totals[path], self.high[path] = self.last_id, [0] * 7, high
        self.named.discard(path)

    def track(self, path, key, gone=False, hits=0, task=None, tasks=1, **stalls):
        growth = [stalls.get(state, 0) * 1000 for state in STATES[:7]]
        self.totals[path] = [a + b for a, b in zip(self.totals[path], growth)]
        new = key or path not in self.named
        self.named.add(path)
        parent = self.ids[path.rpartition("/")[0] or "/"] if path != "/" else 0
        parts = {
            NAME: new and number(parent) + string(path),
            TOTALS: new and number(0x3f) + vector(self.totals[path]),
            GROWTH: any(growth) and vector(growth),
            COUNTERS: hits and vector([0] * HIGH_HITS + [hits]) + number(0),
            GAUGES: new and vector([v + 1 for v in (1 << 20, 1 << 20, 0, self.high[path], NONE, 0, 0)]),
            LIMITS: new and number(0) + number(1) + number(0) + string("") + number(0),
            STALLS: task and number(tasks) + b"".join(
                number(WAITS.index("mem")) + number(self.ids[path]) + number(42 + i) +
                string(task[0]) + string(task[1]) + number(stalls["mem_some"] * 1000)
                for i in range(tasks)),
        }
        mask = sum(bit for bit, data in parts.items() if data) + gone * GONE
        return mask and number(mask) + b"".join(data for data in parts.values() if data)

    def sample(self, news=None, step=SECOND, flags=0):
        """@news has the keywords of track() for each path that has any."""
        self.now += step
        self.wall += step
        plain, last = b"", 0
        if flags & KEY:
            self.stream = zlib.compressobj(wbits=-15)
            plain = b"".join([*map(string, ("module", "6.12.0", self.boot, "/")),
                              *map(number, (1, 1, 1, 2, 4096, 999))])
        for path, ident in sorted(self.ids.items(), key=lambda item: item[1]):
            data = self.track(path, flags & KEY, **(news or {}).get(path, {}))
            if data:
                plain += number(ident - last) + data
                last = ident
        for path in (path for path, what in (news or {}).items() if what.get("gone")):
            del self.ids[path]
        plain += bytes(3)
        if flags & KEY and self.interval:
            plain += number(self.interval // 1000)
        payload = self.stream.compress(plain) + self.stream.flush(zlib.Z_SYNC_FLUSH)
        self.records.append(record(flags, len(self.records) + 1, self.now, self.wall, payload))

    def rest(self, seconds):
        for _ in range(seconds):
            self.sample(flags=KEY * (len(self.records) % 50 == 0))

    def stall(self, path, seconds=1, hits=0, task=None, **stalls):
        """Its ancestors stall as much."""
        above = [path[:i] or "/" for i, c in enumerate(path) if c == "/"]
        for _ in range(seconds):
            self.sample({**dict.fromkeys(above, stalls), path: dict(stalls, hits=hits, task=task)})

    def hole(self, seconds, path="/", **stalls):
        """One sample after so long, in which @path and the root have these stalls."""
        self.sample({"/": stalls, path: stalls}, step=seconds * SECOND)

    def data(self, records=None):
        return b"PSISCREC\3\0\0\0" + b"".join(self.records if records is None else records)


def night():
    """At 03:12:00 /jobs/web is held at memory.high for 3 s. It is gone by 03:20:00, the end."""
    flight = Flight("/jobs", "/db")
    flight.rest(300)
    flight.stall("/db", 2, io_some=100)
    flight.make("/jobs/web", high=64 << 20)
    flight.rest(418)
    flight.stall("/jobs/web", 3, mem_some=900, mem_full=800, hits=50,
                 task=("hog", "mem_cgroup_handle_over_high"))
    flight.rest(7)
    flight.sample({"/jobs/web": {"gone": True}})
    flight.rest(469)
    return flight
