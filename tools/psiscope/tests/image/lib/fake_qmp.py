# SPDX-License-Identifier: GPL-2.0
"""Usage: fake_qmp.py SOCKET STATISTIC...

Serve QMP to one client, and print the name of each command. The guest has 512 MiB, a
DIMM of 128 and 256 of virtio-mem. Its balloon is empty, and each STATISTIC is 300 MiB.
"""

import json
import socket
import sys
import time

MIB = 2**20
ANSWERS = {
    "query-status": {"status": "running"},
    "query-memory-size-summary": {"base-memory": 512 * MIB, "plugged-memory": 384 * MIB},
    "query-memory-devices": [{"type": "dimm", "data": {"size": 128 * MIB}},
                             {"type": "virtio-mem", "data": {"size": 256 * MIB}}],
    "query-balloon": {"actual": 640 * MIB},
    "qom-list": [{"name": "b", "type": "child<virtio-balloon-pci>"}],
}


def answer(command, arguments):
    if command != "qom-get":
        return ANSWERS.get(command, {})
    if arguments["property"] != "guest-stats":
        return 0
    # QEMU gives all ones for what the guest does not report.
    stats = {"stat-available-memory": 2**64 - 1}
    stats.update({name: 300 * MIB for name in sys.argv[2:]})
    return {"stats": stats, "last-update": int(time.time())}


with socket.socket(socket.AF_UNIX) as server:
    server.settimeout(120)
    server.bind(sys.argv[1])
    server.listen()
    print("listening", flush=True)
    client, _ = server.accept()
    client.sendall(b'{"QMP": {}}\n')
    for line in client.makefile():
        request = json.loads(line)
        print(request["execute"], flush=True)
        reply = {"return": answer(request["execute"], request["arguments"])}
        client.sendall(json.dumps(reply).encode() + b"\n")
