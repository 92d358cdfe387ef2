// SPDX-License-Identifier: GPL-2.0
/* The views of all cgroups, and of one. */
#include "../core/binary.h"
#include "../core/format.h"
#include "../kernel/capture.h"
#include "../kernel/groups.h"
#include "files.h"

/* An escape is four bytes long. */
#define ESCAPED_PATH_MAX	(4UL * PATH_MAX)

struct cgroups_state {
	struct psiscope_ref ref;
	char path[PATH_MAX];
};

static size_t record_size(u32 nr_cpus)
{
	return PSISCOPE_LINE_MAX + ESCAPED_PATH_MAX + psiscope_format_size(nr_cpus);
}

static void put_record(struct psiscope_reader *reader)
{
	struct cgroups_state *state = reader->state;
	struct psiscope_group record;

	psiscope_ref_describe(&state->ref, &record, state->path);
	psiscope_capture(reader->snap, state->ref.group, &reader->budget);
	psiscope_format_group(&reader->text, &record, reader->snap);
}

static int cgroups_next(struct psiscope_reader *reader)
{
	struct cgroups_state *state = reader->state;

	if (!psiscope_next_group(&state->ref))
		return 0;
	put_record(reader);
	return 1;
}

static size_t binary_size(u32 nr_cpus)
{
	return sizeof(struct psiscope_binary_group) + PATH_MAX + psiscope_binary_size(nr_cpus);
}

static int binary_next(struct psiscope_reader *reader)
{
	struct cgroups_state *state = reader->state;
	struct psiscope_text *text = &reader->text;
	struct psiscope_binary_group head;
	struct psiscope_group group;
	size_t path_size, snap_size;

	if (!psiscope_next_group(&state->ref))
		return 0;
	psiscope_ref_describe(&state->ref, &group, state->path);
	psiscope_capture(reader->snap, state->ref.group, &reader->budget);
	path_size = strlen(group.path) + 1;
	snap_size = psiscope_binary_size(reader->snap->nr_cpus);
	head = (struct psiscope_binary_group) {
		.id = cpu_to_le64(group.id),
		.parent = cpu_to_le64(group.parent),
		.path_size = cpu_to_le32(path_size),
		.snapshot_size = cpu_to_le32(snap_size),
		.truncated = cpu_to_le32(group.truncated),
	};

	memcpy(text->data + text->len, &head, sizeof(head));
	text->len += sizeof(head);
	memcpy(text->data + text->len, group.path, path_size);
	text->len += path_size;
	psiscope_binary_write(text->data + text->len, reader->snap);
	text->len += snap_size;
	return 1;
}

static void cgroups_stop(struct psiscope_reader *reader)
{
	struct cgroups_state *state = reader->state;

	psiscope_ref_put(&state->ref);
}

static int cgroup_next(struct psiscope_reader *reader)
{
	struct cgroups_state *state = reader->state;

	if (!psiscope_ref_by_id(&state->ref, reader->index))
		return -ENOENT;
	put_record(reader);
	psiscope_ref_put(&state->ref);
	return 0;
}

const struct psiscope_view psiscope_cgroups_view = {
	.name		= "cgroups",
	.needs		= PSISCOPE_HAS_CGROUPS,
	.state_size	= sizeof(struct cgroups_state),
	.record_size	= record_size,
	.next		= cgroups_next,
	.stop		= cgroups_stop,
};

const struct psiscope_view psiscope_cgroups_binary_view = {
	.name		= "cgroups.bin",
	.needs		= PSISCOPE_HAS_CGROUPS,
	.state_size	= sizeof(struct cgroups_state),
	.record_size	= binary_size,
	.next		= binary_next,
	.stop		= cgroups_stop,
};

const struct psiscope_view psiscope_cgroup_view = {
	.name		= "cgroup",
	.needs		= PSISCOPE_HAS_CGROUPS,
	.indexed	= true,
	.state_size	= sizeof(struct cgroups_state),
	.record_size	= record_size,
	.next		= cgroup_next,
};
