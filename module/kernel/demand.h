/* SPDX-License-Identifier: GPL-2.0 */
/* Something that runs only while an open file or a module parameter asks for it. */
#ifndef PSISCOPE_DEMAND_H
#define PSISCOPE_DEMAND_H

#include <linux/moduleparam.h>
#include <linux/mutex.h>

/**
 * struct psiscope_demand - its switch
 * @verb: what it does, for the log
 * @absence: why it cannot run on this kernel, or NULL
 * @start: returns 0 or a negative errno
 * @stop: undoes @start
 * @lock: guards the rest, and is held across @start and @stop
 * @holders: the open files, and one more for the parameter
 * @parameter: the parameter's value
 * @ready: false before the module's init and after its exit, when the
 *	parameter can be set all the same
 */
struct psiscope_demand {
	const char *verb;
	const char *(*absence)(void);
	int (*start)(void);
	void (*stop)(void);

	struct mutex lock; /* see above */
	unsigned int holders;
	bool parameter;
	bool ready;
};

/* For module_param_cb(), with the switch as its argument. */
extern const struct kernel_param_ops psiscope_demand_ops;

/* Obeys a parameter given at load. Returns 0, or a negative errno after logging why. */
int psiscope_demand_init(struct psiscope_demand *demand);

/* Call it only once no file can be open. */
void psiscope_demand_exit(struct psiscope_demand *demand);

/* Keep it running, until released. Returns 0 or a negative errno. */
int psiscope_demand_hold(struct psiscope_demand *demand);
void psiscope_demand_release(struct psiscope_demand *demand);

#endif
