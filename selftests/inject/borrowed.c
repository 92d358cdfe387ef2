// SPDX-License-Identifier: GPL-2.0
/* psiscope.ko exports nothing, and kbuild warns of an object in two modules. */
#include "../../module/capture.c"
#include "../../module/core/delta.c"
#include "../../module/core/layout.c"
#include "../../module/core/names.c"
#include "../../module/discover.c"
#include "../../module/groups.c"
#include "../../module/patience.c"
#include "../../module/private.c"
#include "../../module/symbols.c"
