/* SPDX-License-Identifier: GPL-2.0 */
/* The binary form of a snapshot: see Documentation/debugfs.rst. */
#ifndef PSISCOPE_CORE_BINARY_H
#define PSISCOPE_CORE_BINARY_H

#include "snapshot.h"

#define PSISCOPE_BINARY_MAGIC		"PSISCOPE"
#define PSISCOPE_BINARY_MAGIC_LEN	8
/* Magic, version, both record sizes and the number of CPUs. */
#define PSISCOPE_BINARY_PREFIX_SIZE	24
#define PSISCOPE_BINARY_HEADER_SIZE	424
#define PSISCOPE_BINARY_CPU_SIZE	144

/* In cgroups.bin, this comes before each path, with its NUL, and snapshot. */
struct psiscope_binary_group {
	__le64 id;
	__le64 parent;
	__le32 path_size;
	__le32 snapshot_size;
	__le32 truncated;
	__le32 zero;
};

/**
 * psiscope_binary_size() - the size of what psiscope_binary_write() writes
 * @nr_cpus: the snapshot's number of CPUs
 *
 * Return: bytes.
 */
static inline size_t psiscope_binary_size(u32 nr_cpus)
{
	return PSISCOPE_BINARY_HEADER_SIZE + (size_t)nr_cpus * PSISCOPE_BINARY_CPU_SIZE;
}

/**
 * psiscope_binary_write() - encode a snapshot
 * @data: room for psiscope_binary_size() bytes, at any alignment
 * @snap: the snapshot
 */
void psiscope_binary_write(void *data, const struct psiscope_snapshot *snap);

/**
 * psiscope_binary_peek() - learn an encoded snapshot's extent from its prefix
 * @data: its beginning
 * @len: the bytes at @data
 * @nr_cpus: set to its number of CPUs
 * @size: set to its size, which may be above @len
 *
 * Return: 0, -ENODATA if @len is short of the prefix, -ENOMSG for a wrong
 * magic, -EPROTONOSUPPORT for an unknown version, or -EBADMSG for impossible
 * sizes.
 */
int psiscope_binary_peek(const void *data, size_t len, u32 *nr_cpus,
			 size_t *size);

/**
 * psiscope_binary_read() - decode a snapshot
 * @snap: room for as many CPUs as psiscope_binary_peek() gave
 * @data: the encoded snapshot. Records that have grown are understood.
 * @len: the bytes at @data
 *
 * Return: 0, an error of psiscope_binary_peek(), -ENODATA if it is cut short,
 * or -EBADMSG if a field is out of range.
 */
int psiscope_binary_read(struct psiscope_snapshot *snap, const void *data,
			 size_t len);

#endif
