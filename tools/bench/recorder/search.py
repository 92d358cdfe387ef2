# SPDX-License-Identifier: GPL-2.0
"""Usage: search.py PSISCOPE RECORDING. Repeat it for an hour and a day, and search those."""

import itertools
import statistics
import struct
import sys
import tempfile
import zlib
from typing import Iterator

from timing import run

ROUNDS = 5
FILE_HEADER_SIZE = 12
HEADER = struct.Struct("<4sI3Q3I")
KEY, FIRST = 1, 2
KEY_DISTANCE = 256 << 10
MIDNIGHT = 1772323200


def frames(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The record's flags and the frame, for the first key and for every record that is no key."""
    at, stream = FILE_HEADER_SIZE, zlib.decompressobj(-15)
    while at < len(data):
        _, flags, serial, _, _, length, *_ = HEADER.unpack_from(data, at)
        at += HEADER.size + 4 + length
        frame = stream.decompress(data[at - length:at])
        if serial == 1 or not flags & KEY:
            yield flags, frame


def repeated(data: bytes, seconds: int) -> bytes:
    """Repeat the frames, with a key as often as the recorder writes one.

    The file's header and the records' flags are copied. Only FIRST is cleared, since each
    key would otherwise stand for a restart of the recorder.
    """
    key, *others = frames(data)
    stream = zlib.compressobj(wbits=-15, strategy=zlib.Z_FIXED)
    lap: list[tuple[int, bytes]] = []
    size = 0
    for flags, frame in itertools.chain([key], itertools.cycle(others)):
        payload = stream.compress(frame) + stream.flush(zlib.Z_SYNC_FLUSH)
        lap.append((flags & ~FIRST, payload))
        size += len(payload)
        if size > KEY_DISTANCE:
            break

    parts = [data[:FILE_HEADER_SIZE]]
    for serial, (flags, payload) in zip(range(1, seconds + 2), itertools.cycle(lap)):
        head = HEADER.pack(b"PSIF", flags, serial, serial * 10**9, (MIDNIGHT + serial) * 10**9,
                           len(payload), zlib.crc32(payload), 0)
        parts += head, struct.pack("<I", zlib.crc32(head)), payload
    return b"".join(parts)


def measure(name: str, command: list[str], recording: str) -> None:
    rounds = [(run(*command), run("gzip", "-1", "-c", recording)) for _ in range(ROUNDS)]
    taken = statistics.median(search.seconds for search, _ in rounds)
    ratio = statistics.median(search.seconds / gzip.seconds for search, gzip in rounds)
    peak = max(search.peak_mib for search, _ in rounds)
    print(f"  {name:18} {taken:7.2f} {ratio:7.2f} {peak:7.1f}")


def main(psiscope: str, recording: str) -> None:
    with open(recording, "rb") as file:
        data = file.read()
    print("Searches: seconds, the ratio to gzip -1 of the same file, and peak MiB")
    for name, seconds in ("an hour", 3600), ("a day", 86400):
        with tempfile.NamedTemporaryFile() as long:
            long.write(repeated(data, seconds))
            long.flush()
            for view in "episodes", "timeline":
                measure(f"{view}, {name}", [psiscope, view, "--from", long.name], long.name)


main(*sys.argv[1:])
