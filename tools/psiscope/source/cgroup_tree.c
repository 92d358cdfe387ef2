// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgroup_tree.h"
#include "util/util.h"

static int enter(struct cgroup_tree *tree, FTS *fts, FTSENT *entry)
{
	int dir = open(entry->fts_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), ret = 0;
	struct stat st;

	if (dir >= 0 && !fstat(dir, &st)) {
		const struct psiscope_group group = {
			.id = st.st_ino,
			.parent = entry->fts_level ? (unsigned long)entry->fts_parent->fts_number :
						     tree->parent,
			.path = entry->fts_level ? entry->fts_path + strlen(tree->mount) : "/",
		};

		entry->fts_number = (long)st.st_ino;
		ret = tree->visit(&group, dir, tree->arg);
	} else {
		tree->closed += errno != ENOENT;
		fts_set(fts, entry, FTS_SKIP);
	}
	if (dir >= 0)
		close(dir);
	return ret;
}

int cgroup_tree_walk(struct cgroup_tree *tree)
{
	/* A stat() of each file would have the kernel make an inode for it. */
	FTS *fts = fts_open((char *[]){ (char *)tree->mount, NULL },
			    FTS_PHYSICAL | FTS_NOSTAT | FTS_NOCHDIR | FTS_XDEV, NULL);
	FTSENT *entry;
	int ret = 0;

	if (!fts)
		return fail("cannot list %s: %m", tree->mount);
	while (!ret && (entry = fts_read(fts))) {
		if (entry->fts_info == FTS_D)
			ret = enter(tree, fts, entry);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS)
			tree->closed += entry->fts_errno != ENOENT;
	}
	fts_close(fts);
	return ret;
}
