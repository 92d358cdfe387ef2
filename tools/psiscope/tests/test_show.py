# SPDX-License-Identifier: GPL-2.0
"""The forms of show, and the command line."""

import re
import struct
import subprocess
from decimal import Decimal

from common import FIXTURES, ODD_ID, ODD_PATH, PSISCOPE, STATES, Case, edit, fixture, rows
from flight import Flight

OPTION = r"--[a-z][a-z-]*"
SNAPSHOT = fixture("snapshot.txt")
CGROUPS = fixture("cgroups.txt")
# Each kernel has left its snapshot in both forms.
BINARIES = sorted(FIXTURES.glob("*.bin"))
KERNELS = [path.with_suffix(".txt").read_bytes() for path in BINARIES]


class Show(Case):
    def metrics(self, data, *args):
        text = self.text(data, "show", "--prometheus", *args)
        subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
        return dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")

    def test_raw_is_what_each_kernel_printed(self):
        for text in KERNELS:
            self.assertEqual(self.psiscope(text, "show", "--raw").stdout, text)

    def test_raw_of_a_cgroup_is_its_record(self):
        found = re.findall(rb"(?ms)^(group id=(\d+) .*?^end\n)", CGROUPS)
        self.assertEqual(len(found), 5)
        for text, cgroup in found[1:]:
            self.assertEqual(self.psiscope(CGROUPS, "show", "--raw", "-c", cgroup).stdout, text)
            self.assertEqual(self.psiscope(text, "show", "--raw").stdout, text)

    def test_binary_is_read_at_the_documented_offsets(self):
        self.assertGreaterEqual(len(BINARIES), 4)
        for data in (path.read_bytes() for path in BINARIES):
            got = self.json(data, "show")
            totals = struct.unpack_from("<7Q", data, 88)
            times = struct.unpack_from("<8I", data, 424 + 144 + 32)
            self.assertGreater(totals[4], 0)
            for state, values in got["states"].items():
                self.assertEqual(values["total_avgs_ns"], str(totals[STATES.index(state)]))
            for state, values in got["cpus"][1]["states"].items():
                self.assertEqual(values["times_ns"], times[STATES.index(state)])

    def test_table_has_raw_beside_decoded(self):
        text = edit(SNAPSHOT, "avg.10", cpu_some=102400, io_some=1000000)
        table = self.text(edit(text, "total.avgs", cpu_some=2500000), "show")
        self.assertRegex(table, r"cpu_some +50\.00% +102400 ")
        self.assertRegex(table, r"io_some +100\.00% +1000000 ")
        self.assertRegex(table, r"cpu_some +2\.50 ms +2500000 ")
        self.assertLessEqual(max(map(len, table.splitlines())), 80)
        self.assertRegex(self.text(fixture("underflow.txt"), "show"),
                         r"1 mem_some +591360678 +591361178 +4\.29 s +4294966796 +0 ns")

    def test_json_agrees_with_the_text(self):
        for text in KERNELS:
            got, want = self.json(text, "show"), rows(text)
            self.assertEqual(list(got["states"]), list(want["total.avgs"]))
            for state, values in got["states"].items():
                self.assertEqual(values["total_avgs_ns"], want["total.avgs"][state])
                self.assertEqual(values["projected_ns"], want["projected.avgs"][state])
                self.assertEqual(values["avg60"], {"raw": want["avg.60"][state],
                                                   "percent": float(want["percent.60"][state])})
            for cpu in got["cpus"]:
                self.assertEqual({s: str(v["pending_ns"]) for s, v in cpu["states"].items()},
                                 want[f"cpu{cpu['cpu']}.pending.avgs"])

    def test_64_bits_survive_jq(self):
        text = self.text(edit(SNAPSHOT, "total.avgs", io_some=2**64 - 1), "show", "--json")
        self.assertEqual(subprocess.check_output(["jq", "-j", ".states.io_some.total_avgs_ns"],
                                                 input=text, text=True), str(2**64 - 1))

    def test_prometheus_agrees_with_the_text(self):
        for text in KERNELS:
            got, want = self.metrics(text), rows(text)
            for state, total in want["total.avgs"].items():
                labels = f'cgroup="/",state="{state}"'
                seconds = got[f'psiscope_stall_seconds_total{{{labels},aggregator="avgs"}}']
                self.assertEqual(Decimal(seconds) * 10**9, int(total))
                ratio = got[f'psiscope_average_ratio{{{labels},window="10"}}']
                self.assertEqual(Decimal(ratio) * 100, Decimal(want["percent.10"][state]))

    def test_absent_irq_is_left_out(self):
        for form in "--json", "--prometheus", "--raw":
            self.assertNotIn("irq", self.text(SNAPSHOT, "show", form))
            self.assertIn("irq_full", self.text(fixture("debug.txt"), "show", form))
        self.assertEqual(re.findall("irq_full.*", self.text(SNAPSHOT, "show")),
                         ["irq_full is absent: it needs a kernel with CONFIG_IRQ_TIME_ACCOUNTING."])

    def test_disabled_cgroup_has_a_remedy_and_no_number(self):
        for view in ["show"], ["explain"], ["plot"], ["record", "-o", "-"]:
            self.refused(CGROUPS, "switched off for cgroup /off; write 1", *view, "-c", "off")
        got = self.json(CGROUPS, "show", "-c", "off")
        self.assertEqual((got["enabled"], "states" in got, "cpus" in got), (False, False, False))
        self.assertEqual(self.metrics(CGROUPS, "-c", "off"), {
            'psiscope_enabled{cgroup="/off"}': "0", 'psiscope_kernel_clamp{cgroup="/off"}': "0",
            'psiscope_source_info{cgroup="/off",via="snapshot"}': "1"})

    def test_odd_path_stays_text(self):
        self.assertIn(f"Cgroup {ODD_PATH} ", self.text(CGROUPS, "show", "-c", ODD_ID))
        self.assertEqual(self.json(CGROUPS, "show", "-c", ODD_ID)["cgroup"]["path"], ODD_PATH)
        label = ODD_PATH.replace("\\", "\\\\").replace('"', '\\"')
        self.assertIn(f'psiscope_enabled{{cgroup="{label}"}}', self.metrics(CGROUPS, "-c", ODD_ID))
        self.refused(CGROUPS, r"no cgroup /\\033\[2J ", "show", "-c", "/\033[2J")

    def test_cgroup_has_many_spellings(self):
        for name in ("71", "jobs/web", "/jobs/web/", "/sys/fs/cgroup/jobs/web", "0::/jobs/web",
                     "/sys/fs/cgroup//jobs/web/"):
            self.assertEqual(self.json(CGROUPS, "show", "-c", name)["cgroup"],
                             {"id": "71", "path": "/jobs/web"})
        for name in "1", "/", "/sys/fs/cgroup", "/sys/fs/cgroup/":
            self.assertEqual(self.json(CGROUPS, "show", "-c", name)["cgroup"]["id"], "1")
        for name in "72", "/sys/fs/cgroup/web", "/sys/fs/cgroupjobs":
            self.refused(CGROUPS, f"no cgroup {name} among", "show", "-c", name)

    def test_cgroup_by_suffix_unit_or_container(self):
        docker = f"/system.slice/docker-{'4f9c' * 16}.scope"
        data = Flight("/system.slice", "/system.slice/nginx.service", docker, "/a", "/a/web", "/b",
                      "/b/web", "/db", "/a/db").data()
        for name, path in (("nginx.service", "/system.slice/nginx.service"),
                           ("nginx", "/system.slice/nginx.service"), ("4f9c4f9c4f9c", docker),
                           ("4f9c" * 16, docker), ("db", "/db")):
            self.assertEqual(self.json(data, "show", "-c", name)["cgroup"]["path"], path)
        self.refused(data, "/a/web.*/b/web", "show", "-c", "web")

    def test_every_cgroup_in_one_scrape(self):
        each = {}
        for cgroup in re.findall(r"(?m)^group id=(\d+)", CGROUPS.decode()):
            each.update(self.metrics(CGROUPS, "-c", cgroup))
        each = {name: value for name, value in each.items() if "source_info" not in name or '"/"' in name}
        self.assertEqual(self.metrics(CGROUPS, "--all"), each)
        below = self.json(CGROUPS, "show", "--all", "-c", "jobs")["cgroups"]
        self.assertEqual([group["path"] for group in below][:2], ["/jobs", "/jobs/web"])

    def test_a_second_file_is_not_ignored(self):
        self.refused(SNAPSHOT, "give --from once", "show", "--from", FIXTURES / "arm64.txt")

    def test_misuse_is_named(self):
        for pattern, *args in (
                ("no subcommand 'shwo'", "shwo"),
                ("unexpected 'file'", "show", "file"),
                ("cannot use '--jason'", "show", "--jason"),
                ("--cgroup needs a value", "show", "--cgroup"),
                ("show does not take --ktap", "show", "--ktap"),
                ("choose one of", "show", "--raw", "--json"),
                ("--rate takes", "record", "--rate", "1001"),
                ("--rate takes", "record", "--rate", "nan"),
                ("not a number of seconds", "record", "--duration", "1,5"),
                ("needs --output", "record"),
                ("--at goes with", "show", "--at", "1"),
                ("no command follows", "check", "--"),
                ("does not change", "check", "--", "true"),
                ("no state 'oncpu'", "plot", "--state", "oncpu"),
                ("irq_full is absent", "plot", "--state", "irq_full"),
                ("top needs a terminal", "top")):
            self.refused(SNAPSHOT, pattern, *args)

    def test_failed_output_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([PSISCOPE, "show", "-f", FIXTURES / "snapshot.txt"],
                                  stdout=full, stderr=subprocess.PIPE, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"No space left", done.stderr)

    def test_help_manual_and_completion_have_the_same_options(self):
        top = FIXTURES.parent.parent
        summary = self.text(b"", "--help")
        self.assertRegex(self.text(b"", "--version"), r"^psiscope \d+\.\d+\n$")
        manual = (top / "psiscope.1").read_text().replace("\\-", "-")
        self.assertEqual(set(re.findall(OPTION, manual)), set(re.findall(OPTION, summary)))

        script = '. "$0"; COMP_WORDS=(psiscope "$1" --) COMP_CWORD=2; _psiscope psiscope -- "$1"'
        script += '; echo "${COMPREPLY[@]}"'
        views = re.findall(r"(?m)^  ([a-z]+) ", summary)
        self.assertEqual(len(views), 10)
        for view in views:
            text = self.text(b"", view, "--help")
            self.assertRegex(text, f"(?s)^Usage: psiscope {view} .*For example:\n  psiscope {view}")
            self.assertIn(f"\n.B {view}\n", manual)
            offered = subprocess.check_output(["bash", "-c", script, top / "psiscope.bash", view], text=True)
            self.assertEqual(set(offered.split()) - {"--"},
                             set(re.findall(rf"(?m)^  (?:-., |    )({OPTION})", text)))
