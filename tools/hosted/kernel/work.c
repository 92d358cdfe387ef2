// SPDX-License-Identifier: GPL-2.0
/* Work items, which a kworker runs on the CPU that queued them. */
#include "kernel.h"

#define MAX_QUEUED	256

static struct kworker {
	struct task *task;
	struct work_struct *work;
	work_func_t last_func;
} kworkers[MAX_CPUS];

static struct work_struct *queued[MAX_QUEUED];
static int nr_queued;
unsigned long works_armed_by_themselves;

static struct kworker *running(const struct work_struct *work)
{
	for (int cpu = 0; cpu < machine.cpus; cpu++)
		if (kworkers[cpu].work == work)
			return &kworkers[cpu];
	return NULL;
}

static bool dequeue(struct work_struct *work)
{
	int i = 0;

	while (i < nr_queued && queued[i] != work)
		i++;
	if (i == nr_queued)
		return false;
	for (nr_queued--; i < nr_queued; i++)
		queued[i] = queued[i + 1];
	unpin(work);
	work->pending = false;
	return true;
}

static struct work_struct *first_for(int cpu)
{
	for (int i = 0; i < nr_queued; i++)
		if (queued[i]->cpu == cpu)
			return queued[i];
	return NULL;
}

static int kworker_main(void *data)
{
	struct kworker *kworker = data;

	for (;;) {
		struct work_struct *work;

		__set_current_state(TASK_IDLE);
		work = first_for(self->cpu);
		if (!work) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);
		dequeue(work);
		kworker->work = work;
		kworker->last_func = work->func;
		observer->working(container_of(work->owner, struct group, cgroup));
		work->func(work);
		expect_no_locks();
		kworker->work = NULL;
	}
	return 0;
}

static void enqueue(struct work_struct *work)
{
	/* An item never runs beside itself. */
	struct kworker *kworker = running(work) ?:
				  &kworkers[machine.housekeeping ? machine.cpus - 1 : self->cpu];

	if (nr_queued == MAX_QUEUED)
		kernel_fault("%d work items are queued", nr_queued);
	work->cpu = kworker - kworkers;
	queued[nr_queued++] = work;
	pin(work, "a work item that is queued");
	if (!kworker->task) {
		kworker->task = start_thread(kworker_main, kworker, work->cpu, "kworker");
		kworker->task->core.flags |= PF_WQ_WORKER;
	}
	wake_up_process(&kworker->task->core);
}

static void delay_ended(struct timer_list *timer)
{
	enqueue(&container_of(timer, struct delayed_work, timer)->work);
}

void INIT_WORK(struct work_struct *work, work_func_t function)
{
	expect_unpinned(work, sizeof(*work), "is set up anew");
	*work = (struct work_struct){
		.func = function,
		.owner = &new_group->cgroup,
		.mark = INITIALISED,
	};
}

void INIT_DELAYED_WORK(struct delayed_work *delayed, work_func_t function)
{
	INIT_WORK(&delayed->work, function);
	timer_setup(&delayed->timer, delay_ended, 0);
	delayed->timer.for_work = true;
}

static bool make_pending(struct work_struct *work)
{
	expect_initialised(work->mark, "a work item");
	interleave("before it queues work");
	publish_stores();
	if (work->pending || work->cancelling)
		return false;
	work->pending = true;
	return true;
}

bool schedule_work(struct work_struct *work)
{
	if (!make_pending(work))
		return false;
	enqueue(work);
	return true;
}

bool schedule_delayed_work(struct delayed_work *delayed, unsigned long delay)
{
	bool (*hold_here)(const char *where);

	if (!delay)
		return schedule_work(&delayed->work);
	if (!make_pending(&delayed->work))
		return false;
	/* Linux does this with interrupts off, and whoever cancels waits for it. */
	hold_here = self->hold_here;
	self->hold_here = NULL;
	mod_timer(&delayed->timer, jiffies + delay);
	works_armed_by_themselves += current_work() == &delayed->work;
	self->hold_here = hold_here;
	return true;
}

bool cancel_delayed_work(struct delayed_work *delayed)
{
	if (!del_timer(&delayed->timer))
		return dequeue(&delayed->work);
	delayed->work.pending = false;
	return true;
}

bool cancel_work_sync(struct work_struct *work)
{
	bool was_pending = dequeue(work);

	might_sleep();
	work->cancelling = true;
	AWAIT(!running(work), "a work item to end");
	work->cancelling = false;
	return was_pending;
}

bool cancel_delayed_work_sync(struct delayed_work *delayed)
{
	bool was_pending = cancel_delayed_work(delayed);

	return cancel_work_sync(&delayed->work) || was_pending;
}

struct work_struct *current_work(void)
{
	return self->task->flags & PF_WQ_WORKER ? kworkers[self->task->cpu].work : NULL;
}

work_func_t wq_worker_last_func(struct task_struct *task)
{
	if (!(task->flags & PF_WQ_WORKER))
		kernel_fault("%s is taken for a workqueue's worker", task->comm);
	return kworkers[task->cpu].last_func;
}
