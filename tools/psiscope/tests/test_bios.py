# SPDX-License-Identifier: GPL-2.0
"""What BPF adds: who accounted the stalls, whose each bio was, and how long io.max held it."""

from flight import BPF, FILES, MODULE, device, disk, traffic
from scenes import MIB, Scenes
from test_culprits import BACKUP, DB, KIB, both, full, reads, writes

WAITS = dict(io_some=900, lines=[(DB, "io", 900, "blk_io_schedule")])


class Accountants(Scenes):
    def waiting(self, has, **frame):
        return self.play(self.machine("/db", has=has), {"/db": WAITS}, **frame)

    def test_a_recording_tells_who_accounted(self):
        for has, name in (MODULE, "module"), (BPF, "bpf"), (FILES, "none"):
            for view in "explain", "episodes", "check --max io=99%":
                answer = self.json(self.waiting(has).data(), *view.split())
                self.assertEqual(answer["stalls_via"], name)

    def test_the_modules_parameter_is_not_advised_for_bpf(self):
        self.assertIn("stall_accounts", self.words(self.waiting(MODULE, lost=(5, 0))))
        words = self.words(self.waiting(BPF, lost=(5, 0)))
        self.assertIn("BPF had no room for 20 stalls", words)
        self.assertNotIn("stall_accounts", words)


class Bios(Scenes):
    """No cgroup has io.stat, unless it has a limit."""

    def scene(self, disks, machine, own, other):
        flight = self.tree("/db", "/backup", has=BPF)
        flight.tune("/", disks=disks, dirty_ratio=20)
        return self.play(flight, {"/": dict(devices=machine), "/db": dict(WAITS, bios=own),
                                  "/backup": dict(bios=other)},
                         threads=[flight.thread(BACKUP, written=100 * MIB)])

    def blame(self, *scene):
        flight = self.scene(*scene)
        reason = self.reason(flight, "/db", self.main(flight, "/db")["kind"], 900)
        self.assertEqual(self.main(flight, "/db", "--cgroup", "/db"), reason)
        return reason["kind"], reason.get("culprit", {}).get("comm")

    def test_a_writer_is_blamed_only_on_its_own_disk(self):
        small, large = writes(20, 4 * KIB), writes(100, MIB)
        for other, blame in ("8:0", ("io-contention", "tar")), ("8:16", ("io-wait", None)):
            on = {"8:0": {}, "8:16": large, other: large}
            machine = [full("8:0", "sda", both(small, on["8:0"])), full("8:16", "sdb", on["8:16"])]
            self.assertEqual(self.blame([disk("8:0"), disk("8:16")], machine,
                                        [traffic("8:0", small)], [traffic(other, large)]), blame)

    def test_the_bios_of_a_layer_count_on_the_disk_below(self):
        small, large = writes(20, 4 * KIB), writes(100, MIB)
        machine = [full("8:0", "sda", both(small, large)), full("253:0", "dm-0", both(small, large))]
        self.assertEqual(self.blame([disk("8:0"), disk("253:0", lower="8:0", encrypts=True)], machine,
                                    [traffic("253:0", small)], [traffic("253:0", large)]),
                         ("io-contention", "tar"))

    def test_requests_weigh_on_a_disk_that_they_bound(self):
        few, many = reads(6, MIB), reads(94, 4 * KIB)
        disks, machine = [disk("8:0", rbps=100 * MIB, riops=100)], [full("8:0", "sda", both(few, many))]
        for own, other, kind in (few, many, "io-contention"), (many, few, "io-wait"):
            self.assertEqual(self.blame(disks, machine, [traffic("8:0", own)],
                                        [traffic("8:0", other)])[0], kind)

    def limited(self, limit, seen, **held):
        done = reads(16, 64 * KIB)
        return self.play(self.machine("/db", has=BPF), {
            "/": dict(devices=[device("8:0", "sda", 600, done)]),
            "/db": dict(WAITS, devices=[device("8:0", rbps=limit, done=done)],
                        bios=[traffic("8:0", seen, **held)])})

    def test_the_hold_is_told_from_the_time_on_the_disk(self):
        for limit in MIB, 4 * MIB:
            flight = self.limited(limit, reads(16, 64 * KIB), reads_held=300)
            self.assertEqual(self.causes(flight), [("/db", "io-wait", 600), ("/db", "io-limit", 300)])
            self.assertIn("held its requests back for 30.00% of the time", self.words(flight))

    def test_a_limit_that_held_nothing_is_not_blamed(self):
        flight = self.limited(MIB, reads(16, 64 * KIB))
        self.assertEqual(self.causes(flight), [("/db", "io-wait", 900)])

    def test_bios_that_were_not_seen_prove_nothing(self):
        flight = self.limited(MIB, reads(4, 64 * KIB))
        self.assertEqual(self.causes(flight), [("/db", "io-limit", 900)])
