// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steps.h"

/* One effective capability makes all the difference: the first is not root, and the second is. */
const struct cred privileged = {
	.cap_effective = BIT_ULL(CAP_SYS_RESOURCE),
	.cap_permitted = BIT_ULL(CAP_SYS_RESOURCE),
	.user_ns = &init_user_ns,
	.uid = { 1000 }, .euid = { 1000 }, .fsuid = { 1000 },
};

const struct cred unprivileged = {
	.cap_effective = ~BIT_ULL(CAP_SYS_RESOURCE),
	.cap_permitted = ~0ULL,
	.user_ns = &init_user_ns,
};

/* The second again, after unshare(CLONE_NEWUSER). */
static struct user_namespace own_namespace = { .parent = &init_user_ns };
const struct cred in_user_namespace = { ~0ULL, ~0ULL, &own_namespace };

struct handle *open_file(struct group *group, enum resource resource, const struct cred *cred)
{
	struct handle *handle;

	caller.core.cred = cred ?: &unprivileged;
	handle = file_open(group == ROOT ? NULL : group, resource, cred);
	caller.core.cred = &all_capabilities;
	EXPECT(!IS_ERR(handle), "the %s file of %s cannot be opened: %s", resource_names[resource],
	       group->path, strerror(-PTR_ERR(handle)));
	return handle;
}

void need_state(enum state state)
{
	if (!has_state(state))
		skip("this tree has no \"%s\"", states[state].name);
}

/* Take one line off the text. It must be just what its own figures would print as. */
static struct reading parse_line(const char **text, enum state state)
{
	struct reading reading = { };
	double *average = reading.average;
	char again[160];
	int length;

	length = sscanf(*text, "%*s avg10=%lf avg60=%lf avg300=%lf total=%llu", &average[0],
			&average[1], &average[2], &reading.total);
	length = length < 4 ? 0 :
		 snprintf(again, sizeof(again), "%s avg10=%.2f avg60=%.2f avg300=%.2f total=%llu\n",
			  states[state].line, average[0], average[1], average[2], reading.total);
	EXPECT(length && !strncmp(*text, again, length),
	       "a line is not \"%s avg10=N.NN avg60=N.NN avg300=N.NN total=N\", but \"%.*s\"",
	       states[state].line, (int)strcspn(*text, "\n"), *text);
	*text += length;
	return reading;
}

static void judge_line(struct group *group, enum state state, const struct reading *reading)
{
	if (group == ROOT && state == CPU_FULL) {
		EXPECT(!reading->total && !reading->average[0] && !reading->average[1] &&
		       !reading->average[2],
		       "the system's \"cpu full\" has no meaning and must be zeros, but total=%llu",
		       reading->total);
		return;
	}
	expect_total(group, state, reading);
	expect_averages(group, state, reading);
}

void read_text(struct group *group, enum resource resource, char *text, size_t size)
{
	struct handle *handle = open_file(group, resource, NULL);
	ssize_t length = file_read(handle, text, size);

	EXPECT(length >= 0, "the %s file of %s cannot be read: %s", resource_names[resource],
	       group->path, strerror(-length));
	ledger_aggregate(group);
	file_close(handle);
}

struct reading read_unjudged(struct group *group, enum state state)
{
	enum resource resource = states[state].resource;
	char text[512];
	const char *rest = text;

	say("the %s file of %s is read", resource_names[resource], group->path);
	read_text(group, resource, text, sizeof(text));
	if (state && states[state - 1].resource == resource)
		parse_line(&rest, state - 1);
	end_step();
	return parse_line(&rest, state);
}

u64 read_total(struct group *group, enum state state)
{
	return read_unjudged(group, state).total;
}

static void read_file(struct group *group, enum resource resource, struct reading *by_state)
{
	char text[512];
	const char *rest = text;

	read_text(group, resource, text, sizeof(text));
	for (int s = 0; s < NR_STATES; s++) {
		if (states[s].resource != resource || !has_state(s))
			continue;
		by_state[s] = parse_line(&rest, s);
		judge_line(group, s, &by_state[s]);
	}
	EXPECT(!*rest, "the %s file has a line too many: %s", resource_names[resource], rest);
}

struct reading read_state(struct group *group, enum state state)
{
	struct reading by_state[NR_STATES];

	need_state(state);
	say("the %s file of %s is read", resource_names[states[state].resource], group->path);
	read_file(group, states[state].resource, by_state);
	end_step();
	return by_state[state];
}

void read_group(struct group *group)
{
	int files = tree->irq_time && !machine.no_irq_time ? NR_RESOURCES : RES_IRQ;
	struct reading by_state[NR_STATES];

	if (group == ROOT ? tree->disabled() : group->hidden || !cgroup_psi_enabled())
		return;
	say("the pressure files of %s are read", group->path);
	for (int resource = 0; resource < files; resource++)
		read_file(group, resource, by_state);
	end_step();
}

void expect_stall(struct group *group, enum state state, u64 ns)
{
	u64 total;

	if (!has_state(state))
		return;
	total = read_state(group, state).total;
	EXPECT(total == ns / US, "\"%s\" of %s has a total of %llu us, and must have %llu",
	       states[state].name, group->path, total, ns / US);
}

int write_text(struct handle *handle, const char *text)
{
	struct group *group = handle->group ?: ROOT;
	ssize_t size = strlen(text) + 1, result;

	say("\"%.*s\" is written to the %s file of %s, opened %s CAP_SYS_RESOURCE%s",
	    (int)strcspn(text, "\n"), text, resource_names[handle->resource], group->path,
	    handle->file.f_cred == &unprivileged ? "without" : "with",
	    handle->file.f_cred == &in_user_namespace ? " in a user namespace" : "");
	/* A kernel may aggregate for a new trigger, and leave averaging to its worker. */
	group->ledger->blurred = true;
	group->ledger->averages.unknown = true;
	result = file_write(handle, text, size);
	EXPECT(result < 0 || result == size, "a write of %zd bytes returns %zd", size, result);
	end_step();
	return min(result, 0);
}

struct watch *watch_file(struct handle *handle, struct watch trigger)
{
	struct watch *watch = malloc(sizeof(*watch));

	*watch = trigger;
	watch->handle = handle;
	watch->group = handle->group ?: ROOT;
	watch->created = now;
	watch->privileged = handle->file.f_cred != &unprivileged;
	watch->lag = watch->privileged ? watch->window / 10 + 3 * jiffy : 2 * PERIOD;
	handle->watch = watch;
	file_watch(handle);
	return watch;
}

struct watch *arm(struct group *group, enum state state, u64 threshold, u64 window,
		  const struct cred *cred)
{
	struct handle *handle;
	char text[64];
	int error;

	if (cred == &unprivileged && !tree->unprivileged)
		skip("this tree has no unprivileged triggers");
	need_state(state);
	if (sizeof(long) == 4 && window >> 32)
		skip("stock kernels cut such a window short on 32 bits");
	handle = open_file(group, states[state].resource, cred);
	snprintf(text, sizeof(text), "%s %llu %llu", states[state].line, threshold / US,
		 window / US);
	caller.core.cred = cred;
	error = write_text(handle, text);
	caller.core.cred = &all_capabilities;
	if (error == -EINVAL && window < 500 * MS)
		skip("this tree has no windows under 500 ms");
	EXPECT(!error, "the trigger is refused: %s", strerror(-error));
	return watch_file(handle, (struct watch){ .state = state, .threshold = threshold,
						  .window = window });
}

void disarm(struct watch *watch)
{
	struct handle *handle = watch->handle;

	say("the trigger for %s of \"%s\" in %s is closed", duration(watch->threshold),
	    states[watch->state].name, duration(watch->window));
	watch->handle = NULL;
	file_close(handle);
	end_step();
}

void expect_events(const struct watch *watch, int least, int most)
{
	bool few = watch->nr_events < least;

	EXPECT(!few && watch->nr_events <= most,
	       "by %.3f s the trigger for %s of \"%s\" in %s has %d event%s, and must have %s%d",
	       (double)(now - machine.clock) / SECOND, duration(watch->threshold),
	       states[watch->state].name, duration(watch->window), watch->nr_events,
	       watch->nr_events == 1 ? "" : "s",
	       least == most ? "" : few ? "at least " : "at most ", few ? least : most);
}
