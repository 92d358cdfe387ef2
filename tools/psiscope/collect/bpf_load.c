// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bpf_load.h"
#include "host/host.h"
#include "util/capability.h"
#include "util/util.h"

/* Tasks that have stalled in the last few seconds, or exited since the last read, need slots. */
#define LEAST_SLOTS	8192
#define SLOTS_PER_CPU	256
#define MOST_SLOTS	65536

static bool has_function(const struct btf *btf, const char *name)
{
	return btf__find_by_name_kind(btf, name, BTF_KIND_FUNC) > 0;
}

/* The number of a tracepoint's arguments, or -1 if there is no such tracepoint. */
static int tracepoint_arguments(const struct btf *btf, const char *name)
{
	char type_name[64];
	const struct btf_type *type;
	int id;

	snprintf(type_name, sizeof(type_name), "btf_trace_%s", name);
	id = btf__find_by_name_kind(btf, type_name, BTF_KIND_TYPEDEF);
	if (id < 0)
		return -1;
	/* It names a pointer to a function, whose first parameter is the probe's own. */
	type = btf__type_by_id(btf, btf__type_by_id(btf, id)->type);
	return btf_vlen(btf__type_by_id(btf, type->type)) - 1;
}

/* Aim @program at its own function if the kernel has that, or else at the @older one. */
static void choose_function(struct bpf_program *program, const struct btf *btf, const char *older)
{
	const char *own = strchr(bpf_program__section_name(program), '/') + 1;

	if (has_function(btf, own))
		return;
	if (older && has_function(btf, older))
		bpf_program__set_attach_target(program, 0, older);
	else
		bpf_program__set_autoload(program, false);
}

static void leave_out_io(struct programs *programs)
{
	bpf_program__set_autoload(programs->progs.on_dirty, false);
	bpf_program__set_autoload(programs->progs.on_queue, false);
	bpf_program__set_autoload(programs->progs.on_queue_after_queue, false);
	bpf_program__set_autoload(programs->progs.after_limit, false);
	bpf_program__set_autoload(programs->progs.on_release, false);
}

static void choose_io_hooks(struct programs *programs, const struct btf *btf)
{
	int arguments = tracepoint_arguments(btf, "block_bio_queue");

	if (arguments < 0) {
		leave_out_io(programs);
		return;
	}
	bpf_program__set_autoload(programs->progs.on_queue, arguments == 1);
	bpf_program__set_autoload(programs->progs.on_queue_after_queue, arguments != 1);
	if (tracepoint_arguments(btf, "writeback_dirty_folio") < 0)
		bpf_program__set_attach_target(programs->progs.on_dirty, 0, "writeback_dirty_page");
	choose_function(programs->progs.after_limit, btf, "blk_throtl_bio");
	choose_function(programs->progs.on_release, btf, "submit_bio_noacct");
}

static void size_maps(struct programs *programs)
{
	int cpus = libbpf_num_possible_cpus();
	u32 nr = LEAST_SLOTS;

	while (nr < MIN(cpus * SLOTS_PER_CPU, MOST_SLOTS))
		nr *= 2;
	programs->rodata->nr_slots = nr;
	bpf_map__set_max_entries(programs->maps.slots, nr);
	bpf_map__set_max_entries(programs->maps.accounts, nr + 1);
	bpf_map__set_max_entries(programs->maps.logs, cpus);
}

static struct programs *load(const struct btf *btf, bool with_io)
{
	struct programs *programs = programs__open();
	int err;

	if (!programs)
		return NULL;
	size_maps(programs);
	choose_function(programs->progs.before_unthrottle, btf, NULL);
	choose_function(programs->progs.on_unthrottle, btf, NULL);
	if (with_io)
		choose_io_hooks(programs, btf);
	else
		leave_out_io(programs);

	err = programs__load(programs);
	if (!err)
		return programs;
	programs__destroy(programs);
	errno = -err;
	return NULL;
}

static void explain_refusal(void)
{
	int cause = errno;
	const char *hint = "";

	if (strstr(text_file(AT_FDCWD, "/sys/kernel/security/lockdown"), "[confidentiality]"))
		hint = "; it is locked down for confidentiality";
	else if (cause == EPERM)
		hint = "; a container may forbid them, and Linux 5.10 needs: ulimit -l 32768";
	set_failure("the kernel refuses the BPF programs: %s%s", strerror(cause), hint);
}

/* The block layer changes more often than PSI does, and the stalls are worth having without it. */
static struct programs *load_for_kernel(void)
{
	struct btf *btf = btf__parse_raw("/sys/kernel/btf/vmlinux");
	struct programs *programs = NULL;

	if (!btf) {
		set_failure("BPF needs the kernel's BTF, from CONFIG_DEBUG_INFO_BTF: %m");
		return NULL;
	}
	if (!has_function(btf, "psi_task_change")) {
		set_failure("this kernel has no psi_task_change() for BPF to attach to");
	} else {
		programs = load(btf, true);
		if (!programs)
			programs = load(btf, false);
		if (!programs)
			explain_refusal();
	}
	btf__free(btf);
	return programs;
}

static struct text_range text_of(const struct functions *functions, const char *function)
{
	return (struct text_range){ functions_start(functions, function),
				    functions_end(functions, function) };
}

static void tell_addresses(struct programs *programs, const struct functions *functions)
{
	programs->bss->scheduler_text = (struct text_range){
		functions_start(functions, "__sched_text_start"),
		functions_start(functions, "__sched_text_end"),
	};
	programs->bss->memstall_enter_text = text_of(functions, "psi_memstall_enter");
	programs->bss->memstall_leave_text = text_of(functions, "psi_memstall_leave");
}

/* The program runs for each task as its iterator is read, and prints nothing. */
static int seed(struct programs *programs)
{
	ssize_t got = -1;
	int fd = -1;
	char none;

	programs->links.seed = bpf_program__attach(programs->progs.seed);
	if (programs->links.seed)
		fd = bpf_iter_create(bpf_link__fd(programs->links.seed));
	if (fd >= 0) {
		do
			got = read(fd, &none, sizeof(none));
		while (got < 0 && (errno == EAGAIN || errno == EINTR));
		close(fd);
	}
	if (got < 0)
		return fail("BPF cannot walk the tasks: %m");
	return 0;
}

int hooks_start(struct hooks *hooks)
{
	struct rlimit memlock;

	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return fail("BPF needs root, or CAP_BPF with CAP_PERFMON");

	/* Linux 5.10 counts the maps against this limit. A command must not inherit it. */
	getrlimit(RLIMIT_MEMLOCK, &memlock);
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ memlock.rlim_max, memlock.rlim_max });
	if (!getenv("PSISCOPE_BPF_LOG"))
		libbpf_set_print(NULL);
	hooks->programs = load_for_kernel();
	setrlimit(RLIMIT_MEMLOCK, &memlock);
	if (!hooks->programs || keeper_start(&hooks->keeper, hooks->programs))
		return -1;

	functions_read(&hooks->functions);
	tell_addresses(hooks->programs, &hooks->functions);
	if (keeper_await(&hooks->keeper))
		return -1;
	return seed(hooks->programs);
}

void hooks_end(struct hooks *hooks)
{
	keeper_end(&hooks->keeper);
	programs__destroy(hooks->programs);
	functions_free(&hooks->functions);
}
