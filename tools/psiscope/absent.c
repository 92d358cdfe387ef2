// SPDX-License-Identifier: GPL-2.0
/* In place of each feature that the build has left out, a refusal that names its library. */
#include <elf.h>
#include <sys/stat.h>

#include "cmd/cmd.h"
#include "found.h"
#include "source/image/format/file.h"
#include "source/image/format/kcore.h"
#include "source/image/format/kdump.h"
#include "source/image/format/ram.h"
#include "source/image/image.h"
#include "source/kcore.h"

#define left_out(what, packages) \
	set_failure("this psiscope was built without " what "; install %s, and run: make tools", \
		    packages)

#ifdef LACKS_TOP
int top_main(struct options *opts)
{
	left_out("top", LACKS_TOP);
	return -1;
}
#endif

#ifdef LACKS_BALLOON
int balloon_main(struct options *opts)
{
	left_out("balloon", LACKS_BALLOON);
	return -1;
}
#endif

#ifdef LACKS_KCORE
struct source *kcore_source_open(const char *vmlinux)
{
	left_out("kcore", LACKS_KCORE);
	return NULL;
}
#endif

#ifdef LACKS_BPF
struct accountant *bpf_accountant_open(void)
{
	left_out("BPF", LACKS_BPF);
	return NULL;
}
#endif

#ifdef LACKS_IMAGES
bool image_probe(int fd)
{
	struct stat st;

	return file_begins(fd, ELFMAG) || file_begins(fd, KDUMP_MAGIC) ||
	       file_begins(fd, FLATTENED_MAGIC) || (!fstat(fd, &st) && ram_probe(fd, st.st_size));
}

struct source *image_open(const char *name, int fd, const char *const *paths, size_t nr,
			  const char *vmlinux)
{
	if (kcore_probe(fd, 0))
		return kcore_source_open(vmlinux);
	left_out("images", LACKS_IMAGES);
	set_failure("%s looks like a guest's RAM or a crash dump, but %s", name, failure());
	return NULL;
}
#endif
