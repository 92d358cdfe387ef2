# SPDX-License-Identifier: GPL-2.0
"""Commands, the names of cgroups, and which cause is told first."""

import os
import re
import subprocess

from flight import CPU, FILES, IO, MEMORY, device
from scenes import GIB, MIB, Scenes

ID = "0123456789abcdef" * 4
POD = "/kubepods.slice/kubepods-pod1b2c3d4e_0000_1111_2222_333344445555.slice"
SET = "systemctl set-property --runtime "


class Commands(Scenes):
    def throttled(self, path, **options):
        """It runs for 40 ms in each 100 and waits for 60: with the margin it needs 130%."""
        flight = self.tree(path, **options)
        flight.set(path, cpu_max="40000 100000")
        return self.play(flight, {path: dict(cpu_some=600, periods=10, throttles=10,
                                             throttled_us=600000,
                                             lines=[((path, 10, "app"), "cpu", 600, "")])})

    def test_a_unit_is_set_through_systemd(self):
        flight = self.throttled("/system.slice/web.service", systemd=True)
        self.assertEqual(self.explain(flight)["advice"][0], {
            "text": "raise cpu.max of web.service", "command": SET + "web.service CPUQuota=130%",
            "relieves": ["/system.slice/web.service"]})
        self.assertIn(f"\n    {SET}web.service CPUQuota=130%\n", self.screen(flight))

    def test_all_else_by_a_write(self):
        for path, systemd in (("/system.slice/web.service", False), ("/jobs/a.service", True),
                              ("/system.slice/web.service/workers", True)):
            self.assertEqual(self.command(self.throttled(path, systemd=systemd)),
                             f"echo '130000 100000' >/cg{path}/cpu.max")

    def test_a_users_unit(self):
        path = "/user.slice/user-1000.slice/user@1000.service/app.slice/make.scope"
        self.assertEqual(self.command(self.throttled(path, systemd=True)),
                         "systemctl --user -M 1000@ set-property --runtime make.scope CPUQuota=130%")

    def test_a_runtimes_cgroup_gets_words_alone(self):
        for path in (f"/system.slice/docker-{ID}.scope", f"/docker/{ID}", POD, "/kubepods.slice",
                     "/lxc.payload.db", "/machine.slice/crun-db.scope/container"):
            advice = self.explain(self.throttled(path, systemd=True))["advice"][0]
            self.assertNotIn("command", advice)
            self.assertIn("through its runtime", advice["text"])

    def test_so_does_a_recording_that_does_not_know_the_machine(self):
        self.assertIsNone(self.command(self.throttled("/web", mount=None)))

    def test_a_name_stays_text(self):
        for name in ("a b", "it's", "$(touch x)`touch x`;touch x", "a\x1b[2J'\u202e", "\\033", "*",
                     "\u00e9\t\"", "-n"):
            (self.dir / name).mkdir()
            flight = self.throttled("/" + name, mount=str(self.dir))
            self.assertIn(self.command(flight), self.screen(flight))
            subprocess.run(["sh", "-c", self.command(flight)], cwd=self.dir, check=True)
            self.assertEqual((self.dir / name / "cpu.max").read_text(), "130000 100000\n")
        self.assertEqual(len(os.listdir(self.dir)), 8)

    def test_a_units_escapes_are_quoted(self):
        self.assertEqual(self.command(self.throttled("/a\\x2db.slice", systemd=True)),
                         SET + "'a\\x2db.slice' CPUQuota=130%")

    def test_a_tighter_limit_above_is_raised_too(self):
        flight = self.tree("/a.slice/b.service", systemd=True)
        flight.set("/a.slice", max=120 * MIB)
        flight.set("/a.slice/b.service", used=101 * MIB, high=100 * MIB)
        self.play(flight, {"/a.slice/b.service": dict(mem_some=500, hits=9,
                                                      task=("b", "reclaim_high"))})
        self.assertEqual(self.command(flight), f"{SET}b.service MemoryHigh=1124M && "
                                               f"{SET}a.slice MemoryMax=1124M")

    def test_no_limit_is_raised_beyond_what_the_machine_has(self):
        for available, command in (300 * MIB, "echo 250M >/cg/b/memory.high"), (20 * MIB, None):
            flight = self.tree("/b")
            flight.set("/", available=available)
            flight.set("/b", used=101 * MIB, high=100 * MIB)
            self.play(flight, {"/b": dict(mem_some=500, hits=9, task=("b", "reclaim_high"))})
            self.assertEqual(self.command(flight), command)

    def behind(self, victim, rival, tunings=(), **options):
        flight = self.tree(victim, rival, **options)
        for path, weight in dict(tunings).items():
            flight.tune(path, controllers=CPU, cpu_weight=weight)
        return self.play(flight, {victim: dict(cpu_some=500, lines=[
            ((victim, 10, "app"), "cpu", 500, "", ((rival, 20, "hog"), 500))])})

    def test_a_weight_is_set_where_the_two_compete(self):
        flight = self.behind("/a.slice/web.service", "/b.slice/b-c.slice/hog.service", systemd=True)
        self.assertEqual(self.command(flight), SET + "b.slice CPUWeight=10")

    def test_a_controller_that_is_off_is_switched_on(self):
        flight = self.behind("/p/q/web", "/p/q/hog", {"/p": 100})
        self.assertEqual(self.command(flight), "echo +cpu >/cg/p/cgroup.subtree_control && "
                         "echo +cpu >/cg/p/q/cgroup.subtree_control && "
                         "echo 10 >/cg/p/q/hog/cpu.weight")

    def test_against_a_container_the_victim_is_raised(self):
        flight = self.behind("/system.slice/web.service", f"/system.slice/docker-{ID}.scope",
                             systemd=True)
        self.assertEqual(self.command(flight), SET + "web.service CPUWeight=1000")

    def test_so_is_a_victim_whose_weight_is_low(self):
        flight = self.behind("/web", "/hog", {"/web": 1, "/hog": 5000})
        self.assertEqual(self.command(flight),
                         "echo 10000 >/cg/web/cpu.weight && echo 1000 >/cg/hog/cpu.weight")

    def shortage(self, cache, multi_gen=0):
        flight = self.tree("/a/web", "/scan")
        flight.set("/", used=4 * GIB, available=100 * MIB)
        flight.tune("/", multi_gen=multi_gen)
        flight.use("/", cache=cache)
        flight.set("/scan", used=3 * GIB, file=cache)
        flight.set("/a/web", used=0)
        flight.tune("/a", controllers=MEMORY, low=256 * MIB)
        flight.tune("/a/web", controllers=MEMORY)
        self.play(flight, {"/": dict(kswapd_scans=999), "/a/web": dict(
            mem_some=500, file_refaults=999, task=("web", "read_pages"))})
        return [advice["command"] for advice in self.explain(flight)["advice"] if "command" in advice]

    def test_a_protection_is_set_at_every_level(self):
        self.assertEqual(self.shortage(3 * GIB), [
            "echo 1792M >/cg/a/memory.low && echo 1536M >/cg/a/web/memory.low",
            "echo 2048M >/cg/scan/memory.high"])

    def test_but_not_memory_low_where_the_kernel_hardly_heeds_it(self):
        self.assertEqual(self.shortage(3 * GIB, multi_gen=1), [
            "echo 2048M >/cg/scan/memory.high",
            "echo 1536M >/cg/a/memory.min && echo 1536M >/cg/a/web/memory.min"])

    def test_and_none_where_nothing_else_can_be_reclaimed(self):
        self.assertEqual(self.shortage(0), [])


class Names(Scenes):
    throttled = Commands.throttled

    def test_each_is_named_once_by_its_short_name(self):
        for path, name, member in (
                ("/system.slice/system-db.slice/db@15.service", "db@15.service", "unit"),
                (f"/machine.slice/libpod-{ID}.scope/container", "container " + ID[:12], "container"),
                ("/lxc.payload.mail", "container mail", "container"),
                (POD, "pod 1b2c3d4e", "pod")):
            flight = self.throttled(path)
            story = re.split(r"\n(?:    |\S)", self.screen(flight))[0]
            self.assertTrue(story.startswith(name + " loses 60.00%"), story)
            self.assertEqual(story.count(name.split()[-1]), 1)
            self.assertEqual(self.main(flight, path)[member], name.split()[-1])

    def test_names_from_the_machines_disk_are_recorded(self):
        path = f"{POD}/cri-containerd-{ID}.scope"
        flight = self.throttled(path)
        flight.label(path, "app", "web-0")
        flight.sample()
        self.assertIn("container app of pod web-0 loses", self.screen(flight))
        self.assertEqual([self.main(flight, path).get(key) for key in ("unit", "container", "pod")],
                         [None, "app", "web-0"])

    def test_a_long_path_leaves_the_cause_on_the_first_line(self):
        screen = self.screen(self.throttled("/" + "/".join(["x" * 200] * 8), mount=None))
        self.assertLess(len(screen), 600)
        self.assertIn("cpu-limit", screen.splitlines()[0][:120])

    def test_a_template_finds_its_one_instance(self):
        path = "/system.slice/system-postgresql.slice/postgresql@15-main.service"
        for name in "postgresql", "postgresql.service":
            self.assertEqual(self.explain(self.throttled(path), "--cgroup", name)["cgroup"]["path"],
                             path)

    def test_threads_are_told_as_their_process(self):
        flight = self.machine("/web")
        tasks = [("/web", 100 + i, f"worker-{i}") for i in range(1, 4)]
        tasks += [("/web", 200 + i, "nginx") for i in range(2)]
        self.play(flight, {"/web": dict(io_some=500, lines=[(task, "io", 400, "") for task in tasks])},
                  threads=[flight.thread(task, process=100)
                           for task in (("/web", 100, "java"), *tasks[:3])])
        self.assertIn("  java (100) and nginx (2 processes): ", self.screen(flight))


class Stories(Scenes):
    def test_a_limit_comes_before_the_contention_that_follows_from_it(self):
        flight = self.tree("/db")
        flight.set("/db", used=51 * MIB, high=50 * MIB)
        one, other = ("/db", 10, "postgres"), ("/db", 11, "postgres")
        self.play(flight, {"/db": dict(cpu_some=900, mem_some=80, hits=9, lines=[
            (one, "cpu", 900, "", (other, 900)), (one, "mem", 80, "reclaim_high")])})
        answer = self.explain(flight)
        self.assertEqual([reason["kind"] for reason in answer["reasons"]],
                         ["cpu-contention", "memory-high"])
        self.assertRegex(answer["causes"][0], "^/db loses 8.00% .* to memory-high")
        self.assertIn("This also costs it 90.00% in cpu_some (cpu-contention).", answer["causes"])
        self.assertNotIn("more CPUs", str(answer))

    def test_one_limit_with_many_victims_is_told_once(self):
        paths = [f"/p/{i}" for i in range(6)]
        flight = self.tree(*paths, has=FILES)
        flight.set("/p", used=64 * MIB, max=64 * MIB)
        self.play(flight, {"/p": dict(max_hits=5, mem_some=600),
                           **{path: dict(mem_some=100) for path in paths}})
        answer = self.explain(flight)
        self.assertEqual(sum(" loses " in line for line in answer["causes"]), 1)
        self.assertEqual(sorted(answer["advice"][0]["relieves"]), paths)

    def test_so_is_one_setting_of_the_machine(self):
        flight = self.tree("/a", "/b")
        flight.tune("/", dirty_bytes=MIB)
        self.play(flight, {path: dict(io_some=500, lines=[
            ((path, tid, "dd"), "io", 500, "balance_dirty_pages")])
            for tid, path in enumerate(("/a", "/b"), 10)})
        answer = self.explain(flight)
        self.assertEqual(sum(" loses " in line for line in answer["causes"]), 1)
        self.assertEqual(sorted(answer["advice"][0]["relieves"]), ["/a", "/b"])

    def test_a_victim_comes_before_the_hog_that_stalls_more(self):
        flight = self.tree("/web", "/hog")
        web, hogs = ("/web", 10, "nginx"), [("/hog", 20 + i, "hog") for i in range(2)]
        self.play(flight, {
            "/web": dict(cpu_some=600, lines=[(web, "cpu", 600, "", (hogs[0], 600))]),
            "/hog": dict(cpu_some=1000, lines=[(hogs[0], "cpu", 1000, "", (web, 330), (hogs[1], 670))])})
        answer = self.explain(flight)
        self.assertEqual(answer["advice"][0]["relieves"], ["/web"])
        self.assertEqual(sum(" loses " in line for line in answer["causes"]), 1)

    def test_also_where_both_are_bound_to_one_cpu(self):
        web, hogs = ("/web", 10, "nginx"), [("/hog", 20 + i, "hog") for i in range(2)]
        for behind_web in 100, 500:
            flight = self.tree("/web", "/hog")
            self.play(flight, {
                "/web": dict(cpu_some=600, lines=[(web, "cpu", 600, "", (hogs[0], 600))]),
                "/hog": dict(cpu_some=1000, lines=[
                    (hogs[0], "cpu", 1000, "", (web, behind_web), (hogs[1], 1000 - behind_web))])},
                threads=[flight.thread(task, beside_idle=1000, idle_cpu=1) for task in (web, hogs[0])],
                allowed=["0", "0"])
            self.assertRegex(self.screen(flight), "^/web loses 60.00% .* cpu-affinity")
            self.assertIn("echo 10 >/cg/hog/cpu.weight", self.command(flight))

    def test_a_small_limit_comes_before_a_cgroup_in_its_own_way(self):
        flight = self.tree("/db")
        flight.set("/db", used=51 * MIB, high=50 * MIB)
        one, other = ("/db", 10, "postgres"), ("/db", 11, "postgres")
        self.play(flight, {"/db": dict(cpu_some=900, mem_some=20, hits=9, lines=[
            (one, "cpu", 900, "", (other, 900)), (one, "mem", 20, "reclaim_high")])})
        self.assertRegex(self.screen(flight), "(?s)^/db loses 2.00% .*\n/db loses 90.00%")

    def test_a_parent_is_told_with_its_own_part(self):
        flight = self.machine("/p", "/p/c")
        flight.tune("/p", controllers=IO)
        self.play(flight, {
            "/": dict(devices=[device("8:0", "sda", 900)]),
            "/p": dict(io_some=900, lines=[(("/p", 10, "parent"), "io", 300, "")]),
            "/p/c": dict(io_some=600, lines=[(("/p/c", 11, "child"), "io", 600, "")])})
        self.assertRegex(self.screen(flight), "(?s)^/p/c loses 60.00%.*\n/p loses 30.00%")
