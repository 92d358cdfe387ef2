# SPDX-License-Identifier: GPL-2.0
"""Recordings: their format, their ends, and their plots."""

import fcntl
import os
import re
import resource
import signal
import struct
import subprocess
import time

from common import (END, LINE, ODD_ID, ODD_PATH, PSISCOPE, SNAPSHOT, TIMEOUT, Case, edit, fixture,
                    record, records, steady)

RECORDING = fixture("recording-1.psi")
SAMPLES = [(payload, end) for kind, payload, end in records(RECORDING) if kind == SNAPSHOT]


def now_of(sample):
    return str(struct.unpack_from("<Q", sample, 48)[0])


class Record(Case):
    def reads_up_to_the_cut(self, data):
        whole = [payload for payload, end in SAMPLES if end <= len(data)]
        done = self.psiscope(data, "show", "--json")
        self.assertIn(f"cut short at byte {len(data)}; its {len(whole)} whole", done.stderr.decode())
        self.assertIn(f'"now_ns": "{now_of(whole[-1])}"', done.stdout.decode())

    def test_format_1_is_read_and_written(self):
        self.assertEqual(self.json(RECORDING, "show")["now_ns"], now_of(SAMPLES[-1][0]))
        self.assertEqual(self.json(RECORDING, "show", "--at", "0")["now_ns"], now_of(SAMPLES[0][0]))
        self.assertEqual(self.psiscope(RECORDING, "record", "-o", "-").stdout, RECORDING)
        self.assertEqual(b"".join(record(k, p) for k, p, _ in records(RECORDING)), RECORDING[12:])

    def test_an_instant_becomes_one_sample(self):
        args = "--cgroup", ODD_ID
        data = self.psiscope(fixture("cgroups.txt"), "record", "-o", "-", *args).stdout
        self.assertEqual([kind for kind, _, _ in records(data)], [LINE, LINE, SNAPSHOT, END])
        self.assertEqual(self.text(data, "show", "--raw"),
                         self.text(fixture("cgroups.txt"), "show", "--raw", *args))

    def test_a_root_that_was_saved_in_a_cgroup_namespace(self):
        """The module's files name it by the way up to it, such as "/../.."."""
        usual = steady([50, 50], [100, 100])
        data = usual.replace(record(LINE, b"group id=1 path=/"),
                             record(LINE, b"group id=1 path=/../.."))
        self.assertNotEqual(data, usual)
        self.assertEqual([mark.attrib for mark in self.drawn(self.plot(data), "episode")],
                         [mark.attrib for mark in self.drawn(self.plot(usual), "episode")])
        self.assertRegex(self.text(data, "explain"), r"50(\.0+)?%")
        episode, = self.json(data, "episodes")["episodes"]
        self.assertEqual(episode["stall_ns"], str(10**9))
        self.psiscope(data, "check", "--max", "cpu_some=49%", status=1)
        self.psiscope(data, "check", "--max", "cpu_some=51%")
        try_it = "triggers", "--try", "cpu_some 150ms 2s"
        self.assertEqual(self.json(data, *try_it)["tries"], self.json(usual, *try_it)["tries"])

        instant = edit(fixture("cgroups.txt"), "group id=1", path="/..")
        self.assertEqual(self.json(instant, "explain")["reasons"],
                         self.json(fixture("cgroups.txt"), "explain")["reasons"])

    def test_any_cut_leaves_the_whole_records(self):
        for length in [*range(SAMPLES[0][1], len(RECORDING), 331), len(RECORDING) - 1]:
            self.reads_up_to_the_cut(RECORDING[:length])
        self.refused(RECORDING[:SAMPLES[0][1] - 1], "before its first sample")
        self.assertTrue(self.json(RECORDING[:SAMPLES[1][1]], "check")["cut"])

    def test_kill_9(self):
        out, length = self.dir / "out", SAMPLES[4][1]
        with subprocess.Popen([PSISCOPE, "record", "-f", "-", "-o", out],
                              stdin=subprocess.PIPE, bufsize=0) as recorder:
            recorder.stdin.write(RECORDING[:length])
            deadline = time.monotonic() + TIMEOUT
            while not (out.exists() and out.stat().st_size == length):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.02)
            recorder.kill()
        self.reads_up_to_the_cut(out.read_bytes())

    def test_no_room(self):
        limit = SAMPLES[3][1] + 300
        done = self.psiscope(RECORDING, "record", "-o", "out", status=2, preexec_fn=lambda:
                             resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        self.assertIn(b"cut short after 4 whole samples", done.stderr)
        self.reads_up_to_the_cut((self.dir / "out").read_bytes())
        for view in "record", "plot":
            self.refused(RECORDING, "No space left", view, "-o", "/dev/full")

    def test_damage_is_no_cut(self):
        start = SAMPLES[2][1]
        for at in start + 5, start + 30:
            data = RECORDING[:at] + bytes([RECORDING[at] ^ 0x40]) + RECORDING[at + 1:]
            self.refused(data, f"wrong checksum; 'head -c {start}' saves the 3 samples")
        self.refused(RECORDING * 2, "more data follows")
        self.refused(RECORDING[:8] + b"\5" + RECORDING[9:], "version 5 needs a newer")
        self.refused(RECORDING[:start] + record(9, bytes(2**22 + 1)), "limit of 4 MiB")

    def test_records_of_a_later_version_are_passed_over(self):
        at = SAMPLES[0][1]
        data = RECORDING[:at] + record(99, b"\0\1") + record(LINE, b"later a=1") + RECORDING[at:]
        self.assertEqual(self.text(data, "plot"), self.text(RECORDING, "plot"))

    def test_nothing_is_overwritten_unasked(self):
        path = self.dir / "file"
        for view in "record", "plot":
            path.write_bytes(RECORDING)
            self.refused(steady([1], [1]), "file exists; .* --force", view, "-o", "file")
            self.refused(b"", "is the input", view, "-f", "file", "-o", "./file", "--force")
            self.assertEqual(path.read_bytes(), RECORDING)
            self.psiscope(steady([1], [1]), view, "-o", "file", "--force")
            self.assertNotEqual(path.read_bytes(), RECORDING)

    def test_a_new_file_is_private_and_an_old_one_keeps_its_mode(self):
        for view in "record", "plot":
            path, link = self.dir / view, self.dir / f"link-{view}"
            self.psiscope(RECORDING, view, "-o", view, preexec_fn=lambda: os.umask(0))
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)
            path.chmod(0o640)
            link.symlink_to(view)
            before = path.stat()
            self.psiscope(steady([1], [1]), view, "-o", link.name, "--force")
            self.assertTrue(link.is_symlink())
            self.assertEqual((path.stat().st_mode, path.stat().st_ino), (before.st_mode, before.st_ino))
            self.assertLess(path.stat().st_size, before.st_size)

    def test_a_file_that_a_recorder_has_is_untouched(self):
        path = self.dir / "file"
        path.write_bytes(RECORDING)
        with open(path, "rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            for view in "record", "plot":
                self.refused(steady([1], [1]), "another recorder is writing file", view, "-o", "file",
                             "--force")
        self.assertEqual(path.read_bytes(), RECORDING)

    def test_a_damaged_input_replaces_nothing(self):
        (self.dir / "damaged").write_bytes(RECORDING[:-40] + bytes(40))
        (self.dir / "file").write_bytes(RECORDING)
        for view in "record", "plot":
            self.refused(b"", "all after the first .* s is lost", view, "-f", "damaged", "-o", "file",
                         "--force")
            self.assertEqual((self.dir / "file").read_bytes(), RECORDING)

    def test_a_failed_start_does_not_block_the_retry(self):
        for view in "record", "plot":
            self.psiscope(RECORDING, view, "-o", view, status=2, preexec_fn=lambda: (
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))))
            self.assertFalse((self.dir / view).exists())
            # As a start leaves it that is killed.
            (self.dir / view).touch()
            self.psiscope(RECORDING, view, "-o", view)

    def test_no_recording_is_written_that_would_not_open(self):
        event = re.search(rb"underflow seq=\d+ (time=[ -~]*?comm=[a-z]+)", RECORDING)[1]
        text = fixture("snapshot.txt") + b"".join(b"underflow seq=%d %s\n" % (i + 1, event)
                                                  for i in range(1100))
        self.refused(text, "at most 1021 events", "record", "-o", "file")
        self.assertFalse((self.dir / "file").exists())

    def test_memory_does_not_grow_with_length(self):
        data = steady([50] * 16, [100] * 16, step=10**6, samples=12000)
        limit = 16 << 20
        self.assertGreater(len(data), 1.9 * limit)
        for view in ["record", "-o", "/dev/null"], ["plot"], ["check"], ["explain"]:
            self.psiscope(data, *view, preexec_fn=lambda:
                          resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)))

    def test_plot_has_the_right_heights_and_shades(self):
        # At a sample a millisecond, no CPU has a jiffy of weight. (100 + 50) / 2 = 75.
        svg = self.plot(steady([100, 50], [100, 100], step=10**6, samples=5000))
        frame = self.drawn(svg, "frame")[0]
        base, height = int(frame.get("y")) + int(frame.get("height")), int(frame.get("height"))
        area = next(e for e in self.drawn(svg, "some") if e.get("d"))
        self.assertEqual([int(y) for y in re.findall(r"V(\d+)", area.get("d"))],
                         [base - height * 3 // 4, base])
        self.assertEqual([e.get("opacity") for e in self.drawn(svg, "heat")
                          if e.get("width") == frame.get("width")], ["1.0", "0.5"])

    def test_plot_marks_the_anomaly_at_its_time(self):
        svg = self.plot(RECORDING)
        event = int(re.search(rb"underflow seq=\d+ time=(\d+)", RECORDING)[1])
        first, last = (int(now_of(SAMPLES[i][0])) for i in (0, -1))
        frame = self.drawn(svg, "frame")[0]
        (mark,) = self.drawn(svg, "underflow")
        self.assertAlmostEqual(float(re.match(r"M(\S+)", mark.get("d"))[1]), float(frame.get("x"))
                               + float(frame.get("width")) * (event - first) / (last - first), 0)

    def test_plot_draws_nothing_in_a_gap(self):
        svg = self.plot(fixture("gap.psi"))
        gap = self.drawn(svg, "gap")[1]
        end = float(gap.get("x")) + float(gap.get("width"))
        self.assertAlmostEqual(float(gap.get("width")) / 800, 5 / 6, 2)
        starts = [float(x) for name in ("some", "full", "avg") for e in self.drawn(svg, name)
                  for x in re.findall(r"M(\S+) \d+[HV]", e.get("d", ""))]
        self.assertAlmostEqual(min(starts), end, 0)

    def test_plot_of_an_instant_keeps_a_path_as_text(self):
        svg = self.plot(fixture("cgroups.txt"), "--cgroup", ODD_ID)
        self.assertEqual(self.drawn(svg, "title")[0].text, f"Pressure of cgroup {ODD_PATH}")

    def test_plot_of_256_cpus(self):
        svg = self.plot(steady([0] * 255 + [100], [100] * 256))
        self.assertIn("cpu_some by CPU, the worst of each 4", svg.itertext())
        self.assertEqual(sum(e.get("width") == "800.0" for e in self.drawn(svg, "heat")), 1)
