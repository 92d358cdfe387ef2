// SPDX-License-Identifier: GPL-2.0
/* Saved text and snapshot.bin. */
#include "views.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	fuzz_views(saved_open, data, size);
	return 0;
}
