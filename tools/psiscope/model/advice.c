// SPDX-License-Identifier: GPL-2.0
#include "advice.h"
#include "util/util.h"

static const char *copy_of(const char *text)
{
	if (!text)
		return NULL;
	return xstrdup(text);
}

void advice_add_change(struct advice *advice, struct change change)
{
	change.target = copy_of(change.target);
	change.text = copy_of(change.text);
	change.disk = copy_of(change.disk);
	*APPEND(advice->changes, advice->nr_changes) = change;
}

void advice_drop_changes(struct advice *advice)
{
	for_each_of(change, advice->changes, advice->nr_changes) {
		free((char *)change->target);
		free((char *)change->text);
		free((char *)change->disk);
	}
	free(advice->changes);
	advice->changes = NULL;
	advice->nr_changes = 0;
}

/* The figures may differ, as each reason works out its own. */
bool advice_is_same(const struct advice *a, const struct advice *b)
{
	const struct fact *one = a->what.list, *other = b->what.list;

	if (one->kind != other->kind)
		return false;
	for (size_t i = 0; i < one->nr; i++) {
		const struct value *left = &one->values[i], *right = &other->values[i];

		if (left->cgroup != right->cgroup ||
		    strcmp(text_or(left->text, ""), text_or(right->text, "")) != 0)
			return false;
	}
	return true;
}
