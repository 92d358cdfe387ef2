// SPDX-License-Identifier: GPL-2.0
/* Probes for the bugs that Linux has had in PSI's files and boot options. See PROBE(). */
#include <errno.h>

#include "../steps/steps.h"

static int write_to_proc(const char *text)
{
	return write_text(open_file(ROOT, RES_IO, &privileged), text);
}

PROBE(write_of_no_bytes, "6fcca0fa4811", "a write of 0 bytes stores before its buffer",
	"files.a_write_of_no_bytes*")
{
	BOOT();
	EXPECT(write_to_proc("") == -EINVAL, "a lone NUL is accepted");
	expect_fault("*@(out of bounds|stack-buffer-underflow|stack-buffer-overflow)*");
	file_write(open_file(ROOT, RES_IO, &privileged), "", 0);
}

PROBE(buffer_one_byte_short, "4adcdcea717c", "a trigger of 31 characters loses its last",
	"files.good_triggers*")
{
	BOOT();
	conclude_lacking(!write_to_proc("some 00000150000 0000001000000") &&
			 write_to_proc("some 000000150000 0000001000000") == -EINVAL);
}

PROBE(files_with_psi_off, "3d817689a62c", "/proc/pressure is there although PSI is off",
	"files.the_command_line_decides*")
{
	BOOT(.psi = "0");
	conclude_lacking(tree->disabled() && proc_find(RES_IO));
}

PROBE(only_root_may_write, "6db12ee0456d",
	"the files in /proc/pressure have mode 444, so only root can make triggers there",
	"files.*has mode 444*")
{
	BOOT();
	for (int resource = 0; resource < RES_IRQ; resource++)
		EXPECT(proc_find(resource) && proc_find(resource)->mode == 0444, "not read-only");
	conclude_lacking(true);
}

PROBE(memory_with_pressure_off, "e2ad8ab04c5c",
	"cgroups get memory for their pressure under cgroup_disable=pressure",
	"files.without_cgroup_pressure*memory is allocated*")
{
	BOOT(.no_cgroup_pressure = true);
	group_make(ROOT, "a");
	conclude_lacking(live_allocations() > allocations_at_boot);
}

PROBE(irq_time_with_psi_off, "0c2924079f5a", "IRQ time is accounted although PSI is off",
	"files.with_psi_off*the clock has been read*")
{
	struct task *task;

	BOOT(.psi = "0");
	task = task_make(ROOT, 0);
	stall(task, MEM_SOME, MS);
	task_run(task);
	EXPECT(!clock_reads, "other hooks are at work too");
	task_interrupt(task, MS, NULL);
	conclude_lacking(clock_reads);
}
