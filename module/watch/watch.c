// SPDX-License-Identifier: GPL-2.0
#include <linux/moduleparam.h>
#include <linux/mutex.h>

#include "probe.h"
#include "watch.h"

/* Guards all of these. */
static DEFINE_MUTEX(watch_lock);
static unsigned int holders;
static bool parameter;
/* The parameter can be set before our init, and until after our exit. */
static bool ready;

static int hold(void)
{
	int err = 0;

	if (psiscope_probe_absence())
		return -EOPNOTSUPP;
	if (!holders)
		err = psiscope_probe_start();
	if (!err)
		holders++;
	return err;
}

static void let_go(void)
{
	if (!--holders)
		psiscope_probe_stop();
}

static int set_parameter(const char *value, const struct kernel_param *param)
{
	bool on = true;
	int err = value ? kstrtobool(value, &on) : 0;

	if (err)
		return err;

	mutex_lock(&watch_lock);
	if (ready && on && !parameter)
		err = hold();
	if (ready && !on && parameter)
		let_go();
	if (!err)
		parameter = on;
	mutex_unlock(&watch_lock);
	return err;
}

static int get_parameter(char *buffer, const struct kernel_param *param)
{
	return sprintf(buffer, "%d\n", READ_ONCE(parameter));
}

static const struct kernel_param_ops parameter_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_parameter,
	.get = get_parameter,
};

module_param_cb(watch, &parameter_ops, NULL, 0600);
MODULE_PARM_DESC(watch, "Watch every aggregation (default: 0)");

int psiscope_watch_init(void)
{
	int err;

	psiscope_probe_init();

	mutex_lock(&watch_lock);
	err = parameter ? hold() : 0;
	ready = !err;
	mutex_unlock(&watch_lock);

	if (err)
		pr_err("psiscope: cannot watch: %s\n",
		       psiscope_probe_absence() ?: "the probe did not attach");
	return err;
}

void psiscope_watch_exit(void)
{
	mutex_lock(&watch_lock);
	if (parameter)
		let_go();
	ready = false;
	mutex_unlock(&watch_lock);
}

int psiscope_watch_hold(void)
{
	int err;

	if (mutex_lock_killable(&watch_lock))
		return -EINTR;
	err = hold();
	mutex_unlock(&watch_lock);
	return err;
}

void psiscope_watch_release(void)
{
	mutex_lock(&watch_lock);
	let_go();
	mutex_unlock(&watch_lock);
}

unsigned int psiscope_watch_holders(void)
{
	return READ_ONCE(holders);
}
