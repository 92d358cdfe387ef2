// SPDX-License-Identifier: GPL-2.0
/* What each key does to the screen of "top". */
#include <stdlib.h>

#include "top_cgroups.h"
#include "top_tasks.h"
#include "top_text.h"

#define ESCAPE	0x1b
#define DELETE	0x7f
#define PAGE	10

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static bool is_backspace(int key)
{
	return key == KEY_BACKSPACE || key == '\b' || key == DELETE;
}

static void edit_filter(struct screen *screen, int key)
{
	size_t len = strlen(screen->filter);

	screen->typing = !is_enter(key) && key != ESCAPE;
	if (key == ESCAPE) {
		len = 0;
	} else if (is_backspace(key)) {
		/* The whole of a character of UTF-8. */
		while (len && (screen->filter[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= 0xff && len + 1 < sizeof(screen->filter)) {
		screen->filter[len++] = (char)key;
	}
	screen->filter[len] = '\0';
}

static void go_to(struct screen *screen, const struct cgroup_entry *entry)
{
	char *path = entry ? xstrdup(entry->group.path) : NULL;

	free(screen->entered);
	screen->entered = path;
	*screen->filter = '\0';
	top_find_here(screen);
}

/* Out of the filter first; then up, until the chosen group has been left too. */
static void go_back(struct screen *screen)
{
	const struct psiscope_group *here = &screen->here->group;

	if (*screen->filter) {
		*screen->filter = '\0';
	} else if (screen->entered) {
		screen->selected = here->id;
		go_to(screen, strcmp(here->path, screen->opts->group.path) != 0 ?
			      cgroup_table_find(&screen->table, here->parent) : NULL);
	}
}

static void sort(struct screen *screen, int step)
{
	int *order = screen->by_task ? &screen->task_order : &screen->cgroup_order;
	int nr = screen->by_task ? TASK_ORDERS : CGROUP_ORDERS;

	*order = (*order + step + nr) % nr;
	screen->reversed = false;
}

static int rows_of(int key)
{
	if (key == KEY_NPAGE || key == KEY_PPAGE)
		return key == KEY_NPAGE ? PAGE : -PAGE;
	return (key == KEY_DOWN || key == 'j') - (key == KEY_UP || key == 'k');
}

bool top_key(struct screen *screen, int key)
{
	if (key == KEY_RESIZE || key == '\f')
		clear();
	screen->typing &= key != KEY_DOWN && key != KEY_UP;
	if (screen->typing) {
		edit_filter(screen, key);
		return true;
	}

	screen->typing = key == '/';
	screen->by_task ^= key == 't';
	screen->paused ^= key == ' ';
	screen->zoomed ^= key == 'z';
	screen->reversed ^= key == 'r';
	screen->page += (key == KEY_RIGHT) - (key == KEY_LEFT);
	screen->moved += screen->by_task ? 0 : rows_of(key);
	if (key == 's' || key == '>' || key == '<')
		sort(screen, key == '<' ? -1 : 1);
	if (is_enter(key) && !screen->by_task)
		go_to(screen, cgroup_table_find(&screen->table, screen->selected) ?: screen->here);
	if (is_backspace(key) || key == ESCAPE)
		go_back(screen);
	return key != 'q' && key != 'Q';
}
