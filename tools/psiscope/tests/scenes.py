# SPDX-License-Identifier: GPL-2.0
"""A few seconds of frames, and what each subcommand says of them."""

from common import STATES, Case
from flight import FILES, MODULE, SECOND, Flight

SECONDS = 4
MIB = 1 << 20
GIB = 1 << 30


def behind(victim, holder, ms):
    """@victim waits for a CPU that @holder has."""
    return {victim: dict(cpu_some=ms, lines=[((victim, 10 + len(victim), "app"), "cpu", ms, "",
                                              ((holder, 90, "hog"), ms))])}


def throttled(path, ms):
    return {path: dict(cpu_some=ms, periods=10, throttles=10, throttled_us=ms * 1000,
                       lines=[((path, 10, "app"), "cpu", ms, "")])}


class Scenes(Case):
    """Every scene is one second, played SECONDS times on a machine with 4 GiB and two CPUs."""

    version = 4

    def machine(self, *paths, has=MODULE, **options):
        flight = Flight(*paths, version=self.version, has=has, **options)
        flight.set("/", used=GIB, max=4 * GIB, available=3 * GIB)
        return flight

    def without_module(self, *paths, **options):
        return self.machine(*paths, has=FILES, **options)

    def tree(self, *leaves, mount="/cg", **options):
        """A machine with these cgroups and all above them, on which commands can be given."""
        paths = {path[:i] for path in leaves for i, c in enumerate(path + "/") if c == "/" and i}
        return self.machine(*sorted(paths), mount=mount, **options)

    def play(self, flight, news, seconds=SECONDS, **frame):
        """A cgroup stalls as much as its worst child, unless @news says how much."""
        whole = {path: dict(what) for path, what in news.items()}
        for path in sorted(news, reverse=True):
            for above in (path[:i] or "/" for i, c in enumerate(path) if c == "/" and path != "/"):
                stalls = whole.setdefault(above, {})
                for state in set(STATES) & whole[path].keys() - news.get(above, {}).keys():
                    stalls[state] = max(stalls.get(state, 0), whole[path][state])
        for _ in range(seconds):
            flight.sample(whole, **frame)
        return flight

    def explain(self, flight, *args):
        return self.json(flight.data(), "explain", "--since", "0", *args)

    def words(self, flight, *args):
        return self.text(flight.data(), "explain", "--since", "0", "--verbose", *args)

    def causes(self, flight, *args):
        """(cgroup, kind, milliseconds in each second) for each reason."""
        return [(reason["cgroup"], reason["kind"], int(reason["stall_ns"]) // (SECONDS * 10**6))
                for reason in self.explain(flight, *args)["reasons"]]

    def notes(self, flight, *args):
        return {note["kind"]: note for note in self.explain(flight, *args)["notes"]}

    def reason(self, flight, cgroup, kind, milliseconds):
        """The scene's only reason. Its episode, its incident and a budget must have the same."""
        self.assertEqual(self.causes(flight), [(cgroup, kind, milliseconds)])
        reason, = self.explain(flight)["reasons"]
        episode, = self.json(flight.data(), "episodes")["episodes"]
        self.assertEqual(episode["reasons"], [reason])
        over = self.json(flight.data(), "check", "--cgroup", cgroup, "--max",
                         f"{reason['state']}=1ms", status=1)
        self.assertEqual(over["findings"][0]["reasons"], [reason])
        incident, = (e for e in self.entries(flight, "--threshold", "0") if e["kind"] == "incident")
        self.assertEqual(incident["reasons"], [reason])
        return reason

    def main(self, flight, cgroup, *args):
        """The largest reason of @cgroup."""
        return next(reason for reason in self.explain(flight, *args)["reasons"]
                    if reason["cgroup"] == cgroup)

    def command(self, flight, *args):
        """That of the best advice, or None."""
        return self.explain(flight, *args)["advice"][0].get("command")

    def entries(self, flight, *args):
        return self.json(flight.data(), "timeline", *args)["entries"]

    def story(self, flight, *args):
        """(kind, cgroup, second) for each entry of the timeline."""
        return [(entry["kind"], entry.get("cgroup"), int(entry["offset_ns"]) / SECOND)
                for entry in self.entries(flight, *args)]

    def screen(self, flight, *args):
        return self.text(flight.data(), "explain", "--since", "0", *args)
