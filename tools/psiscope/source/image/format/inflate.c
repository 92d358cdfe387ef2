// SPDX-License-Identifier: GPL-2.0
#include "inflate.h"

#ifdef HAVE_LIBDEFLATE

#include <libdeflate.h>

bool inflate_exactly(void *to, size_t size, const void *from, size_t from_size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	bool done = state && !libdeflate_zlib_decompress(state, from, from_size, to, size, NULL);

	libdeflate_free_decompressor(state);
	return done;
}

#else

#include <zlib.h>

bool inflate_exactly(void *to, size_t size, const void *from, size_t from_size)
{
	uLongf got = size;

	return uncompress(to, &got, from, from_size) == Z_OK && got == size;
}

#endif
