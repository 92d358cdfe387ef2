# SPDX-License-Identifier: GPL-2.0
"""Recordings of formats 3 and 4, made from their description and without the command's help."""

import os
import struct
import zlib
from datetime import datetime, timezone

from common import STATES

SECOND = 10**9
(NAME, TOTALS, GROWTH, AVERAGES, COUNTERS, GAUGES, LIMITS, DEVICES, STALLS, GONE, HOT_CPUS,
 STRETCH, USES, TUNING, LABELS, TRAFFIC) = range(16)
SETTING, DOUBTS, THREADS, SIGHTINGS, AFFINITIES, HOST, LOGGED = range(7)
FIRST_PART_TAG = 16
KEY, FIRST, SECTIONS = 1, 2, 4
HAS_STALLS, HAS_COUNTERS, HAS_ALL_LIMITS, HAS_CPUS, HAS_WAITERS, HAS_CGROUPS, HAS_PROCESS_IO = (
    1 << bit for bit in range(7))
HAS_BPF_STALLS, HAS_TRAFFIC, HAS_KILLS = 1 << 7, 1 << 8, 1 << 9
AT_LIMIT, FOR_MACHINE, FOR_NODES, BY_SYSRQ = range(1, 5)
MODULE = HAS_STALLS | HAS_COUNTERS | HAS_ALL_LIMITS | HAS_CGROUPS
BPF = MODULE | HAS_BPF_STALLS | HAS_TRAFFIC
FILES = HAS_COUNTERS | HAS_ALL_LIMITS | HAS_WAITERS | HAS_CGROUPS
KERNEL, BACKGROUND, REALTIME, MOVED, DEADLINE, ISOLATED = (1 << bit for bit in range(6))
CPU, CPUSET, MEMORY, IO = 1, 2, 4, 8
USE_PLACES = dict(tmpfs=0, slab=1, page_tables=2, sockets=3, hugetlb=4, ramfs=5, zswap=6, kernel=7,
                  shared=16, cache=17, dirty=18, dirty_allowed=19)
TUNABLES = """controllers cpu_weight io_weight low min rt_runtime rt_period dirty_bytes
    dirty_ratio multi_gen pids_max""".split()
COUNTER_NAMES = """usage_us periods throttles throttled_us high_hits max_hits ooms reclaimed
    file_refaults anon_refaults zswap_ins alloc_stalls kswapd_scans compact_stalls read_kib
    all_ticks busy_ticks stolen_ticks dirtied held_us swap_high_hits pids_hits killed""".split()
RATES = "rbps", "wbps", "riops", "wiops"
NONE = -1
WAITS = "cpu", "io", "mem"
RECORDER = 999


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def string(text):
    return number(len(text.encode())) + text.encode()


def vector(values):
    return (number(sum(1 << i for i, value in enumerate(values) if value)) +
            b"".join(number(value) for value in values if value))


def items(encoded):
    return number(len(encoded)) + b"".join(encoded)


def section(tag, body):
    return number(tag) + number(len(body)) + body if body else b""


def device(numbers, name="", busy=0, done=None, queued=0, **limits):
    """@done has the bytes and requests, under the names of their limits."""
    line = " ".join([numbers, *(f"{rate}={limits.get(rate, 'max')}" for rate in RATES)])
    return b"".join([string(numbers), string(name), string(line if limits else ""),
                     vector([limits.get(rate, NONE) + 1 for rate in RATES]),
                     vector([*((done or {}).get(rate, 0) for rate in RATES), queued]),
                     number(busy * 1000)])


def traffic(numbers, done, reads_held=0, writes_held=0):
    """The bios of a cgroup's own tasks, and for how many ms io.max held any."""
    return (string(numbers) + vector([done.get(rate, 0) for rate in RATES]) +
            number(reads_held * 1000) + number(writes_held * 1000))


def disk(numbers, lower="", latency=0, cost=False, encrypts=False, **best):
    """A whole disk, for Flight.tune()."""
    return (string(numbers) + string(lower and lower + " ") + number(latency) +
            number(cost + 2 * encrypts) + vector([best.get(rate, 0) for rate in RATES]))


def kill(cause, path, pid, name, limited="", limit=0, memory=0, count=1):
    """The section for one kill in the kernel's log, to end a frame with."""
    return section(LOGGED, items([string(path) + string(limited) + number(0) + number(pid) +
                                  string(name) + vector([cause, count, limit, memory])]) + items([]))


def refusal(path):
    """The same for a fork that pids.max refused."""
    return section(LOGGED, items([]) + items([string(path)]))


def record(flags, serial, now, wall, payload):
    head = struct.pack("<4sI3Q3I", b"PSIF", flags, serial, now, wall, len(payload),
                       zlib.crc32(payload), 0)
    return head + struct.pack("<I", zlib.crc32(head)) + payload


def utc(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp()) * SECOND


class Flight:
    """Its first sample is taken at @start. Times of stalls are in milliseconds.

    A task is (cgroup, tid, name), and its cgroup a path or an id.
    """

    def __init__(self, *paths, start="2026-03-01 03:00:00", interval=None, version=4, has=MODULE,
                 root="/", systemd=False, hidden=0, mount=None):
        self.host = mount and number(systemd) + number(hidden) + string(mount) + string("")
        self.interval, self.version, self.has, self.root = interval, version, has, root
        self.records, self.now, self.wall = [], 100 * SECOND, utc(start)
        self.boot, self.ids, self.last_id = "first", {}, 0
        self.begin(*paths)

    def begin(self, *paths):
        self.ids, self.totals, self.named, self.settings, self.changed = {}, {}, set(), {}, set()
        for path in "/", *paths:
            self.make(path)
        self.sample(step=0, flags=KEY | FIRST)

    def restart(self, seconds, *paths, boot=None):
        self.now += seconds * SECOND
        self.wall += seconds * SECOND
        self.boot, self.last_id = boot or self.boot, 0
        self.begin(*paths)

    def make(self, path, **settings):
        self.last_id += 1
        self.ids[path], self.totals[path] = self.last_id, [0] * 7
        self.settings[path] = dict(used=1 << 20, anon=1 << 20, file=0, high=NONE, max=NONE,
                                   available=0, swap=0, descendants=0, idle=0, cpu_max="",
                                   swap_used=NONE, swap_high=NONE, parts={})
        self.named.discard(path)
        self.set(path, **settings)

    def set(self, path, **settings):
        """Change limits and sizes, from the next sample on."""
        assert settings.keys() <= self.settings[path].keys()
        self.settings[path].update(settings)
        self.changed.add(path)

    def add_part(self, path, part, data):
        self.set(path, parts={**self.settings[path]["parts"], part: data})

    def use(self, path, **sizes):
        places = {USE_PLACES[name]: size >> 10 for name, size in sizes.items()}
        self.add_part(path, USES, vector([places.get(i, 0) for i in range(20)]))

    def tune(self, path, cpus="", effective="", disks=(), **values):
        assert values.keys() <= set(TUNABLES)
        self.add_part(path, TUNING, vector([values.get(name, 0) for name in TUNABLES]) +
                      string(cpus) + string(effective) + items(disks))

    def label(self, path, container="", pod=""):
        self.add_part(path, LABELS, string(container) + string(pod))

    def who(self, task):
        cgroup, tid, name = task
        return number(self.ids.get(cgroup, cgroup)) + number(tid) + string(name)

    def lines(self, stalls):
        """Each is (task, wait, time, site), and may go on with (holder, time) for each holder."""
        encoded = []
        for task, wait, time, site, *holders in stalls:
            encoded.append(number(WAITS.index(wait)) + self.who(task) + string(site) +
                           number(time * 1000))
            encoded += [number(len(WAITS)) + self.who(holder) + number(held * 1000)
                        for holder, held in holders]
        return items(encoded)

    def thread(self, task, flags=0, cpu=0, memory=0, turns=0, waited=0, blocked=0, wchan="",
               process=0, ran=0, beside_idle=0, idle_cpu=0, looks=0, seen_blocked=0, read=0,
               written=0, calls=0):
        if self.version == 3:
            return self.who(task) + b"".join(map(number, (
                *(flags >> bit & 1 for bit in range(3)), cpu, memory, waited * 1000, turns)))
        return (self.who(task) + string(wchan) +
                vector([flags, cpu, memory, 0, turns, waited * 1000, blocked * 1000, process, ran,
                        beside_idle, idle_cpu, looks, seen_blocked, read, written, calls]))

    def track(self, path, key, gone=False, hits=0, task=None, tasks=1, lines=(), devices=(),
              hot=None, longer=0, avg10=None, bios=(), **amounts):
        """@task is (name, site), and has all of mem_some. @hot has cpu_some for each CPU."""
        assert amounts.keys() <= {*STATES, *COUNTER_NAMES}
        growth = [amounts.get(state, 0) * 1000 for state in STATES[:7]]
        counters = [{"high_hits": hits, **amounts}.get(name, 0) for name in COUNTER_NAMES]
        if task:
            lines = [((path, 42 + i, task[0]), "mem", amounts["mem_some"], task[1])
                     for i in range(tasks)]
        self.totals[path] = [a + b for a, b in zip(self.totals[path], growth)]
        new = key or path not in self.named
        changed = new or path in self.changed
        self.named.add(path)
        self.changed.discard(path)
        parent = self.ids[os.path.normpath(os.path.dirname(path))] if path != "/" else 0
        has = self.settings[path]
        parts = {
            NAME: new and number(parent) + string(self.root if path == "/" else path),
            TOTALS: new and number(0x3f) + vector(self.totals[path]),
            GROWTH: any(growth) and vector(growth),
            AVERAGES: avg10 and vector([avg10.get(state, 0) * 100 for state in STATES[:7]]),
            COUNTERS: any(counters) and vector(counters) + number(0),
            GAUGES: changed and vector([has[name] + 1 for name in (
                "used", "anon", "file", "high", "max", "available", "swap", "swap_used",
                "swap_high")]),
            LIMITS: changed and (number(has["descendants"]) + number(1) + number(has["idle"]) +
                                 string(has["cpu_max"]) +
                                 number(int(has["cpu_max"].partition(" ")[2] or 0))),
            DEVICES: devices and items(devices),
            TRAFFIC: bios and items(bios),
            STALLS: lines and self.lines(lines),
            HOT_CPUS: hot and number(sum(hot)) + items([number(3 * cpu) + number(time)
                                                        for cpu, time in enumerate(hot) if time]),
            STRETCH: longer and number(longer * 1000) + number(0),
            **(has["parts"] if changed else {}),
        }
        return {**{part: data for part, data in parts.items() if data}, **({GONE: b""} if gone else {})}

    def names(self):
        via = "module" if self.has & HAS_STALLS else "files"
        return b"".join(map(string, (via, "6.12.0", self.boot, "/")))

    def frame_3(self, key, tracks, threads, lost):
        plain, last = [], 0
        if key:
            plain = [self.names(), *map(number, (*(self.has >> bit & 1 for bit in range(3)),
                                                 2, 4096, RECORDER))]
        for ident, parts in tracks:
            plain += [number(ident - last), number(sum(1 << part for part in parts)),
                      *parts.values()]
            last = ident
        plain += [number(0), number(sum(lost)), items(threads)]
        if key and self.interval:
            plain.append(number(self.interval // 1000))
        return b"".join(plain)

    def frame_4(self, key, tracks, threads, lost, lag, allowed):
        setting = self.has, 2, 4096, RECORDER, (self.interval or 0) // 1000
        plain = [section(SETTING, key and self.names() + b"".join(map(number, setting))),
                 section(DOUBTS, any((*lost, lag)) and b"".join(map(number, (*lost, lag)))),
                 section(THREADS, threads and items(threads)),
                 section(AFFINITIES, b"".join(map(string, allowed))),
                 section(HOST, key and self.host)]
        for part in range(TRAFFIC + 1):
            having = [(ident, parts[part]) for ident, parts in tracks if part in parts]
            plain.append(section(FIRST_PART_TAG + part, b"".join(
                number(ident - last) + data
                for (last, _), (ident, data) in zip([(0, b""), *having], having))))
        return b"".join(plain)

    def sample(self, news=None, step=SECOND, flags=0, threads=(), lost=(0, 0), lag=0, more=b"",
               allowed=()):
        """@news has the keywords of track() for each path that has any. @more ends the frame.

        @allowed has the CPUs of each thread that waited beside an idle one.
        """
        self.now += step
        self.wall += step
        news, key = news or {}, flags & KEY
        if key:
            self.stream = zlib.compressobj(wbits=-15)
        paths = self.ids if key else {*news, *self.changed} & self.ids.keys()
        tracks = [(self.ids[path], self.track(path, key, **news.get(path, {})))
                  for path in sorted(paths, key=self.ids.get)]
        tracks = [track for track in tracks if track[1]]
        if self.version == 3:
            plain = self.frame_3(key, tracks, threads, lost)
        else:
            plain = self.frame_4(key, tracks, threads, lost, lag, allowed) + more
            flags |= SECTIONS
        for path in (path for path, what in news.items() if what.get("gone")):
            del self.ids[path]
        payload = self.stream.compress(plain) + self.stream.flush(zlib.Z_SYNC_FLUSH)
        self.records.append(record(flags, len(self.records) + 1, self.now, self.wall, payload))

    def rest(self, seconds):
        for _ in range(seconds):
            self.sample(flags=KEY * (len(self.records) % 50 == 0))

    def stall(self, path, seconds=1, hits=0, task=None, **stalls):
        """Its ancestors stall as much."""
        above = [path[:i] or "/" for i, c in enumerate(path) if c == "/"]
        for _ in range(seconds):
            self.sample({**dict.fromkeys(above, stalls), path: dict(stalls, hits=hits, task=task)})

    def hole(self, seconds, path="/", **stalls):
        """One sample after so long, in which @path and the root have these stalls."""
        self.sample({"/": stalls, path: stalls}, step=seconds * SECOND)

    def data(self, records=None):
        return (b"PSISCREC" + struct.pack("<I", self.version) +
                b"".join(self.records if records is None else records))


def night(version=4):
    """At 03:12:00 /jobs/web is held at memory.high for 3 s. It is gone by 03:20:00, the end."""
    flight = Flight("/jobs", "/db", version=version)
    flight.rest(300)
    flight.stall("/db", 2, io_some=100)
    flight.make("/jobs/web", high=64 << 20)
    flight.rest(418)
    flight.stall("/jobs/web", 3, mem_some=900, mem_full=800, hits=50,
                 task=("hog", "mem_cgroup_handle_over_high"))
    flight.rest(7)
    flight.sample({"/jobs/web": {"gone": True}})
    flight.rest(469)
    return flight
