# SPDX-License-Identifier: GPL-2.0
"""top, on the screen of a private tmux."""

import os
import re
import shlex
import subprocess
import time

from common import ODD_ID, ODD_PATH, PSISCOPE, Case, fixture, steady
from flight import Flight, night

COLOR = r"\033\[(\d+;)*[34][0-7]m"
MANY = steady([30] * 5 + [0] * 250 + [100], [100] * 256)


class Top(Case):
    def tmux(self, *args):
        return subprocess.run(["tmux", "-u", "-f", os.devnull, "-S", self.dir / "socket", *args],
                              stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout

    def start(self, data, args="--from data", env=""):
        (self.dir / "data").write_bytes(data)
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", self.dir, "sh", "-c",
                  f"env -u NO_COLOR TERM=screen LC_ALL=C.UTF-8 {env} {shlex.quote(PSISCOPE)} "
                  f"top {args}; echo status $?; read -r line")
        self.addCleanup(self.tmux, "kill-server")

    def screen(self, pattern):
        """Wait for the screen to match."""
        deadline = time.monotonic() + 30
        while True:
            text = self.tmux("capture-pane", "-p")
            if re.search(pattern, text, re.MULTILINE):
                return text
            self.assertLess(time.monotonic(), deadline, f"no {pattern} in:\n{text}")
            time.sleep(0.05)

    def test_everything_fits_80x24(self):
        self.start(fixture("cgroups.txt"))
        text = self.screen("^q quit")
        self.assertEqual(text.splitlines()[23][:6], "q quit")
        self.assertRegex(text, r"WORST CGROUPS\n +74\.64% +74\.64% .* /jobs/web\n")
        self.assertNotIn("irq_full", text)
        self.tmux("send-keys", "q")
        self.screen("^status 0")

    def test_a_piped_recording_plays_and_shows_its_findings(self):
        self.start(fixture("recording-1.psi"), "--from - <data")
        self.screen(r"replay at 3\.82 s, end")
        self.screen(r"FINDINGS\nunderflow in the system: cat \(200\)")
        self.tmux("send-keys", "q")
        self.screen("^status 0")

    def test_each_cgroup_has_its_cause_and_its_short_name(self):
        path = "/system.slice/docker-" + "0123456789abcdef" * 4 + ".scope"
        flight = Flight("/system.slice", path)
        flight.set(path, high=64 << 20)
        flight.stall(path, mem_some=900, hits=50, task=("hog", "reclaim_high"))
        self.start(flight.data())
        self.screen(r"CAUSE +WORST CGROUPS\n.* 90\.00% +0\.00% +memory-high +container 0123456789ab$")

    def test_readings_have_no_cpus_and_no_findings(self):
        self.start(fixture("recording-2.psi"))
        text = self.screen(r"^cpu_some +99\.\d\d% +\d+\.\d\d%$(.*\n)+q quit .* via recording$")
        self.assertIn("--source kcore would add", text)
        self.assertNotRegex(text, "FINDINGS|nonidle|Cell")

    def test_256_cpus_fit_and_can_be_told_apart(self):
        self.start(MANY)
        self.screen(r"^cpu_some +0\.97% +0\.00% +3\.{50}#$")
        self.tmux("send-keys", "z")
        self.screen(r"^cpu_some .*%( +30%){5}( +\.){5}$")
        self.tmux("send-keys", "-N", "30", "Right")
        self.screen(r"^STATE .* 254 +255\n(.*\n){4}cpu_some .* \. 100%$")

    def test_the_task_view_says_what_it_needs(self):
        self.start(fixture("cgroups.txt"))
        self.screen("^q quit .* t tasks .* via snapshot$")
        self.tmux("send-keys", "t")
        self.screen("^TASKS\nUnknown: neither the module nor BPF accounts stalls")
        self.tmux("send-keys", "t")
        self.screen("WORST CGROUPS")

    def test_resize(self):
        self.start(MANY)
        self.screen(", end")
        self.tmux("resize-window", "-x", "300", "-y", "50")
        self.screen(r"^cpu_some .* 3{5}\.{250}#$(.*\n){43}q quit")
        self.tmux("resize-window", "-x", "20", "-y", "5")
        self.screen("^Needs 40x16")
        self.tmux("resize-window", "-x", "80", "-y", "24")
        self.screen(r"^cpu_some .* 3\.{50}#$")

    def test_color(self):
        self.start(MANY)
        self.screen(r"^cpu_some .*#$")
        self.assertRegex(self.tmux("capture-pane", "-pe"), COLOR)

    def test_no_color(self):
        self.start(MANY, env="NO_COLOR=1")
        self.screen(r"^cpu_some .*#$")
        self.assertNotRegex(self.tmux("capture-pane", "-pe"), COLOR)

    def test_a_hole_is_a_gap_with_its_stall(self):
        flight = Flight("/a")
        flight.hole(25, "/a", cpu_some=5000)
        self.start(flight.data())
        self.screen(r"^cpu_some +gap (.*\n)+Gap of 25\.00 s at .*\n.* 5\.00 s of cpu_some")

    def test_a_gap_is_no_number(self):
        self.start(steady([50], [100], step=5 * 10**9))
        self.screen(r"^cpu_some +gap +0\.00% +\?$(.*\n)+Gap: too long")

    def test_odd_path_stays_text(self):
        self.start(fixture("cgroups.txt"), f"--from data --cgroup {ODD_ID}")
        self.screen(re.escape(ODD_PATH) + "$")

    def busy_tree(self):
        flight = Flight("/a", "/a/b", "/a/idle", "/c", "/" + "long" * 20 + "-end")
        flight.sample({"/a": {"cpu_some": 500}, "/a/b": {"cpu_some": 100},
                       "/c": {"cpu_some": 200, "io_some": 300}, "/" + "long" * 20 + "-end": {"io_some": 50}})
        self.start(flight.data())
        self.screen(r" /a\n.* /c\n.* /a/b\n.*long-end$")

    def test_sort_by_a_column(self):
        self.busy_tree()
        self.tmux("send-keys", "-N", "4", "s")
        self.screen(r"IO_SOME.*\n.* /c\n.*long-end$")
        self.tmux("send-keys", "s", "r")
        self.screen(r"long-end\n.* /c\n.* /a/b\n.* /a$")

    def test_filter(self):
        self.busy_tree()
        self.tmux("send-keys", "/", "i", "d", "q", "BSpace", "Enter")
        self.screen(r"MATCHING CGROUPS\n.* /a/idle\n\n")
        self.tmux("send-keys", "BSpace")
        self.screen("WORST CGROUPS")

    def test_enter_a_cgroup(self):
        self.busy_tree()
        self.tmux("send-keys", "Down")
        self.screen(">/a$")
        self.tmux("send-keys", "Enter")
        self.screen(r"cgroup /a\n(.*\n)+.*CHILDREN\n.* /a/b\n.* /a/idle$")

    def test_a_span_of_the_night(self):
        self.start(night().data(), "--from data --since 03:12 --until 03:12:01", "TZ=UTC")
        self.screen(r"replay at 2026-03-01 03:12:01, end(.*\n)+.* 90\.00% .* /jobs/web$")
        self.tmux("send-keys", "t")
        self.screen(r"90\.00% mem +42 hog +mem_cgroup_handle_over_high +/jobs/web$")

    def test_a_repeated_time_has_its_offset(self):
        flight = Flight(start="2026-10-25 01:30:00")
        flight.rest(1)
        self.start(flight.data(), env="TZ=CET-1CEST,M3.5.0,M10.5.0/3")
        self.screen(r"replay at 2026-10-25 02:30:01\+01:00, end")
