# SPDX-License-Identifier: GPL-2.0
"""Every kind of note, and the scene beside it that must not get one."""

from flight import BACKGROUND, FILES, HAS_CPUS, MODULE, MOVED
from scenes import GIB, MIB, Scenes

WEB, HOG = ("/web", 10, "nginx"), ("/batch", 20, "hog")
SLEEPER = "/", 30, "mount.nfs"


class Notes(Scenes):
    def sleep(self, flight, blocked, news=None):
        return self.play(flight, news or {}, threads=[
            flight.thread(SLEEPER, blocked=blocked, wchan="rpc_wait_bit_killable")])

    def test_blocked_not_counted(self):
        for has in MODULE, FILES:
            note = self.notes(self.sleep(self.machine(has=has), 1000))["blocked-not-counted"]
            self.assertEqual(note["tasks"], [
                {"tid": 30, "comm": "mount.nfs", "cgroup": "/", "stall_ns": "4000000000",
                 "percent": 100.0, "site": "rpc_wait_bit_killable"}])
            self.assertIn("in state D throughout", note["evidence"][0])

    def test_a_task_that_wakes_now_and_then_has_its_share(self):
        for seconds, noted in (8, True), (4, False):
            flight = self.machine()
            self.play(flight, {}, seconds, threads=[
                flight.thread(SLEEPER, looks=1, seen_blocked=750, wchan="jbd2_log_wait_commit")])
            notes = self.notes(flight)
            self.assertEqual("blocked-not-counted" in notes, noted)
            for note in notes.values():
                self.assertEqual(note["tasks"][0]["percent"], 75)

    def test_stolen_time_is_not_busy(self):
        flight = self.play(self.machine(), {"/": dict(all_ticks=200, busy_ticks=40, stolen_ticks=60)})
        self.assertEqual(list(self.notes(flight)), ["stolen"])
        self.assertIn("30.00% of the time", self.notes(flight)["stolen"]["evidence"][0])

    def test_a_short_sleep_gets_none(self):
        self.assertEqual(self.notes(self.sleep(self.machine(), 300)), {})

    def test_nor_does_one_that_is_counted(self):
        stall = {"/": dict(io_some=1000, lines=[(SLEEPER, "io", 1000, "io_schedule")])}
        for has in MODULE, FILES:
            self.assertEqual(self.notes(self.sleep(self.machine(has=has), 1000, stall)), {})

    def test_but_another_tasks_little_stall_does_not_hide_it(self):
        stall = {"/web": dict(io_some=20, lines=[(WEB, "io", 20, "io_schedule")])}
        for has in MODULE, FILES:
            flight = self.sleep(self.machine("/web", has=has), 1000, stall)
            self.assertIn("blocked-not-counted", self.notes(flight))

    def background(self, flight, flags=0):
        return self.play(flight, {"/batch": dict(cpu_some=900, lines=[
            (HOG, "cpu", 900, "", (WEB, 900))])}, threads=[flight.thread(HOG, flags, waited=900)])

    def test_idle_priority(self):
        for has in MODULE, FILES:
            flight = self.background(self.machine("/web", "/batch", has=has), BACKGROUND)
            self.assertEqual(self.notes(flight)["idle-priority"]["tasks"][0]["comm"], "hog")

    def test_idle_priority_of_a_cgroup(self):
        flight = self.machine("/web", "/batch")
        flight.set("/batch", idle=1)
        self.assertIn("idle-priority", self.notes(self.background(flight)))

    def test_ordinary_priority(self):
        self.assertEqual(self.notes(self.background(self.machine("/web", "/batch"))), {})

    def half(self, hot):
        """A task waits for 80% of the time, and its cgroup's pressure is 40%."""
        flight = self.machine("/web", "/batch", has=MODULE | HAS_CPUS)
        return self.play(flight, {"/": dict(hot=hot), "/web": dict(cpu_some=400, hot=hot, lines=[
            (WEB, "cpu", 800, "", (HOG, 800))])})

    def test_migrating_waiter(self):
        notes = self.notes(self.half([400, 400]))
        self.assertEqual(list(notes), ["migrating-waiter"])
        self.assertIn("nginx (10) waits 80.00% of the time, yet cpu_some of /web is 40.00%",
                      notes["migrating-waiter"]["evidence"][0])

    def test_migrating_waiter_by_proc(self):
        for flags, kinds in (MOVED, ["migrating-waiter"]), (0, []):
            flight = self.without_module("/web")
            self.play(flight, {"/web": dict(cpu_some=400)},
                      threads=[flight.thread(WEB, flags, waited=800, turns=100)])
            self.assertEqual(list(self.notes(flight)), kinds)

    def test_diluted_on_one_cpu(self):
        notes = self.notes(self.half([0, 800]))
        self.assertEqual(list(notes), ["diluted"])
        self.assertIn("CPU 1 stalls 80.00% of the time, yet cpu_some is 40.00%",
                      notes["diluted"]["evidence"][0])

    def test_diluted_in_one_cgroup(self):
        for level, kinds in (300, ["diluted"]), (800, []):
            flight = self.play(self.without_module("/web"),
                               {"/": dict(io_some=level), "/web": dict(io_some=900)})
            self.assertEqual(list(self.notes(flight)), kinds)

    def test_busy_machine(self):
        for busy, kinds in (200, ["busy-not-stalled"]), (100, []):
            flight = self.play(self.machine(), {"/": dict(all_ticks=200, busy_ticks=busy)})
            self.assertEqual(list(self.notes(flight)), kinds)

    def test_busy_cgroup(self):
        flight = self.play(self.machine("/web"), {"/web": dict(usage_us=1500000)})
        self.assertIn("/web uses 150.00% of a CPU",
                      self.notes(flight, "--cgroup", "/web")["busy-not-stalled"]["evidence"][0])

    def test_full_cgroup(self):
        for used, kinds in (63, ["full-not-stalled"]), (32, []):
            flight = self.machine("/web")
            flight.set("/web", used=used * MIB, max=64 * MIB)
            self.assertEqual(list(self.notes(self.play(flight, {}))), kinds)

    def test_full_machine(self):
        flight = self.machine()
        flight.set("/", used=4 * GIB - 10 * MIB)
        self.assertIn("with 3.00 GiB available",
                      self.notes(self.play(flight, {}))["full-not-stalled"]["evidence"][0])

    def test_a_stall_that_has_passed(self):
        flight = self.play(self.machine(), {"/": dict(avg10=dict(mem_some=30))})
        self.assertIn("mem_some is down to 0.00%, from an avg10 of 30.00%", self.words(flight))
