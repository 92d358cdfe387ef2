/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Settings that seldom change and have no counters. A cause may rest on one, and a command has
 * to start from them. Recordings go by the numbers of these enumerators, so add only at their ends.
 */
#ifndef PSISCOPE_TUNING_H
#define PSISCOPE_TUNING_H

#include "evidence.h"

enum controller {
	CONTROLLER_CPU,
	CONTROLLER_CPUSET,
	CONTROLLER_MEMORY,
	CONTROLLER_IO,
	CONTROLLER_PIDS,
	NR_CONTROLLERS
};

/* Ends in NULL. */
extern const char *const controller_names[NR_CONTROLLERS + 1];

/* The weight of a cgroup that sets none, and of each kernel thread. */
#define USUAL_WEIGHT	100

/* Each is 0 where it does not exist. */
enum tunable {
	CONTROLLERS,		/* a bit for each that the cgroup has */
	CPU_WEIGHT,
	IO_WEIGHT,
	MEMORY_LOW,
	MEMORY_MIN,
	/* Only the machine has these. */
	RT_RUNTIME_US,		/* 0 if real-time tasks have no limit */
	RT_PERIOD_US,
	DIRTY_BYTES,
	DIRTY_RATIO,
	MULTI_GEN_LRU,		/* not 0 if that is how the kernel reclaims */
	/* And only a cgroup this. */
	PIDS_MAX,
	NR_TUNABLES
};

/* A tunable whose file says "max". This is more than any machine has. */
#define TUNED_TO_MAX	(U64_MAX >> 8)

/**
 * struct disk_tuning - what is set for one whole disk, in a cgroup or on the machine
 * @number: "major:minor"
 * @latency_us: for a cgroup: its target in io.latency, or 0
 * @has_cost: for the machine: whether io.cost is on
 * @encrypts: for the machine: whether it is a layer of dm-crypt
 * @lower: for the machine: the numbers of the disks just below it, each with a space after it
 * @best: for the machine: the most that it is known to have done in a second of being busy
 */
struct disk_tuning {
	char number[DEVICE_LEN];
	u64 latency_us;
	bool has_cost;
	bool encrypts;
	char lower[LIMIT_LEN];
	u64 best[NR_IO_RATES];
};

/**
 * struct tuning - of a cgroup; for the root, of the machine. Start it zeroed, and free @disks.
 * @known: whether it has been read
 * @value: by enum tunable
 * @cpus: its cpuset.cpus; for the machine, the CPUs that are isolated. Or "".
 * @effective: its cpuset.cpus.effective, or ""; for the machine, the CPUs that are online
 * @disks: those that have a setting; for the machine, all that have been busy
 * @nr_disks: their number
 */
struct tuning {
	bool known;
	u64 value[NR_TUNABLES];
	char cpus[CPUS_LEN];
	char effective[CPUS_LEN];
	struct disk_tuning *disks;
	size_t nr_disks;
};

/* The disk with this "major:minor", or NULL. */
struct disk_tuning *tuning_disk(const struct tuning *tuning, const char *number);
/* Whether the disk @number lies just below @disk. */
bool disk_rests_on(const struct disk_tuning *disk, const char *number);
void tuning_copy(struct tuning *to, const struct tuning *from);

#endif
