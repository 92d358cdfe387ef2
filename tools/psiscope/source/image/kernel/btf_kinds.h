/* SPDX-License-Identifier: GPL-2.0 */
/* Today's BTF, for a libbpf before 1.0, which refuses all of it over one unknown kind of type. */
#ifndef PSISCOPE_IMAGE_BTF_KINDS_H
#define PSISCOPE_IMAGE_BTF_KINDS_H

#include "util/util.h"

/*
 * Give each type of a newer kind an older kind of the same length, in place.
 * Ids, sizes and offsets stay as they are. Whatever is malformed is left to libbpf.
 */
void btf_kinds_downgrade(void *raw, size_t size);

#endif
