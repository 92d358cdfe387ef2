# SPDX-License-Identifier: GPL-2.0
"""Running the command, and reading its inputs without its help."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path
from xml.etree import ElementTree

PSISCOPE = os.environ["PSISCOPE"]
FIXTURES = Path(__file__).parent / "fixtures"
STATES = "io_some io_full mem_some mem_full cpu_some cpu_full irq_full nonidle".split()
LINE, SNAPSHOT, END = 1, 2, 3
TIMEOUT = 120

# The last cgroup of cgroups.txt, and how every view is to show it.
ODD_ID = "180"
ODD_PATH = '/a b"<&>\\\\033[31m\\377\u00e9'

TRIGGER = (b"trigger cgroup=1 state=cpu_some aggregator=avgs threshold_ns=1000000000 "
           b"window_ns=2000000000 window_start=9000000000 window_value=0 prev_growth=0 "
           b"total_avgs=3000000000 total_poll=0 avg_total=3000000000 last_event=0 pending=0 "
           b"now=9000000001\n")


def fixture(name):
    return (FIXTURES / name).read_bytes()


def rows(text):
    """{key: {name: value}} for the text of one snapshot."""
    lines = (line.split() for line in text.decode().splitlines())
    return {key: dict(pair.split("=") for pair in pairs) for key, *pairs in lines}


def edit(text, key, **values):
    """Change pairs on the first line that has this key."""
    for name, value in values.items():
        text, count = re.subn(rf"(?m)^({re.escape(key)} (?:.* )?{name}=)\S*".encode(),
                              lambda m: m[1] + str(value).encode(), text, count=1)
        assert count, (key, name)
    return text


def records(data):
    """(type, payload, end offset) for each record of a whole recording."""
    at, found = 12, []
    while at < len(data):
        kind, length = struct.unpack_from("<II", data, at)
        at += 16 + length
        found.append((kind, data[at - length:at], at))
    return found


def record(kind, payload):
    head = struct.pack("<III", kind, len(payload), zlib.crc32(payload))
    return head + struct.pack("<I", zlib.crc32(head)) + payload


def binary(now, stalls, busy):
    """A snapshot.bin in which each CPU has concluded this much cpu_some and nonidle."""
    data = struct.pack("<8s6I4BI6Q", b"PSISCOPE", 1, 424, 144, len(stalls), 250, 0xbf,
                       1, 0, 1, 0, 0, 2004000000, now, now, now + 2004000000, 2**64 - 1, 0)
    data += bytes(42 * 8)
    for cpu, (stall, nonidle) in enumerate(zip(stalls, busy)):
        times = struct.pack("<8I", 0, 0, 0, 0, stall % 2**32, 0, 0, nonidle % 2**32)
        data += struct.pack("<2Q3I2BH", now, now, cpu, 0, 0, 1, 1, 0) + times * 2 + bytes(48)
    return data


def steady(stalls, busy, step=10**9, samples=3):
    """A recording in which each CPU stalls, and is busy, for these percentages."""
    parts = [b"PSISCREC\1\0\0\0", record(LINE, b"group id=1 path=/")]
    for now in range(0, samples * step, step):
        parts.append(record(SNAPSHOT, binary(now + 10**9, [now * s // 100 for s in stalls],
                                             [now * b // 100 for b in busy])))
    return b"".join(parts) + record(END, b"")


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def psiscope(self, data, *args, status=0, **options):
        """Run a view on @data, through a pipe, unless it is given a file."""
        source = [] if "-f" in args else ["--from", "-"]
        done = subprocess.run([PSISCOPE, *source, *args], input=data, cwd=self.dir,
                              capture_output=True, timeout=TIMEOUT, check=False, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def text(self, data, *args, **options):
        return self.psiscope(data, *args, **options).stdout.decode()

    def json(self, data, *args, **options):
        return json.loads(self.text(data, *args, "--json", **options))

    def plot(self, data, *args):
        svg = self.psiscope(data, "plot", *args).stdout
        subprocess.run(["xmllint", "--noout", "--nonet", "-"], input=svg, check=True)
        self.assertNotRegex(svg.decode(), r"href|<script|<image|@import|url\([^#]")
        return ElementTree.fromstring(svg)

    @staticmethod
    def drawn(svg, name):
        return [e for e in svg.iter() if e.get("class") == name]

    def refused(self, data, pattern, *args):
        done = self.psiscope(data, *(args or ["show"]), status=2)
        self.assertRegex(done.stderr.decode(), pattern)
        self.assertEqual(done.stdout, b"")
