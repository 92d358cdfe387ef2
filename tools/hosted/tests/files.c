// SPDX-License-Identifier: GPL-2.0
/* Which files there are, and what they accept and refuse. Every read checks their text. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../steps/steps.h"

static struct group *boot_either_file(void)
{
	BOOT();
	return choose(2) ? group_make(ROOT, "a") : ROOT;
}

static const char *outcome(long result)
{
	return result < 0 ? strerrorname_np(-result) ?: "an unknown error" : "success";
}

static void expect_result(long result, int error)
{
	EXPECT(min(result, 0) == -error, "the result is %s, and must be %s", outcome(result),
	       outcome(-error));
}

static void expect_write(struct group *group, enum resource resource, const struct cred *cred,
			 const char *text, int error)
{
	struct handle *handle = open_file(group, resource, cred);

	expect_result(write_text(handle, text), error);
	file_close(handle);
	end_step();
}

static void expect_no_trigger(__poll_t mask)
{
	EXPECT(mask == (DEFAULT_POLLMASK | EPOLLERR | EPOLLPRI),
	       "poll() gives %#x, and must give POLLERR and POLLPRI beside readiness", mask);
}

TEST(proc_has_a_file_for_each_resource_that_anyone_may_write)
{
	int files;

	BOOT();
	files = tree->irq_time ? NR_RESOURCES : RES_IRQ;
	for (int resource = 0; resource < files; resource++) {
		const struct proc_dir_entry *entry = proc_find(resource);

		EXPECT(entry, "there is no /proc/pressure/%s", resource_names[resource]);
		/* Where only root can have triggers, it needs no mode for that. */
		EXPECT(entry->mode == 0666 || (entry->mode == 0444 && !tree->unprivileged),
		       "/proc/%s has mode %o, not 666", entry->path, entry->mode);
		EXPECT(entry->ops->proc_lseek, "/proc/%s cannot be rewound", entry->path);
	}
	EXPECT(!proc_entry(files + 1), "/proc has more than PSI's directory and %d files", files);
}

TEST(the_system_shows_no_cpu_full)
{
	BOOT();
	stall(task_make(ROOT, 0), CPU_FULL, 5 * SECOND);
	expect_stall(ROOT, CPU_SOME, 5 * SECOND);
	expect_stall(ROOT, CPU_FULL, 0);
}

TEST(a_total_can_pass_32_bits_of_microseconds)
{
	stall(boot_with_task(false), IO_SOME, 5000 * SECOND + 1999);
	expect_stall(ROOT, IO_SOME, 5000 * SECOND + 1999);
}

TEST(the_irq_file_says_when_interrupts_are_not_timed)
{
	char text[256];

	BOOT(.no_irq_time = true);
	if (!tree->irq_time || !tree->irq_time_switch)
		skip("this tree cannot tell that IRQ time accounting is off");
	stall(task_make(ROOT, 0), IRQ_FULL, 20 * MS);
	say("the irq file of / is read");
	expect_result(file_read(open_file(ROOT, RES_IRQ, NULL), text, sizeof(text)), EOPNOTSUPP);
}

TEST(the_command_line_decides_whether_psi_is_on)
{
	static const char *const values[] = { "", "1", "y", "0", "n" };
	int n = choose(ARRAY_SIZE(values));
	bool wanted;

	BOOT(.psi = values[n]);
	wanted = n ? n < 3 : !tree->default_off;
	EXPECT(tree->disabled() != wanted, "PSI must be %s", wanted ? "on" : "off");
	EXPECT(!!proc_entry(0) == wanted, "/proc/pressure must %sexist", wanted ? "" : "not ");
}

/* Every hook of the scheduler and of the cgroup core. */
static void exercise(struct group *group)
{
	struct task *task = task_make(group, 0);

	task_memstall(task, true);
	BLOCK(task, .iowait = true);
	pass(100 * MS);
	read_group(ROOT);
	task_wake(task, 1);
	task_migrate(task, 0);
	task_interrupt(task, MS, task_make(ROOT, 0));
	task_move(task, ROOT);
	task_memstall(task, false);
	pass(3 * PERIOD);
}

TEST(with_psi_off_no_hook_does_anything)
{
	struct seq_file seq = { };
	struct file file = { .f_cred = &privileged };
	struct kernfs_open_file of = { .file = &file };
	char text[] = "some 100000 1000000";
	void *trigger = NULL;
	bool needs_monitor;

	BOOT(.cpus = 2, .psi = "0");
	exercise(group_make(ROOT, "a"));
	EXPECT(!live_allocations(), "memory is allocated for a cgroup's pressure");
	EXPECT(!clock_reads, "the clock has been read %lu times", clock_reads);
	EXPECT(!ROOT->ledger->worker_runs, "the averaging worker has run");
	for (struct task *task = tasks; task; task = task->next)
		EXPECT(!task->core.psi_flags, "the state of %s is tracked", task->core.comm);

	say("the cgroup core shows, writes and polls a pressure file all the same");
	expect_result(tree->show(&seq, &ROOT->cgroup, RES_IO), EOPNOTSUPP);
	expect_no_trigger(tree->trigger_poll(&trigger, &file, NULL));
	trigger = tree->trigger_create(&ROOT->cgroup, text, RES_IO, &of, &needs_monitor);
	expect_result(PTR_ERR(trigger), EOPNOTSUPP);
}

TEST(without_cgroup_pressure_the_system_is_still_counted)
{
	struct group *group;
	int before;

	BOOT(.cpus = 2, .no_cgroup_pressure = true);
	before = live_allocations();
	group = group_make(ROOT, "a");
	EXPECT(live_allocations() == before, "memory is allocated for a cgroup's pressure");
	exercise(group);
	expect_stall(ROOT, IO_SOME, 100 * MS);
}

TEST(good_triggers_are_accepted)
{
	static const char *const texts[] = {
		"some 150000 1000000", "full 50000 1000000\n", "some 1 500000", "some 1 9999999",
		"full 500000 500000", "some 10000000 10000000", "some   150000\t1000000",
		/* The longest that /proc/pressure has always had room for. */
		"some 000000150000 0000001000000",
	};
	struct group *group = boot_either_file();

	for (int i = 0; i < ARRAY_SIZE(texts); i++)
		expect_write(group, i % RES_IRQ, &privileged, texts[i], 0);
}

TEST(bad_triggers_are_refused)
{
	static const char *const texts[] = {
		"", "\n", "some", "some 150000", "full 150000", "half 150000 1000000",
		"SOME 150000 1000000", "some x y", "some 150000 x", "150000 1000000",
		"some 0 1000000", "some 0 0", "some 1 0", "some 1000001 1000000",
		"some 1 10000001", "some -1 1000000", "some 1 -1000000", "some 1 4294967295",
		"some 1,1000000", "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
	};
	struct group *group = boot_either_file();

	for (int i = 0; i < ARRAY_SIZE(texts); i++)
		expect_write(group, i % RES_IRQ, &privileged, texts[i], EINVAL);
}

TEST(the_irq_file_takes_only_full)
{
	struct group *group = boot_either_file();

	need_state(IRQ_FULL);
	expect_write(group, RES_IRQ, &privileged, "some 100000 1000000", EINVAL);
	expect_write(group, RES_IRQ, &privileged, "full 100000 1000000", 0);
}

TEST(an_unprivileged_window_is_a_multiple_of_two_seconds)
{
	struct group *group = boot_either_file();
	char text[32];

	if (!tree->unprivileged)
		skip("this tree has no unprivileged triggers");
	for (int seconds = 1; seconds <= 12; seconds++) {
		snprintf(text, sizeof(text), "some 100000 %d000000", seconds);
		expect_write(group, RES_IO, &unprivileged, text,
			     seconds % 2 || seconds > 10 ? EINVAL : 0);
	}
	expect_write(group, RES_IO, &unprivileged, "some 100000 2000001", EINVAL);
}

/* So that a file can be opened for a confined process, and root cannot be tricked into writing. */
TEST(privilege_is_that_of_whoever_opened_the_file)
{
	bool opened_with = choose(2);
	struct group *group = boot_either_file();
	struct handle *handle;

	if (!tree->unprivileged)
		skip("this tree has no unprivileged triggers");
	handle = open_file(group, RES_IO, opened_with ? &privileged : &unprivileged);
	if (opened_with) {
		say("the next write comes from a process without that capability");
		caller.core.cred = &unprivileged;
	} else {
		say("the next write comes from a process with that capability");
		caller.core.cred = &privileged;
	}
	if (choose(2)) {
		say("or rather, from one that has it in a user namespace of its own");
		caller.core.cred = &in_user_namespace;
	}
	expect_result(write_text(handle, "some 100000 1000000"), opened_with ? 0 : EINVAL);
}

/* For a user namespace in a tree with unprivileged triggers, see defects.c. */
TEST(a_real_time_monitor_takes_privilege)
{
	const struct cred *cred = choose(2) ? &in_user_namespace : &unprivileged;
	struct handle *handle;

	BOOT();
	if (cred == &in_user_namespace && tree->unprivileged)
		return;
	if (!(proc_find(RES_IO)->mode & 0002))
		return;
	caller.core.cred = cred;
	handle = file_open(NULL, RES_IO, cred);
	if (IS_ERR(handle))
		expect_result(PTR_ERR(handle), EPERM);
	else
		expect_result(write_text(handle, "some 100000 1000000"), EINVAL);
}

TEST(a_write_of_no_bytes_or_from_a_bad_address_is_refused)
{
	struct handle *handle;

	BOOT();
	handle = open_file(ROOT, choose(RES_IRQ), &privileged);
	say("0 bytes are written to a file in /proc/pressure");
	expect_result(file_write(handle, "", 0), EINVAL);
	say("20 bytes are written from an address that is not mapped");
	expect_result(file_write(handle, BAD_ADDRESS, 20), EFAULT);
}

TEST(a_write_of_any_length_stays_in_bounds)
{
	char bytes[300];

	BOOT();
	memset(bytes, ' ', sizeof(bytes));
	memcpy(bytes, "some", 4);
	say("\"some\" is written to /proc/pressure/io with ever more spaces, and no NUL");
	for (size_t size = 1; size <= sizeof(bytes); size++) {
		struct handle *handle = open_file(ROOT, RES_IO, &privileged);

		expect_result(file_write(handle, bytes, size), EINVAL);
		file_close(handle);
	}
}

TEST(a_file_holds_one_trigger)
{
	struct handle *handle;
	struct watch *watch;

	BOOT();
	handle = open_file(ROOT, RES_IO, &privileged);
	expect_result(write_text(handle, "nonsense"), EINVAL);
	expect_result(write_text(handle, "some 100000 1000000"), 0);
	watch = watch_file(handle, (struct watch){ .threshold = 100 * MS, .window = SECOND });
	expect_result(write_text(handle, "some 900000 1000000"), EBUSY);
	stall(task_make(ROOT, 0), IO_SOME, 400 * MS);
	expect_events(watch, 1, 1);
}

TEST(a_file_with_a_trigger_can_still_be_read)
{
	char text[256];

	BOOT();
	EXPECT(file_read(arm(ROOT, IO_SOME, 100 * MS, SECOND, &privileged)->handle, text,
			 sizeof(text)) > 0 && !strncmp(text, "some avg10=0.00 ", 16),
	       "it reads as \"%s\"", text);
}

TEST(polling_a_file_without_a_trigger_is_an_error)
{
	expect_no_trigger(file_poll(open_file(boot_either_file(), RES_IO, NULL)));
}
