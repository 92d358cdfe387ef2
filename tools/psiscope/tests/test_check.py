# SPDX-License-Identifier: GPL-2.0
"""check and explain, on files."""

import re

from common import LINE, ODD_ID, ODD_PATH, Case, edit, fixture, record, records, steady

CLEAN = fixture("snapshot.txt")
CGROUPS = fixture("cgroups.txt")
RESULT = b"result status=failed errors=1 warnings=0 undecided=0 groups=1\n"


class Check(Case):
    def test_a_snapshot_cannot_prove_everything(self):
        got = self.json(CLEAN, "check")
        self.assertEqual((got["status"], got["findings"]), ("incomplete", []))
        self.assertEqual(got["skipped"], ["task-count", "psi-bug", "stale-trigger", "fast-poller"])
        self.assertIn("ok 2 task-count # SKIP", self.text(CLEAN, "check", "--ktap"))

    def test_underflow_fails_in_every_form(self):
        data = fixture("underflow.txt")
        self.assertRegex(self.text(data, "check", status=1),
                         r"^error: underflow .* mem_some .* CPU 1 is -500 ns.*\n  Next: .")
        evidence = self.json(data, "check", status=1)["findings"][0]["evidence"]
        self.assertEqual((evidence["delta"], evidence["pending"]), ("-500", "4294966796"))

        ktap = self.text(data, "check", "--ktap", status=1).splitlines()
        results = [line for line in ktap[2:] if not line.startswith("# ")]
        self.assertEqual(ktap[:2], ["KTAP version 1", f"1..{len(results)}"])
        self.assertEqual([line for line in results if line[:3] != "ok "], ["not ok 1 underflow"])

    def test_each_fault_of_a_snapshot_is_put_in_words(self):
        for data, words in (
                (edit(CLEAN, "avg.60", io_full=409600), "avg-range .*avg60 of io_full is 200.00%"),
                (edit(CLEAN, "cpu1.tasks", iowait=1), "state-mask .*CPU 1 .*imply io_some"),
                (edit(CLEAN, "cpu1.state", coherent=0), "stuck-sequence .*CPU 1 stays odd"),
                (edit(CLEAN, "psiscope", locked="0 unlocked=poll"), "stuck-lock .*the poll "),
                (CLEAN + b"task-count severity=error cgroup=1 cpu=1 counter=iowait value=3 "
                 b"holders=2\n" + RESULT, "task-count .*iowait count of CPU 1 is 3, .* 2"),
                (CLEAN + b"psi-bug severity=error cgroup=1\n" + RESULT, "psi-bug .*has logged"),
                (CLEAN + b"novel severity=error cgroup=1\n" + RESULT, "novel .*later version")):
            self.assertRegex(self.text(data, "check", status=1), f"^error: {words}")
            self.assertEqual(self.text(data, "check", "--ktap", status=1).count("\nnot ok "), 1)

    def test_a_warning_does_not_fail(self):
        data = CLEAN + (
            b"trigger cgroup=1 state=cpu_some aggregator=avgs threshold_ns=1000000000 "
            b"window_ns=2000000000 window_start=9000000000 window_value=0 prev_growth=0 "
            b"total_avgs=3000000000 total_poll=0 avg_total=3000000000 last_event=0 pending=0 "
            b"now=9000000001\n")
        self.assertRegex(self.text(data, "check"), r"^warning: stale-trigger .*AVGS\], 3.00 s")
        self.assertRegex(self.text(data, "explain"), "^stale-trigger ")
        self.assertNotIn("stale-trigger", self.json(data, "check")["skipped"])
        data += b"unreadable cgroup=1 aggregator=poll locked=0\n"
        self.assertIn("stale-trigger", self.json(data, "check")["skipped"])

    def test_cgroup_narrows_the_findings(self):
        head, mark, tail = CGROUPS.partition(b"group id=" + ODD_ID.encode())
        data = head + mark + edit(tail, "avg.10", io_some=204801)
        self.assertIn(f"avg-range in cgroup {ODD_PATH}: ", self.text(data, "check", status=1))
        self.assertEqual(self.json(data, "check", "-c", ODD_ID, status=1)["errors"], 1)
        self.assertIn(": 0 errors, 0 warnings, 0 undecided, in 1 group.",
                      self.text(data, "check", "-c", "jobs"))

    def test_a_recording_keeps_the_latched_underflow(self):
        found = self.json(fixture("recording-1.psi"), "check", status=1)["findings"]
        latched = [f["evidence"] for f in found if f["latched"]]
        self.assertEqual([(e["cpu"], e["state"], e["delta"], e["comm"]) for e in latched],
                         [("1", "mem_some", "-500", "cat")])

    def test_underflows_that_left_the_ring_still_count(self):
        data = steady([0], [100])
        at = records(data)[0][2]
        lines = b"".join(record(LINE, b"counters missed=0 underflows=%d" % n) for n in (5, 12))
        self.assertEqual(self.json(data[:at] + lines + data[at:], "check", status=1)["errors"], 7)

    def test_explain_weighs_each_cpu(self):
        # (80 * 100 + 10 * 25) / 125 = 66, across a wrap of the counters.
        data = steady([80, 10, 0], [100, 25, 0], samples=7)
        got = self.json(data, "explain", "--at", "6")["states"]["cpu_some"]
        self.assertEqual(got["percent"], 66)
        self.assertEqual([(c["cpu"], c["weight_percent"], c["share_percent"]) for c in got["cpus"]],
                         [(0, 80, 96.96), (1, 20, 3.03)])
        self.assertNotIn("tasks", got)
        self.assertRegex(self.text(data, "explain"),
                         r"^cpu_some is 66.00%.*\n  CPU 0 stalled 80.00% .* 80.00% of the weight")

    def test_explain_names_a_throttled_cgroup_from_one_instant(self):
        text = self.text(CGROUPS, "explain")
        self.assertRegex(text, "^cpu_some .*cgroup /jobs/web is runnable with nothing on the CPU")
        self.assertIn("task load-cpu (212) on CPU 1", text)
        self.assertIn("This is one instant", text)

    def test_explain_gives_the_sample_that_the_kernel_took(self):
        # Solve the kernel's own step, avg' = (avg * 1677 + sample * 371) / 2048, for it.
        data = fixture("recording-1.psi")
        shown = [self.json(data, "show", "--at", str(t / 4)) for t in range(17)]
        avgs = list({s["last_update_ns"]: int(s["states"]["cpu_some"]["avg10"]["raw"])
                     for s in shown}.values())
        sample = round((avgs[-1] * 2048 - avgs[-2] * 1677) / 371 / 2048)
        self.assertGreater(sample, 0)
        self.assertEqual(self.json(data, "explain")["states"]["cpu_some"]["sample_percent"], sample)

    def test_explain_gives_no_number_for_a_gap(self):
        data = fixture("gap.psi")
        got = self.json(data, "explain", "--at", "5")
        self.assertIn("u32", got["gap"])
        self.assertFalse(any("percent" in s or s["cpus"] for s in got["states"].values()))
        self.assertTrue(re.match("The last 5.00 s are a gap", self.text(data, "explain", "--at=5")))
        self.assertEqual(self.json(steady([50], [100], step=4 * 10**9), "explain")
                         ["states"]["cpu_some"]["percent"], 50)

    def test_explain_says_when_there_is_nothing(self):
        self.assertRegex(self.text(steady([0], [100]), "explain"), "^No pressure reaches 1%")
