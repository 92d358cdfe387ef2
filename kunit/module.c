// SPDX-License-Identifier: GPL-2.0
/* The module's way into the kernel, compiled again like the core. */
#include "../module/capture.c"
#include "../module/discover.c"
#include "../module/patience.c"
#include "../module/private.c"
#include "../module/symbols.c"
