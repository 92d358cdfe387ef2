/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream of frames from any source. A recorder may run for ever, so each collector reads only
 * what has been at work. All that return an int give 0, or the result of fail(). Times are in ns.
 */
#ifndef PSISCOPE_COLLECT_H
#define PSISCOPE_COLLECT_H

#include "accountant.h"
#include "host/host.h"
#include "host/kernel_log.h"
#include "model/interval.h"
#include "source/source.h"

/* A search gets this long, and is repeated after so many times as long as it took, or this soon. */
#define SEARCH_NS	(200 * NSEC_PER_MSEC)
#define SEARCH_PART	2000
#define SEARCH_EVERY_NS	(5ULL * NSEC_PER_SEC)
/* A cgroup or a thread runs much from this part of a CPU, in hundredths of a percent. */
#define RUNS_MUCH	1000
/* A frame names so many of the processes that do most I/O. */
#define BUSIEST		8

enum scope {
	SCOPE_ALONE,	/* the pressure of the chosen cgroup, and nothing else */
	SCOPE_ALL,	/* every cgroup, with the evidence */
	SCOPE_STALLED,	/* the same; but of very many cgroups, only those that are seen to stall */
};

/**
 * struct plan - what to collect
 * @scope: how much
 * @top: leave out the cgroups that are neither above nor below this path; or NULL
 * @stalls: who gives the tasks' stalls, or NULL; it must outlast the collector
 * @all_cpus: whether every cgroup gets all its CPUs, and not only the chosen one
 * @named_stalls: about how many stalls of tasks a frame names; 0 for the usual number
 * @start: the time to give the first frame, or 0 for that of the source
 */
struct plan {
	enum scope scope;
	const char *top;
	struct accountant *stalls;
	bool all_cpus;
	size_t named_stalls;
	u64 start;
};

/**
 * struct collected - what is kept of one cgroup from one frame to the next
 * @snap: its latest snapshot
 * @remainder: the parts of a microsecond that its growth has yet to show
 * @met: whether the sweep under way has met it
 * @born: whether it was made in this frame
 * @busy: the non-idle time of its CPUs in this frame; where that is unknown, its stall
 * @at_work: whether it stalled or was busy, when that was last decided
 * @needed: whether a cgroup below it is at work in this frame
 * @pressed: whether it is under a memory limit that was hit in this frame
 * @rival_by: while it may be in another's way, the files that tell how much: READ_IO and its like
 * @cpu_read_in: the number of the frame in which its cpu.stat was last read
 * @io_read_in: and its io.stat
 * @tuning_due: the number of the first frame in which its tuning is read anew
 * @stalled_in: and that of the latest in which it had a sizeable stall, or 0
 * @label_tries: how often its container's name has been looked for
 * @has_run: whether it was busy since its size was last looked at
 * @is_resizing: whether that size had moved then
 * @dir_watch: the watch on its directory; 0 before there is one, or -1 if there can be none
 * @pids_watch: likewise for its pids.events
 * @rereads: in how many frames, this one included, all of its files are read because of those
 * @reading: its files' running totals
 * @files: those files, which stay open while it is at work
 */
struct collected {
	struct psiscope_snapshot *snap;
	u64 remainder[PSISCOPE_NR_STALLS];
	bool met;
	bool born;
	u64 busy;
	bool at_work;
	bool needed;
	bool pressed;
	u32 rival_by;
	u64 cpu_read_in;
	u64 io_read_in;
	u64 tuning_due;
	u64 stalled_in;
	int label_tries;
	bool has_run;
	bool is_resizing;
	int dir_watch;
	int pids_watch;
	int rereads;
	struct usage reading;
	struct kept_files files;
};

/**
 * struct activity - what the machine's files last said of its tasks and CPUs
 * @active: how many tasks are runnable or in iowait
 * @last_pid: the latest pid that was handed out
 * @cpus: by their ids: the @total time for which each has been idle, and that in the latest frame
 * @nr_cpus: their number
 * @isolated: those among which the kernel moves no tasks
 */
struct activity {
	u64 active;
	u32 last_pid;
	struct idleness {
		u64 total;
		u64 idle;
	} *cpus;
	size_t nr_cpus;
	cpu_set_t isolated;
};

/**
 * struct rivals - the search for those who fill a CPU or a disk
 * @next_search: when the next is due, by CLOCK_MONOTONIC
 * @searches: how many there have been since anything began to stall
 * @has_any: whether some cgroup may have its @rival_by set
 */
struct rivals {
	u64 next_search;
	int searches;
	bool has_any;
};

/* The totals of all processes by rising pid, and the @busiest, which are read in each frame. */
struct process_io {
	struct io_totals *list;
	size_t nr;
	struct ids busiest;
};

/**
 * struct sleepers - the search for tasks in state D
 * @watched: those that are read in each frame
 * @walk: a walk over all threads, which goes on while the load is unexplained
 * @load: the load average when it was last looked at
 * @load_at: and when that was
 * @active: the sum of the counts of active tasks since then
 * @counts: how many counts that is
 * @tolerated: the excess of load for which a whole walk has found nobody
 * @tolerated_at: and when it did
 * @last_pid: the latest pid that has been looked at
 */
struct sleepers {
	struct ids watched;
	struct task_walk walk;
	u64 load;
	u64 load_at;
	u64 active;
	u64 counts;
	u64 tolerated;
	u64 tolerated_at;
	u32 last_pid;
};

/**
 * struct collector - start it with collector_open()
 * @src: the source
 * @chosen: the cgroup that the frames are for
 * @plan: what is collected
 * @frame: the latest frame
 * @frames: how many there have been
 * @thorough: whether the frame under way reads all that can be read
 * @clock: the source's, at the latest frame; or 0
 * @opened: whether the sweep under way has opened a frame
 * @swept_at: when the latest sweep ended, by CLOCK_MONOTONIC
 * @lag: by how much its last cgroup was read after its first
 * @interval: room for measuring a cgroup
 * @stalls: that of the plan
 * @sightings: what the looks at the tasks have found since the latest frame
 * @next_look: when the next may be taken unasked
 * @hierarchy: this machine's cgroups. This and the rest serve a source with HAS_COUNTERS.
 * @crowd: the number of cgroups, if only those that stall are followed; or 0
 * @wanted: the cgroups that are about to be followed, with paths of their own
 * @nr_wanted: their number
 * @machine: the machine's files in /proc
 * @activity: what they last said
 * @young_tasks: a tsearch() tree of the tasks that were needed lately
 * @old_tasks: those from before, which are dropped when @young_tasks takes their place
 * @unread_tasks: whether there was no time to read every task at the start
 * @own_time: the CPU time that this process had used at the latest frame
 * @sleepers: the search for tasks in state D
 * @rivals: the search for the users of CPUs and disks
 * @process_io: the I/O of processes, as far as that has been read
 * @largest: the largest processes, at the latest search for them
 * @nr_short: how many cgroups were short of memory in the latest frame
 * @next_search: when the next search for the largest is due
 * @kernel_log: the kernel's log, or NULL
 * @inotify: tells of the cgroups' files, or is -1
 * @nr_watched: of how many cgroups
 */
struct collector {
	struct source *src;
	const struct psiscope_group *chosen;
	struct plan plan;
	struct frame frame;
	u64 frames;
	bool thorough;
	u64 clock;
	bool opened;
	u64 swept_at;
	u64 lag;
	struct interval interval;
	struct accountant *stalls;
	struct sightings sightings;
	u64 next_look;

	struct hierarchy hierarchy;
	u64 crowd;
	struct psiscope_group *wanted;
	size_t nr_wanted;
	struct kept_files machine;
	struct activity activity;
	void *young_tasks;
	void *old_tasks;
	bool unread_tasks;
	u64 own_time;
	struct sleepers sleepers;
	struct rivals rivals;
	struct process_io process_io;
	struct threads largest;
	size_t nr_short;
	u64 next_search;
	struct kernel_log *kernel_log;
	int inotify;
	size_t nr_watched;
};

/* collector.c. A recording of all cgroups gives its own frames, whatever the plan. */
void collector_open(struct collector *c, struct source *src, const struct psiscope_group *chosen,
		    const struct plan *plan);
void collector_close(struct collector *c);

/*
 * Set *@frame to the frame that ends now, or to NULL if no time has passed. It lasts until the
 * next. One that is @thorough takes longer, and is for the end of a short run.
 */
int collect(struct collector *c, bool thorough, const struct frame **frame);

/* Look at the tasks' PSI flags, if the source has them. The next frame has what was seen. */
int collect_look(struct collector *c);

static inline bool collects(const struct collector *c, u32 evidence)
{
	return c->frame.setting.has & evidence;
}

/* A cgroup's pressure in the frame under way, in hundredths of a percent. */
static inline u32 collected_level(const struct collector *c, const struct track *track,
				  enum psiscope_state state)
{
	return ratio(track->growth[state], c->frame.elapsed);
}

/* pressure.c. A sweep opens the next frame, unless no time has passed. */
int pressure_sweep(struct collector *c);
/* Add the cgroups that are wanted to the frame under way, and then those above them. */
int pressure_follow_wanted(struct collector *c);
void collected_free(struct collector *c, struct track *track);

/* crowd.c: which cgroups to follow, if there are too many. */
void crowd_want(struct collector *c, const struct psiscope_group *group);
void crowd_want_path(struct collector *c, const char *path);
void crowd_want_cgroup_of(struct collector *c, u32 tid);
void crowd_want_stalled(struct collector *c, const struct stalls *stalls);

/* stalls.c */
int stalls_collect(struct collector *c);
/* The track that gets what the tasks of cgroup @id did, or NULL if it is left out. */
struct track *track_for_tasks(const struct collector *c, u64 id);

/* traffic.c */
int traffic_collect(struct collector *c);

/* usage_files.c: which of a cgroup's files to read. */
enum {
	READ_CPU	= BIT(0),
	READ_SIZE	= BIT(1),	/* of its memory */
	READ_MEMORY	= BIT(2),	/* the rest of that controller's */
	READ_IO		= BIT(3),
	READ_SETTINGS	= BIT(4),
	READ_ALL	= BIT(5) - 1,
	READ_HELD	= BIT(5),	/* with READ_CPU, for CPU_HELD_US */
};

/* Bring those running totals in @reading up to date. Returns false if they could not be read. */
bool read_cgroup_files(struct usage *reading, struct kept_files *files, u32 which);
/* The same for the machine. @files starts zeroed. */
void read_machine_files(struct usage *reading, struct kept_files *files, struct activity *activity,
			u32 which);
/* How many cgroups are below the one at @dir. */
u64 read_descendants(int dir);

/* uses.c: fill in @usage->use from memory.stat, or from /proc/vmstat and /proc/meminfo. */
void uses_of_cgroup(struct usage *usage, const char *stat);
void dirty_allowed(struct usage *usage, const char *vmstat);
void uses_of_machine(struct usage *usage, const char *meminfo);

/* tuning.c: the settings of the cgroups that are at work, and the names of containers. */
void tunings_collect(struct collector *c);

/* usage.c */
void usages_collect(struct collector *c);
/* Whether a cgroup has used a tenth of a CPU in this frame. */
bool track_runs_much(const struct collector *c, const struct track *track);
/* When a search is due again that began at @began and has just ended, by CLOCK_MONOTONIC. */
u64 next_search_after(u64 began);
/* Whether any cgroup has a sizeable stall in @state. */
bool some_cgroup_stalls(const struct collector *c, enum psiscope_state state);
void usage_collect(struct collector *c, struct track *track, u32 which);
/* One file of a cgroup, as text_file() gives it. The frame does not get it. */
const char *usage_peek(const struct collector *c, const struct track *track, const char *name);

/* watches.c: set @rereads of the cgroups whose limits were written, or have refused a fork. */
void watches_collect(struct collector *c);
void watches_remove(struct collector *c, const struct collected *collected);

/* events.c: OOM kills, and what else the kernel logs. */
void events_collect(struct collector *c);

/* threads.c: what /proc tells of the tasks that stall. */
void threads_begin(struct collector *c);
void threads_collect(struct collector *c);

/**
 * struct known_task - a task that has been read before
 * @task: its latest reading
 * @change: what that reading added to the one before
 * @frame: the number of the frame in which it was taken
 * @read_at: and the time, by CLOCK_BOOTTIME
 * @process: the pid of its process, or 0 until that is needed
 * @patience: for how many more frames it is watched without being found blocked
 * @looks: while it is watched, how often its state has been looked at in this frame
 * @blocked_looks: and how often that was D
 * @wchan: where it then slept, or ""
 * @wchan_lead: by how many looks that leads all other functions
 */
struct known_task {
	struct task task;
	struct thread change;
	u64 frame;
	u64 read_at;
	u32 process;
	int patience;
	u32 looks;
	u32 blocked_looks;
	char wchan[SITE_LEN];
	u32 wchan_lead;
};

/* tasks.c. Each gives NULL if there is none. A task is read at most once in a frame. */
struct known_task *task_recall(struct collector *c, u32 tid);
struct known_task *task_measure(struct collector *c, u32 tid);
/* The same with a reading that has been taken already. */
struct known_task *task_note(struct collector *c, struct task *task);
/* Its process, if that has other threads, or 0. A process that is new to the frame is put in it. */
u32 task_tell_process(struct collector *c, struct known_task *known, u64 cgroup);
/* Put @thread in the frame. Its cgroup is filled in if it is 0. */
void task_tell(struct collector *c, struct thread *thread);
/* Now and then, forget the tasks that have not been needed; with @all, forget them all. */
void tasks_age(struct collector *c, bool all);

/* sleepers.c */
void sleepers_watch(struct collector *c, struct known_task *known);
void sleepers_watch_stalled(struct collector *c);
/* Look at the states of those that are watched, between two frames. */
void sleepers_look(struct collector *c);
void sleepers_collect(struct collector *c);

/* affinity.c: note in @thread how much of @wait, ns, passed beside a CPU that it cannot get to. */
void affinity_measure(const struct collector *c, struct thread *thread, u64 wait);
/* Whether any CPU was idle for long enough in this frame. */
bool some_cpu_is_idle(const struct collector *c);

/* rivals.c: those who fill the CPUs or a disk need not stall themselves. */
int rivals_collect(struct collector *c);

/* process_io.c. The readers add to @changes what each process did since it was last read. */
void process_io_begin(struct collector *c);
void process_io_read_all(struct collector *c, struct threads *changes);
void process_io_read_busiest(struct collector *c, struct threads *changes);
/* Put the busiest in the frame. If @changes @are_all, those are the ones to be read from now on. */
void process_io_tell(struct collector *c, struct threads *changes, bool are_all);

/* largest.c: the users of memory, while some cgroup is short of it. */
void largest_collect(struct collector *c);

#endif
