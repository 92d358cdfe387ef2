# SPDX-License-Identifier: GPL-2.0
"""Snapshots as people really keep them."""

import gzip
import json
import quopri
import re
import subprocess
import textwrap

from common import PSISCOPE, STATES, TIMEOUT, TRIGGER, Case, edit, fixture, rows

CLEAN = fixture("snapshot.txt")
LINES = CLEAN.splitlines(keepends=True)


def prefixed(prefix):
    return b"".join(prefix + line for line in LINES)


class Saved(Case):
    def same(self, *forms):
        for data in forms:
            with self.subTest(data=data[:120]):
                self.assertEqual(self.psiscope(data, "show", "--raw").stdout, CLEAN)

    def test_line_ends_and_encodings(self):
        self.same(*(CLEAN.replace(b"\n", end) for end in (b"\r\n", b"\r", b"\r\r\n", b"\n\n")),
                  CLEAN.rstrip(), b"\xef\xbb\xbf" + CLEAN, CLEAN.decode().encode("utf-16"),
                  ("\ufeff" + CLEAN.decode()).encode("utf-16-be"))

    def test_blanks(self):
        self.same(*(CLEAN.replace(b" ", blank) for blank in (b"\t", b"   ", b"\xc2\xa0")),
                  CLEAN.replace(b"\n", b"  \n"), prefixed(b"    "))

    def test_prompts(self):
        self.same(b"root@vm:~# cat /sys/kernel/debug/psiscope/snapshot\n" + CLEAN + b"root@vm:~# ",
                  b"$ psiscope show --raw --from=x\n" + CLEAN + b"$ echo the end\n",
                  b"\033]0;root@vm\a\033[?2004l\r" + CLEAN, b"~ # " + CLEAN,
                  b"```\n" + CLEAN + b"```\n")

    def test_prefixes(self):
        self.same(*map(prefixed, (
            b"# ", b"# # ", b"#", b"> ", b"[   12.345678] ", b"<6>[ 12.345678][  T97] ",
            b"2026-01-31T10:00:00.1234567Z ", b"Jan 31 10:00:00 vm psiscope[97]: ",
            b"test\tRun tests\t2026-01-31T10:00:00Z # ", b"\033[32;1m10:00:00\033[0m|",
            b"level=info job=7 ", b"console.log:")))

    def test_mails_and_tickets(self):
        before = (b"Hi, it was I/O in the end\nWhy is total.avgs cpu_some=5 so odd? See\n"
                  b"cpu0.tasks iowait=1\nIt begins with psiscope format=1\nfor task tid=5\n\n")
        after = b"\nand avg.10 io_some=0 io_full=0 mem_some=0\nThanks, that's the end\n-- \nend\n"
        quoted = prefixed(b"> > ").splitlines(keepends=True)
        reply = b"\nWhy total.avgs io_some=1 io_full=2 mem_some=3\nThe end\nend\n\n"
        self.same(before + CLEAN + after, before + prefixed(b"> ") + after,
                  before + b"```text\n" + CLEAN + b"```\n" + after,
                  b"```" + CLEAN.rstrip() + b"```", b"{code}\n" + CLEAN + b"{code}\n",
                  b"".join(quoted[:3]) + reply + b"".join(quoted[3:]),
                  b"".join(LINES[:3]) + b"it worked in the end\n" + b"".join(LINES[3:]))
        self.refused(b"".join(LINES[9:]) + CLEAN, ":1: avg.total has no 'psiscope format=' line")

    def test_a_clipped_snapshot_is_refused_at_any_width(self):
        for name in "snapshot", "underflow", "debug", "arm64", "i386", "cgroups":
            data = fixture(name + ".txt")
            lines = data.splitlines()
            for prefix in b"", b"[   12.345678] ":
                for width in range(95, max(map(len, lines))):
                    with self.subTest(name=name, width=width):
                        self.refused(b"".join(prefix + line[:width] + b"\n" for line in lines),
                                     r"input:\d+: .*cut")

    def test_a_line_that_lost_digits_is_named(self):
        for i, line in enumerate(LINES):
            if re.match(rb"(total.avgs|avg.10|avg.clock|cpu..(times|times_prev.avgs)) ", line):
                for lost in range(1, len(line.rsplit(b"=")[-1]) - 1):
                    self.refused(b"".join(LINES[:i] + [line[:-1 - lost] + b"\n"] + LINES[i + 1:]),
                                 f":{i + 1}: this line is cut short")

    def test_a_clipped_poll_row_is_no_underflow(self):
        row = rows(CLEAN)
        sample = (int(row["cpu0.times"]["nonidle"]) + int(row["cpu0.state"]["live"])) % 2**32
        now = int(row["avg.clock"]["now"])
        polling = edit(CLEAN, "poll.clock", next_update=now + 1, until=now + 1)
        wide = dict.fromkeys(STATES[:6], 4000000000)
        self.psiscope(edit(polling, "cpu0.times_prev.poll", **wide, nonidle=sample), "show")
        self.refused(edit(polling, "cpu0.times_prev.poll", **wide, nonidle=sample // 10),
                     ":16: this line is cut short")

    def test_other_clipped_lines(self):
        self.refused(edit(CLEAN, "psiscope", locked="0 unlocked=avgs,po"), "cut short within")
        self.refused(b"group id=9 path=/" + b"a" * 200 + b"\n" + CLEAN, ":1: this line is cut")
        self.refused(CLEAN + TRIGGER[:-2], "trigger is cut short within now=")

    def test_other_files_are_told_what_they_are(self):
        journal = b"".join(json.dumps({"MESSAGE": line.decode().strip()}).encode() + b"\n"
                           for line in LINES)
        for data, words in (
                (journal, "a JSON log.*jq -r .MESSAGE"),
                (json.dumps({"log": CLEAN.decode()}).encode(), "a JSON log.*jq -j .log"),
                (json.dumps([{"text": CLEAN.decode()}], indent=2).encode(), "a JSON log"),
                (b'{"a": 1}', "is JSON.*show --raw"),
                (self.psiscope(CLEAN, "show", "--json").stdout, "own JSON.*show --raw"),
                (self.psiscope(CLEAN, "check", "--json").stdout, "own JSON.*show --raw"),
                (self.psiscope(CLEAN, "show", "--prometheus").stdout, "own Prometheus"),
                (self.psiscope(CLEAN, "show").stdout, "own table"),
                (self.psiscope(CLEAN, "plot").stdout, "own plot"),
                (b"some avg10=0.00 avg60=0.00 avg300=0.00 total=0\n", "pressure file.*show --raw"),
                (quopri.encodestring(CLEAN), "quoted-printable"),
                (TRIGGER, "no snapshot; save 'snapshot'")):
            self.refused(data, words)
        self.same(self.psiscope(CLEAN, "show", "--json").stdout + CLEAN)

    def test_a_second_snapshot_is_refused_while_the_stream_is_open(self):
        with subprocess.Popen([PSISCOPE, "show", "-f", "-"], stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE) as child:
            child.stdin.write(CLEAN + LINES[0])
            child.stdin.flush()
            self.assertEqual(child.wait(TIMEOUT), 2)
            self.assertIn(b"a second snapshot", child.stderr.read())

    def test_messages_between_the_lines(self):
        noise = b"[ 13.0] hrtimer: interrupt took 4000 ns\n"
        self.same(noise.join(LINES), b"x" * 100000 + b"\n" + CLEAN)

    def test_keys_of_a_later_version(self):
        self.same(CLEAN.replace(b"\n", b" later=1\n"),
                  CLEAN.replace(b"end\n", b"cpu1.later a=1\nlater.avg.10 b=x\nlater words\nend\n"),
                  CLEAN.replace(b"active=", b"active=later,"))

    def test_every_cut_is_refused(self):
        for length in range(len(LINES[0]), len(CLEAN) - 1, 37):
            line = len(CLEAN[:length].splitlines())
            self.refused(CLEAN[:length], f"standard input:{line}: ")
        self.refused(b"".join(LINES[1:]), ":1: total.avgs has no 'psiscope format=' line")
        self.refused(b"".join(LINES[:-1]), f":{len(LINES) - 1}: .*cut short")
        self.refused(CLEAN + b"psi-bug severity=error cgroup=1\n", "'check' is cut short")

    def test_every_missing_raw_line_is_named(self):
        for i, line in enumerate(LINES[1:-1], 1):
            rest = b"".join(LINES[:i] + LINES[i + 1:])
            if re.match(rb"percent|projected|cpu\d\.(pending|clamped)", line):
                self.same(rest)
            else:
                self.refused(rest, re.escape(line.split()[0].decode()))

    def test_wrapped_lines_are_refused(self):
        for width in 80, 100, 120:
            self.refused(re.sub(rb"(.{%d})(?=.)" % width, rb"\1\n", CLEAN), r"input:\d+: ")
        self.refused(re.sub(rb"(?m)^(total.avgs .*)(\d\d)$", rb"\1\n\2", CLEAN), ":3: .*wrapped")
        self.refused(textwrap.fill(CLEAN.decode()).encode(), r"input:\d+: ")

    def test_ambiguity_is_refused(self):
        self.refused(CLEAN * 2, f":{len(LINES) + 1}: a second snapshot.*line 1;")
        self.refused(b"".join(LINES[:2] + LINES[1:]), ":3: a second total.avgs")
        self.refused(CLEAN.replace(b" hz=", b" hz=100 hz="), ":1: psiscope has hz= twice")
        self.refused(CLEAN.replace(b"total.poll ", b"total.poll irq_full=1 "), ":3: only some")

    def test_bad_values_are_named(self):
        for value in "-1", "1,000", "1e9", "0x10", "", 2**64, "12[":
            self.refused(edit(CLEAN, "total.avgs", io_some=value), ":2: io_some=.* not a whole")
        self.refused(edit(CLEAN, "cpu0.times", nonidle=2**32), "nonidle=4294967296")
        self.refused(edit(CLEAN, "psiscope", hz=0), "hz=0")
        self.refused(edit(CLEAN, "psiscope", cpus=3), "after 2 of its 3 CPUs")
        self.refused(edit(CLEAN, "psiscope", cpus=1), "more CPUs than")
        self.refused(edit(CLEAN, "psiscope", format=2), ":1: format=2 needs a newer")

    def test_foreign_files_are_refused(self):
        self.refused(b"", "is empty")
        self.refused(b"some words\n", ":1: not a recording")
        self.refused(bytes(range(256)) * 9, "not a recording")
        self.refused(gzip.compress(CLEAN), "compressed; unpack it with zcat")
        self.refused(b"\177ELF\2\1\1\0", "cannot be read from a pipe")
        self.refused(b"", "Is a directory", "show", "-f", ".")
        self.refused(b"", "cannot open gone: No such", "show", "-f", "gone")
        self.refused(b"format 1\npsi absent psi-disabled boot with psi=1\n",
                     r":2: psi is absent \(psi-disabled\): boot with psi=1")

    def test_damaged_binary_is_refused(self):
        data = fixture("snapshot.bin")
        self.refused(data[:12], "cut short at 12 bytes")
        self.refused(data[:-1], "cut short at 711 of 712")
        self.refused(data * 2, "more data follows")
        self.refused(data[:8] + b"\2" + data[9:], "needs a newer")
        self.refused(data[:24] + bytes(4) + data[28:], "out of range")

    def test_limits(self):
        self.refused(edit(CLEAN, "psiscope", cpus=8193), "limits of 1 to 8192")
        self.refused(CLEAN.replace(b"\n", b" a=" + b"x" * 40000 + b"\n", 1), ":1: a line past")
        self.refused(b"", "limit of 64 MiB", "show", "-f", "/dev/zero")
        with open(self.dir / "huge", "wb") as huge:
            huge.write(b"text\n" * 500000)
            huge.truncate(2**30 + 1)
        self.refused(b"", "limit of 1024 MiB", "show", "-f", "huge")

    def test_5000_cgroups(self):
        data = b"".join(b"group id=%d path=/g%d parent=1\n" % (i, i) + CLEAN
                        for i in range(2, 5002))
        self.assertEqual(self.json(data, "check")["groups"], 5000)
        self.assertEqual(self.json(data, "explain", "-c", "g5001")["cgroup"]["id"], "5001")
