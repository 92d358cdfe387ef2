# SPDX-License-Identifier: GPL-2.0
"""Who or what is in the way: on a disk, in memory and on a CPU."""

from flight import (CPU, CPUSET, DEADLINE, FILES, HAS_ALL_LIMITS, HAS_PROCESS_IO, IO, ISOLATED,
                    KERNEL, MEMORY, MODULE, REALTIME, device, disk)
from scenes import GIB, MIB, Scenes

DB, BACKUP = ("/db", 10, "postgres"), ("/backup", 20, "tar")
KIB = 1 << 10


def reads(count, size):
    return dict(rbps=count * size, riops=count)


def writes(count, size):
    return dict(wbps=count * size, wiops=count)


def both(*amounts):
    return {rate: sum(amount.get(rate, 0) for amount in amounts) for rate in set().union(*amounts)}


def full(numbers, name, done, busy=1000, latency=50):
    return device(numbers, name, busy, done, latency * (done.get("riops", 0) + done.get("wiops", 0)))


class Disks(Scenes):
    def flight(self, *disks, has=MODULE, **options):
        flight = self.tree("/db", "/backup", has=has, **options)
        flight.tune("/", disks=disks or [disk("8:0")], dirty_ratio=20)
        for path in "/db", "/backup":
            flight.tune(path, controllers=IO)
        return flight

    def share(self, flight, own, other, machine=None, numbers=("8:0",), site="blk_io_schedule",
              **frame):
        def lines(done):
            return [device(number, done=done) for number in numbers if done]
        return self.play(flight, {
            "/": dict(devices=machine or [full("8:0", "sda", both(own, other))]),
            "/db": dict(io_some=900, devices=lines(own), lines=[(DB, "io", 900, site)]),
            "/backup": dict(devices=lines(other), usage_us=1)}, **frame)

    def blame(self, flight, *args):
        reason = self.main(flight, "/db", *args)
        return reason["kind"], reason.get("culprit", {}).get("cgroup")

    def test_the_culprit_need_not_stall(self):
        for has in MODULE, FILES:
            flight = self.share(self.flight(has=has), writes(3, 8 * KIB), reads(100, MIB))
            self.assertEqual(self.reason(flight, "/db", "io-contention", 900)["culprit"],
                             {"kind": "cgroup", "cgroup": "/backup"})
            self.assertEqual(self.command(flight), "echo '8:0 rbps=10000000' >/cg/backup/io.max")

    def test_whoever_has_most_of_the_disk_is_not_told_of_a_rival(self):
        flight = self.share(self.flight(), reads(100, MIB), writes(3, 8 * KIB))
        self.assertEqual(self.blame(flight), ("io-wait", None))

    def test_a_disk_without_a_queue_has_room_for_both(self):
        own, other = reads(100, 4 * KIB), reads(9000, 4 * KIB)
        flight = self.share(self.flight(), own, other, [full("8:0", "sda", both(own, other), latency=1)])
        self.assertEqual(self.blame(flight), ("io-wait", None))

    def test_the_disks_best_tells_what_bounds_it(self):
        small, large = reads(94, 4 * KIB), reads(6, MIB)
        for best, rival, victim in ((dict(rbps=6 * MIB, riops=2000), large, small),
                                    (dict(rbps=100 * MIB, riops=100), small, large)):
            self.assertEqual(self.blame(self.share(self.flight(disk("8:0", **best)), victim, rival)),
                             ("io-contention", "/backup"))
            self.assertEqual(self.blame(self.share(self.flight(disk("8:0", **best)), rival, victim)),
                             ("io-wait", None))

    def test_another_disks_user_is_not_blamed(self):
        flight = self.flight(disk("8:0"), disk("8:16"))
        own, other = reads(20, 4 * KIB), reads(100, MIB)
        self.play(flight, {"/": dict(devices=[full("8:0", "sda", own), full("8:16", "sdb", other)]),
                           "/db": dict(io_some=900, devices=[device("8:0", done=own)],
                                       lines=[(DB, "io", 900, "blk_io_schedule")]),
                           "/backup": dict(devices=[device("8:16", done=other)])})
        self.assertEqual(self.blame(flight), ("io-wait", None))

    def test_the_layer_that_is_full_is_named(self):
        own, other = writes(3, 8 * KIB), writes(100, MIB)
        for below, name in (300, "dm-0"), (990, "sda"):
            flight = self.flight(disk("8:0"), disk("253:0", lower="8:0"))
            self.share(flight, own, other, [full("8:0", "sda", both(own, other), below),
                                            full("253:0", "dm-0", both(own, other))],
                       ("8:0", "253:0"))
            self.assertRegex(self.main(flight, "/db")["evidence"][0], f"^{name} was .* 99.97% of its")

    def test_a_cap_goes_above_dm_crypt(self):
        own, other = writes(3, 8 * KIB), writes(100, MIB)
        unit = "systemctl set-property --runtime backup.service "
        for encrypts, command in (
                (False, unit + "'IOWriteBandwidthMax=/dev/sda 10000000'"),
                (True, unit + "IOAccounting=yes && "
                              "echo '253:0 wbps=10000000' >/cg/backup.service/io.max")):
            flight = self.tree("/db", "/backup.service", systemd=True)
            flight.tune("/", disks=[disk("8:0"), disk("253:0", lower="8:0", encrypts=encrypts)])
            self.play(flight, {
                "/": dict(devices=[full("8:0", "sda", both(own, other)),
                                   full("253:0", "dm-0", both(own, other))]),
                "/db": dict(io_some=900, lines=[(DB, "io", 900, "submit_bio_wait")]),
                "/backup.service": dict(devices=[device(number, done=other)
                                                 for number in ("8:0", "253:0")])})
            self.assertEqual(self.command(flight), command)

    def unaccounted(self, has, threads, machine=None):
        flight = self.flight(disk("8:0"), disk("8:16"), has=has)
        machine = machine or [full("8:0", "sda", reads(100, MIB))]
        return self.share(flight, {}, {}, machine,
                          threads=[flight.thread(task, **io) for task, io in threads])

    def test_without_io_stat_processes_tell(self):
        flight = self.unaccounted(MODULE | HAS_PROCESS_IO, [(DB, dict(read=8 * KIB, calls=1)),
                                                            (BACKUP, dict(read=100 * MIB))])
        self.assertEqual(self.reason(flight, "/db", "io-contention", 900)["culprit"],
                         {"kind": "task", "tid": 20, "comm": "tar", "cgroup": "/backup"})

    def test_and_without_either_it_is_unknown(self):
        self.assertEqual(self.blame(self.unaccounted(FILES, [])), ("unknown", None))

    def test_a_process_that_may_use_another_disk_is_not_blamed(self):
        flight = self.unaccounted(
            MODULE | HAS_PROCESS_IO, [(DB, dict(read=MIB, calls=99)), (BACKUP, dict(read=500 * MIB))],
            [full("8:0", "sda", reads(256, 4 * KIB)), full("8:16", "sdb", reads(500, MIB), 90, 0)])
        self.assertEqual(self.blame(flight), ("io-wait", None))

    def test_writeback_is_of_whoever_has_the_dirty_pages(self):
        flight = self.flight(has=FILES)
        flight.use("/", dirty=200 * MIB, dirty_allowed=400 * MIB)
        flight.use("/backup", dirty=199 * MIB)
        self.share(flight, {}, {}, [full("8:0", "sda", writes(100, MIB))])
        self.assertEqual(self.blame(flight), ("io-contention", "/backup"))

    def test_a_neighbours_limit_holds_up_the_journal(self):
        for dirty, kind in (9 * MIB, "io-limit"), (0, "io-wait"):
            flight = self.flight()
            flight.use("/backup", dirty=dirty)
            self.play(flight, {
                "/": dict(devices=[device("8:0", "sda", 20)]),
                "/db": dict(io_some=900, lines=[(DB, "io", 900, "folio_wait_bit_common")]),
                "/backup": dict(devices=[device("8:0", wbps=MIB, done=writes(16, 64 * KIB))])})
            reason = self.reason(flight, "/db", kind, 900)
            self.assertEqual(reason.get("limit", {}).get("cgroup"), "/backup" if dirty else None)

    def test_io_latency_of_a_sibling(self):
        for target, limit in (10000, "/backup"), (0, None):
            flight = self.flight()
            flight.tune("/backup", controllers=IO, disks=[disk("8:0", latency=target)])
            self.share(flight, reads(50, MIB), reads(5, 4 * KIB), site="rq_qos_wait")
            self.assertEqual(self.main(flight, "/db", "--cgroup", "/db").get("limit", {}).get("cgroup"),
                             limit)
        self.assertEqual(self.blame(flight), ("io-wait", None))

    def test_io_latency_is_not_ruled_out_without_a_site(self):
        flight = self.flight(has=FILES)
        flight.tune("/backup", controllers=IO, disks=[disk("8:0", latency=10000)])
        self.assertEqual(self.blame(self.share(flight, reads(50, MIB), reads(5, 4 * KIB))),
                         ("unknown", None))

    def test_io_cost(self):
        for has in MODULE, FILES:
            flight = self.share(self.flight(disk("8:0", cost=True), has=has), reads(4, MIB), {},
                                [device("8:0", "sda", 20, reads(4, MIB))], site="ioc_rqos_throttle")
            self.assertEqual(self.reason(flight, "/db", "io-limit", 900)["limit"]["file"], "io.cost.qos")
            self.assertEqual(self.command(flight), "echo '8:0 enable=0' >/cg/io.cost.qos")

    def test_dirty_pages(self):
        for has, setting, command in ((MODULE, MIB, "sysctl -w vm.dirty_ratio=20"),
                                      (FILES, MIB, "sysctl -w vm.dirty_ratio=20"), (MODULE, 0, None)):
            flight = self.flight(has=has)
            flight.tune("/", disks=[disk("8:0")], dirty_bytes=setting, dirty_ratio=20 * (not setting))
            flight.use("/", dirty=MIB, dirty_allowed=MIB)
            flight.use("/db", dirty=MIB)
            self.share(flight, writes(10, MIB), {}, site="balance_dirty_pages")
            self.reason(flight, "/db", "dirty-throttle", 900)
            self.assertEqual(self.command(flight), command)

    def test_others_reads_do_not_rule_refaults_out(self):
        flight = self.play(self.flight(has=FILES), {"/": dict(read_kib=900 << 10),
                                                    "/db": dict(io_some=900, file_refaults=2560)})
        self.assertEqual(self.blame(flight), ("unknown", None))

    def test_refaults_count_once_on_a_stack(self):
        flight = self.flight(disk("8:0"), disk("252:0", lower="8:0"), disk("253:0", lower="252:0"))
        self.play(flight, {"/db": dict(
            io_some=900, file_refaults=256, lines=[(DB, "io", 900, "folio_wait_bit_common")],
            devices=[device(number, done=reads(1, MIB)) for number in ("8:0", "252:0", "253:0")])})
        self.reason(flight, "/db", "refault", 900)

    def test_a_limit_out_of_view_is_not_ruled_out(self):
        flight = self.share(self.flight(hidden=IO), reads(5, MIB), {})
        self.assertIn("out of view", self.reason(flight, "/db", "unknown", 900)["evidence"][0])


class Memory(Scenes):
    def short(self, flight, threads=()):
        flight.set("/", used=4 * GIB, available=50 * MIB)
        return self.play(flight, {"/": dict(kswapd_scans=999), "/db": dict(
            mem_some=700, file_refaults=999, lines=[(DB, "mem", 700, "read_pages")])}, threads=threads)

    def test_what_no_task_owns_competes(self):
        for use, kind in ("slab", "slab"), ("hugetlb", "hugetlb"), ("page_tables", "page-tables"):
            flight = self.tree("/db", "/backup")
            flight.set("/backup", used=GIB)
            flight.use("/", **{use: 5 * GIB // 2})
            self.short(flight, [flight.thread(BACKUP, memory=GIB)])
            self.assertEqual(self.reason(flight, "/db", "refault", 700)["culprit"],
                             {"kind": kind, "cgroup": "/", "bytes": str(5 * GIB // 2)})

    def test_tmpfs_is_not_the_fault_of_a_task_in_its_cgroup(self):
        flight = self.tree("/db", "/backup")
        flight.set("/backup", used=3 * GIB + MIB)
        for path in "/", "/backup":
            flight.use(path, tmpfs=3 * GIB, shared=3 * GIB)
        self.short(flight, [flight.thread(BACKUP, memory=MIB)])
        self.assertEqual(self.main(flight, "/db")["culprit"],
                         {"kind": "tmpfs", "cgroup": "/backup", "bytes": str(3 * GIB)})

    def test_a_victims_own_cache_does_not_count(self):
        flight = self.tree("/db", "/backup")
        flight.set("/db", used=5 * GIB // 2, anon=MIB, file=5 * GIB // 2)
        flight.set("/backup", used=GIB)
        self.short(flight, [flight.thread(DB, memory=2 * GIB), flight.thread(BACKUP, memory=GIB)])
        self.assertEqual(self.main(flight, "/db")["culprit"]["comm"], "tar")

    def test_many_small_ones_are_blamed_together(self):
        jobs = [f"/jobs/{i}" for i in range(12)]
        flight = self.tree("/db", *jobs)
        flight.set("/jobs", used=3 * GIB)
        for job in jobs:
            flight.set(job, used=GIB // 4)
        self.assertEqual(self.main(self.short(flight), "/db")["culprit"],
                         {"kind": "cgroup", "cgroup": "/jobs", "bytes": str(3 * GIB)})

    def test_swap_high(self):
        for has in MODULE, FILES:
            flight = self.tree("/db", has=has)
            flight.set("/", swap=GIB)
            flight.set("/db", used=65 * MIB, high=64 * MIB, swap_used=8 * MIB, swap_high=4 * MIB)
            self.play(flight, {"/db": dict(mem_some=700, hits=3, swap_high_hits=9,
                                           task=("db", "mem_cgroup_handle_over_high"))})
            self.assertEqual(self.reason(flight, "/db", "swap-high", 700)["limit"],
                             {"file": "memory.swap.high", "cgroup": "/db", "value": str(4 * MIB)})

    def test_reclaim_that_nothing_asked_for(self):
        flight = self.play(self.tree("/db"), {"/db": dict(
            io_some=500, file_refaults=20, reclaimed=256, devices=[device("8:0", done=reads(1, MIB))],
            lines=[(DB, "io", 500, "folio_wait_bit_common")])})
        self.assertIn("no limit or shortage asked",
                      self.reason(flight, "/db", "refault", 500)["evidence"][1])

    def test_a_limit_out_of_view_is_not_ruled_out(self):
        flight = self.play(self.tree("/db", has=FILES, hidden=MEMORY),
                           {"/": dict(kswapd_scans=9, alloc_stalls=1), "/db": dict(mem_some=700)})
        self.assertIn("out of view", self.reason(flight, "/db", "unknown", 700)["evidence"][0])


class Cpus(Scenes):
    def bound(self, has, allowed="0", flags=0, **cpuset):
        flight = self.tree("/p/db", has=has)
        flight.tune("/", effective="0-3", cpus="3")
        flight.tune("/p", controllers=CPUSET, **cpuset)
        one, other = ("/p/db", 10, "worker"), ("/p/db", 11, "worker")
        return self.play(flight, {"/p/db": dict(cpu_some=500, lines=[(one, "cpu", 500, "", (other, 500))])},
                         threads=[flight.thread(one, flags, waited=500, turns=100, beside_idle=500,
                                                idle_cpu=1)], allowed=[allowed])

    def test_a_cpuset(self):
        for has in MODULE, FILES:
            flight = self.bound(has, cpus="0", effective="0")
            self.assertEqual(self.reason(flight, "/p/db", "cpu-affinity", 500)["limit"],
                             {"file": "cpuset.cpus", "cgroup": "/p", "value": "0"})
            self.assertEqual(self.command(flight), "echo 0-2 >/cg/p/cpuset.cpus")

    def test_a_mask_within_a_cpuset(self):
        flight = self.bound(MODULE, cpus="0,2", effective="0,2")
        reason = self.reason(flight, "/p/db", "cpu-affinity", 500)
        self.assertNotIn("limit", reason)
        self.assertIn("mask of worker is 0.", reason["evidence"][0])
        self.assertIsNone(self.command(flight))

    def test_an_isolated_cpu(self):
        self.assertIn("isolated", self.main(self.bound(MODULE, "0-3", ISOLATED), "/p/db")["evidence"][0])

    def realtime(self, has, flags=REALTIME, turns=1):
        flight = self.tree("/db", has=has)
        flight.tune("/", rt_runtime=300000, rt_period=1000000)
        return self.play(flight, {"/db": dict(cpu_some=700, cpu_full=700, lines=[(DB, "cpu", 700, "")])},
                         threads=[flight.thread(DB, flags, waited=700, turns=turns, ran=300)])

    def test_real_time_throttling(self):
        for has in MODULE, FILES:
            self.reason(self.realtime(has), "/db", "cpu-realtime-limit", 700)
            self.assertEqual(self.command(self.realtime(has)),
                             "sysctl -w kernel.sched_rt_runtime_us=950000")
            self.assertIsNone(self.command(self.realtime(has, REALTIME | DEADLINE)))
            self.reason(self.realtime(has, turns=9000), "/db", "unknown", 700)

    def test_a_real_time_loop_is_named_from_proc(self):
        flight = self.tree("/db", "/backup", "/other", has=FILES)
        self.play(flight, {"/": dict(all_ticks=200, busy_ticks=200),
                           "/db": dict(cpu_some=950, cpu_full=950),
                           "/backup": dict(usage_us=950000), "/other": dict(usage_us=1000000)},
                  threads=[flight.thread(DB, cpu=1, waited=950, turns=1, ran=50),
                           flight.thread(BACKUP, REALTIME, cpu=1, ran=950),
                           flight.thread(("/other", 30, "elsewhere"), cpu=0, ran=1000)])
        self.assertEqual(self.reason(flight, "/db", "cpu-contention", 950)["culprit"]["comm"], "tar")
        self.assertIn("take real-time priority from tar (20)", self.screen(flight))

    def test_a_neighbour_is_named_though_the_victim_has_more(self):
        flight = self.play(self.tree("/db", "/backup"), {"/db": dict(cpu_some=900, lines=[
            (DB, "cpu", 900, "", (("/db", 11, "postgres"), 500), (BACKUP, 400))])})
        self.assertEqual(self.main(flight, "/db")["culprit"]["cgroup"], "/backup")

    def test_a_limit_above_what_is_in_view(self):
        for has in MODULE, FILES:
            flight = self.tree("/db", has=has & ~HAS_ALL_LIMITS, hidden=CPU)
            self.play(flight, {"/db": dict(cpu_some=700, held_us=700000, lines=[(DB, "cpu", 700, "")])})
            reason = self.reason(flight, "/db", "cpu-limit", 700)
            self.assertIn("above what is in view", reason["evidence"][0])

    def test_starved_kernel_threads(self):
        for waited, listed in (800, ["/"]), (100, []):
            flight = self.tree("/backup")
            flight.tune("/backup", controllers=CPU, cpu_weight=10000)
            journal = "/", 50, "jbd2/sda1-8"
            self.play(flight, {"/": dict(cpu_some=waited, lines=[
                (journal, "cpu", waited, "", (BACKUP, waited))]),
                "/backup": dict(cpu_some=90, lines=[(BACKUP, "cpu", 90, "")])},
                threads=[flight.thread(journal, KERNEL)])
            answer = self.explain(flight)
            self.assertEqual([reason["cgroup"] for reason in answer["reasons"] if "culprit" in reason],
                             listed)
            if listed:
                self.assertEqual(answer["advice"][0]["command"], "echo 10 >/cg/backup/cpu.weight")
