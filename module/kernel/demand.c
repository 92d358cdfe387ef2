// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "demand.h"

static int hold(struct psiscope_demand *demand)
{
	int err = 0;

	if (demand->absence())
		return -EOPNOTSUPP;
	if (!demand->holders)
		err = demand->start();
	if (!err)
		demand->holders++;
	return err;
}

static void let_go(struct psiscope_demand *demand)
{
	if (!--demand->holders)
		demand->stop();
}

static int set_parameter(const char *value, const struct kernel_param *param)
{
	struct psiscope_demand *demand = param->arg;
	bool on = true;
	int err = value ? kstrtobool(value, &on) : 0;

	if (err)
		return err;

	mutex_lock(&demand->lock);
	if (demand->ready && on && !demand->parameter)
		err = hold(demand);
	if (demand->ready && !on && demand->parameter)
		let_go(demand);
	if (!err)
		demand->parameter = on;
	mutex_unlock(&demand->lock);
	return err;
}

static int get_parameter(char *buffer, const struct kernel_param *param)
{
	const struct psiscope_demand *demand = param->arg;

	return sprintf(buffer, "%d\n", READ_ONCE(demand->parameter));
}

const struct kernel_param_ops psiscope_demand_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_parameter,
	.get = get_parameter,
};

int psiscope_demand_init(struct psiscope_demand *demand)
{
	int err;

	mutex_lock(&demand->lock);
	err = demand->parameter ? hold(demand) : 0;
	demand->ready = !err;
	mutex_unlock(&demand->lock);

	if (err)
		pr_err("psiscope: cannot %s: %s\n", demand->verb,
		       demand->absence() ?: "the probe did not attach");
	return err;
}

void psiscope_demand_exit(struct psiscope_demand *demand)
{
	mutex_lock(&demand->lock);
	if (demand->parameter)
		let_go(demand);
	demand->ready = false;
	mutex_unlock(&demand->lock);
}

int psiscope_demand_hold(struct psiscope_demand *demand)
{
	int err;

	if (mutex_lock_killable(&demand->lock))
		return -EINTR;
	err = hold(demand);
	mutex_unlock(&demand->lock);
	return err;
}

void psiscope_demand_release(struct psiscope_demand *demand)
{
	mutex_lock(&demand->lock);
	let_go(demand);
	mutex_unlock(&demand->lock);
}
