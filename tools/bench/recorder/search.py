# SPDX-License-Identifier: GPL-2.0
"""Usage: search.py PSISCOPE RECORDING. Repeat it for an hour and a day, and search those."""

import itertools
import statistics
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from typing import Iterator

ROUNDS = 5
HEADER = struct.Struct("<4sI3Q3I")
KEY = 1
KEY_DISTANCE = 256 << 10
MIDNIGHT = 1772323200


def frames(data: bytes) -> Iterator[bytes]:
    """The first key, and every frame that is none."""
    at, stream = 12, zlib.decompressobj(-15)
    while at < len(data):
        _, flags, serial, _, _, length, *_ = HEADER.unpack_from(data, at)
        at += HEADER.size + 4 + length
        frame = stream.decompress(data[at - length:at])
        if serial == 1 or not flags & KEY:
            yield frame


def repeated(data: bytes, seconds: int) -> bytes:
    """The frames after the first go round and round, with a key as often as the recorder has one."""
    key, *others = frames(data)
    stream = zlib.compressobj(wbits=-15, strategy=zlib.Z_FIXED)
    lap: list[bytes] = []
    for frame in itertools.chain([key], itertools.cycle(others)):
        lap.append(stream.compress(frame) + stream.flush(zlib.Z_SYNC_FLUSH))
        if sum(map(len, lap)) > KEY_DISTANCE:
            break

    parts = [data[:12]]
    for serial, payload in zip(range(1, seconds + 2), itertools.cycle(lap)):
        head = HEADER.pack(b"PSIF", payload is lap[0], serial, serial * 10**9,
                           (MIDNIGHT + serial) * 10**9, len(payload), zlib.crc32(payload), 0)
        parts += head, struct.pack("<I", zlib.crc32(head)), payload
    return b"".join(parts)


def run(*command: str) -> tuple[float, int]:
    """Its seconds, and its peak KiB."""
    start = time.monotonic()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    return time.monotonic() - start, int(done.stderr.split()[-1])


def main(psiscope: str, recording: str) -> None:
    with open(recording, "rb") as file:
        data = file.read()
    print("episodes: seconds, the ratio to gzip -1 of the same file, and peak MiB")
    for name, seconds in ("an hour", 3600), ("a day", 86400):
        with tempfile.NamedTemporaryFile() as long:
            long.write(repeated(data, seconds))
            long.flush()
            rounds = [(*run(psiscope, "episodes", "--from", long.name),
                       run("gzip", "-1", "-c", long.name)[0]) for _ in range(ROUNDS)]
        print(f"  {name:8} {statistics.median(r[0] for r in rounds):7.2f}"
              f" {statistics.median(r[0] / r[2] for r in rounds):7.2f}"
              f" {max(r[1] for r in rounds) / 1024:7.1f}")


main(*sys.argv[1:])
