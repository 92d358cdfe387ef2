# SPDX-License-Identifier: GPL-2.0
"""A script for drgn: print psi_system's raw fields as psiscope names them.

With the argument "later", print the mean time of reading them again, in ns.
"""
import sys
import time

from drgn.helpers.linux.cpumask import for_each_possible_cpu
from drgn.helpers.linux.percpu import per_cpu_ptr

SNAPSHOTS = 2000

system = prog["psi_system"]
# Whatever can be looked up once is.
shared = [system.total, system.avg, system.avg_total]
cpus = {}
for number in for_each_possible_cpu(prog):
    groupc = per_cpu_ptr(system.pcpu, number)
    cpus[number] = [groupc.times, groupc.times_prev, groupc.tasks,
                    groupc.state_start, groupc.state_mask]


def snapshot():
    return ([field.value_() for field in shared],
            {cpu: [field.value_() for field in fields] for cpu, fields in cpus.items()})


def line(key, enum, values):
    names = [name for name, _ in prog.type("enum " + enum).enumerators]
    print(key, *(f"{name.split('_', 1)[1].lower()}={value}"
                 for name, value in zip(names, values)))


def show():
    (total, avg, avg_total), percpu = snapshot()
    for name, row in zip(("avgs", "poll"), total):
        line("total." + name, "psi_states", row)
    for window, row in zip((10, 60, 300), zip(*avg)):
        line(f"avg.{window}", "psi_states", row)
    line("avg.total", "psi_states", avg_total)
    for cpu, (times, times_prev, tasks, start, mask) in percpu.items():
        line(f"cpu{cpu}.times", "psi_states", times)
        for name, row in zip(("avgs", "poll"), times_prev):
            line(f"cpu{cpu}.times_prev.{name}", "psi_states", row)
        line(f"cpu{cpu}.tasks", "psi_task_count", tasks)
        print(f"cpu{cpu}.state state_start={start} mask={mask}")


if sys.argv[1:] == ["later"]:
    began = time.thread_time_ns()
    for _ in range(SNAPSHOTS):
        snapshot()
    print((time.thread_time_ns() - began) // SNAPSHOTS)
else:
    show()
