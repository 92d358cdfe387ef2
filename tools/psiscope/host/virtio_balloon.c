// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>
#include <unistd.h>

#include "qmp.h"
#include "util/units.h"
#include "util/util.h"
#include "virtio_balloon.h"

#define POLL_US		100000
#define WAIT_S		10
#define MAX_POLLS	(WAIT_S * 1000000 / POLL_US)
#define INTERVAL	"guest-stats-polling-interval"
/* No guest has this much, and sums of such amounts still fit. */
#define MAX_AMOUNT	(1LL << 52)

static const char *text_of(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

/* -1 if it is missing. QEMU gives all ones for what a guest has not reported. */
static s64 amount_of(struct json_object *object, const char *key)
{
	struct json_object *member = json_object_object_get(object, key);
	s64 value = json_object_get_int64(member);

	return member && value >= 0 && value < MAX_AMOUNT ? value : -1;
}

static size_t length_of(struct json_object *list)
{
	if (!json_object_is_type(list, json_type_array))
		return 0;
	return json_object_array_length(list);
}

static struct json_object *get_property(struct virtio_balloon *balloon, const char *name)
{
	return qmp_run(balloon->qmp, "qom-get", "path", json_object_new_string(balloon->path),
		       "property", json_object_new_string(name), NULL);
}

static int set_interval(struct virtio_balloon *balloon, s64 seconds)
{
	return qmp_run(balloon->qmp, "qom-set", "path", json_object_new_string(balloon->path),
		       "property", json_object_new_string(INTERVAL),
		       "value", json_object_new_int64(seconds), NULL) ? 0 : -1;
}

static int find_device(struct virtio_balloon *balloon)
{
	/* A device is in the first if it was given an id. */
	static const char *const homes[] = { "/machine/peripheral", "/machine/peripheral-anon" };

	for_each_of(home, homes, ARRAY_SIZE(homes)) {
		struct json_object *list = qmp_run(balloon->qmp, "qom-list", "path",
						   json_object_new_string(*home), NULL);

		for (size_t i = 0; i < length_of(list); i++) {
			struct json_object *child = json_object_array_get_idx(list, i);

			if (!begins(text_of(child, "type"), "child<virtio-balloon"))
				continue;
			snprintf(balloon->path, sizeof(balloon->path), "%s/%s", *home,
				 text_of(child, "name"));
			return 0;
		}
	}
	return fail("the guest has no balloon device; start QEMU with -device virtio-balloon");
}

int virtio_balloon_read(struct virtio_balloon *balloon)
{
	struct json_object *answer = qmp_run(balloon->qmp, "query-status", NULL), *stats;
	s64 actual, unused, cache;

	if (!answer)
		return -1;
	if (strcmp(text_of(answer, "status"), "running") != 0)
		return fail("the guest is not running: QEMU calls it %s",
			    text_of(answer, "status"));

	answer = qmp_run(balloon->qmp, "query-balloon", NULL);
	if (!answer)
		return -1;
	/* That is what the guest is left with. */
	actual = amount_of(answer, "actual");
	if (actual < 0 || actual > balloon->ram)
		return fail("the guest's memory is no longer %s", bytes(balloon->ram).s);
	balloon->size = balloon->ram - actual;

	answer = get_property(balloon, "guest-stats");
	stats = json_object_object_get(answer, "stats");
	balloon->available = amount_of(stats, "stat-available-memory");
	unused = amount_of(stats, "stat-free-memory");
	cache = amount_of(stats, "stat-disk-caches");
	balloon->free_or_cached = -1;
	if (unused >= 0 && cache >= 0)
		balloon->free_or_cached = unused + cache;
	balloon->reported = amount_of(answer, "last-update");
	return answer ? 0 : -1;
}

/* No other figure will do: free memory includes the kernel's reserves, and the cache tmpfs. */
static int check_report(const struct virtio_balloon *balloon)
{
	if (balloon->available < 0)
		return fail("the guest's balloon driver does not report its available memory");
	return 0;
}

static int await_report(struct virtio_balloon *balloon)
{
	s64 stale = balloon->reported;

	for (int polls = 0; balloon->reported == stale; polls++) {
		if (polls == MAX_POLLS)
			return fail("the guest has not reported its memory in %d s; %s", WAIT_S,
				    "does it have the balloon driver, virtio_balloon, loaded?");
		usleep(POLL_US);
		if (virtio_balloon_read(balloon))
			return -1;
	}
	return check_report(balloon);
}

/* Of the memory that is plugged in, the balloon counts DIMMs, but not NVDIMMs or virtio-mem. */
static int add_dimms(struct virtio_balloon *balloon)
{
	struct json_object *list = qmp_run(balloon->qmp, "query-memory-devices", NULL);

	if (!list)
		return -1;
	for (size_t i = 0; i < length_of(list); i++) {
		struct json_object *device = json_object_array_get_idx(list, i);
		s64 size = amount_of(json_object_object_get(device, "data"), "size");

		if (!strcmp(text_of(device, "type"), "dimm") && size > 0)
			balloon->ram += size;
	}
	return 0;
}

int virtio_balloon_open(struct virtio_balloon *balloon, const char *socket)
{
	struct json_object *answer;

	balloon->qmp = qmp_open(socket);
	answer = balloon->qmp ? qmp_run(balloon->qmp, "query-memory-size-summary", NULL) : NULL;
	if (!answer)
		return -1;
	balloon->ram = amount_of(answer, "base-memory");
	if (amount_of(answer, "plugged-memory") > 0 && add_dimms(balloon))
		return -1;
	if (balloon->ram < 1 << 20)
		return fail("QEMU gives the guest no memory");
	if (find_device(balloon) || virtio_balloon_read(balloon))
		return -1;
	balloon->target = balloon->size;
	/* A driver reports once when it is loaded, without being asked. */
	if (balloon->reported > 0)
		return check_report(balloon);
	return 0;
}

int virtio_balloon_start(struct virtio_balloon *balloon)
{
	struct json_object *answer = get_property(balloon, INTERVAL);

	balloon->first_interval = json_object_get_int64(answer);
	if (!answer || set_interval(balloon, 1))
		return -1;
	balloon->polling = true;
	return await_report(balloon);
}

int virtio_balloon_resize(struct virtio_balloon *balloon, s64 size)
{
	if (size == balloon->target)
		return 0;
	balloon->resized = true;
	balloon->target = size;
	return qmp_run(balloon->qmp, "balloon", "value", json_object_new_int64(balloon->ram - size),
		       NULL) ? 0 : -1;
}

/* A guest that is paused, or slow, gets there later by itself. */
static void await_size(struct virtio_balloon *balloon)
{
	for (int polls = 0; polls < MAX_POLLS; polls++) {
		if (virtio_balloon_read(balloon) || balloon->size == balloon->target)
			break;
		usleep(POLL_US);
	}
}

int virtio_balloon_close(struct virtio_balloon *balloon, s64 size)
{
	int err = 0;

	if (balloon->resized && virtio_balloon_resize(balloon, size)) {
		notice("could not put the balloon back to %s", bytes(size).s);
		err = -1;
	}
	if (balloon->polling && set_interval(balloon, balloon->first_interval))
		err = -1;
	if (!err && balloon->resized)
		await_size(balloon);
	if (balloon->qmp)
		qmp_close(balloon->qmp);
	return err;
}
