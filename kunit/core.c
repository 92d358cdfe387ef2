// SPDX-License-Identifier: GPL-2.0
/* The core, compiled again: Kbuild does not let two modules share an object. */
#include "../module/core/aggregate.c"
#include "../module/core/binary.c"
#include "../module/core/check.c"
#include "../module/core/decode.c"
#include "../module/core/delta.c"
#include "../module/core/format.c"
#include "../module/core/layout.c"
#include "../module/core/names.c"
#include "../module/core/records.c"
#include "../module/core/snapshot.c"
#include "../module/core/text.c"
