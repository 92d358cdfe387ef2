// SPDX-License-Identifier: GPL-2.0
/* A key is what the seq_file has as its private data: see the module's kernel/owners.c. */
#include "owners.h"
#include "tasks.h"

#define FDS_AT_ONCE	64
/* sysctl_nr_open cannot be raised much further. */
#define FDS_MAX		(1U << 30)

/* @files is the table of the task before, which its threads share. */
struct search {
	source_owner_fn *fn;
	void *arg;
	u64 files;
};

/* Any file may have private data, but only a seq_file there points back to it. */
static u64 key_of(struct kernel *k, u64 file)
{
	const struct schema *s = &k->schema;
	u64 seq, back, key;

	if (!file || kernel_get(k, file, &s->file.private_data, &seq) || !seq ||
	    kernel_get(k, seq, &s->file.seq_file, &back) || back != file ||
	    kernel_get(k, seq, &s->file.seq_private, &key))
		return 0;
	return key;
}

static int search_task(struct kernel *k, u64 task, void *arg)
{
	const struct schema *s = &k->schema;
	struct search *search = arg;
	u64 files, table, nr, array, pid, leader;
	struct psiscope_owner owner = {};

	if (kernel_get(k, task, &s->file.files, &files))
		return -1;
	if (!files || files == search->files)
		return 0;
	search->files = files;
	if (kernel_get(k, files, &s->file.fdt, &table) ||
	    kernel_get(k, table, &s->file.max_fds, &nr) ||
	    kernel_get(k, table, &s->file.fd, &array) || kernel_get(k, task, &s->file.tgid, &pid) ||
	    kernel_get(k, task, &s->file.leader, &leader) ||
	    kernel_string(k, leader + s->task.comm.offset, owner.comm, sizeof(owner.comm)))
		return -1;
	if (nr > FDS_MAX)
		return fail("process %llu has room for %llu files", pid, nr);

	owner.pid = pid;
	for (u64 first = 0; first < nr; first += FDS_AT_ONCE) {
		__le64 file[FDS_AT_ONCE] = {};

		if (kernel_read(k, array + first * sizeof(*file), file,
				MIN(nr - first, FDS_AT_ONCE) * sizeof(*file)))
			return -1;
		for (int i = 0; i < FDS_AT_ONCE; i++) {
			owner.fd = first + i;
			owner.key = key_of(k, le64_to_cpu(file[i]));
			if (owner.key)
				search->fn(&owner, search->arg);
		}
	}
	return 0;
}

int owners_walk(struct kernel *k, source_owner_fn *fn, void *arg)
{
	struct search search = { fn, arg, 0 };
	bool blurred;

	return schema_load(&k->schema, k->btf, SCHEMA_FILES) ?:
	       tasks_walk(k, search_task, &search, &blurred);
}
