// SPDX-License-Identifier: GPL-2.0
/* The frames of a flight recording, which no mutation of the file would reach through deflate. */
#include "source/flight/ring.h"
#include "views.h"

#define BETWEEN	"\n--\n"
/* Deflate's stored block holds no more. */
#define FRAME_MAX	0xffff

static void put_record(FILE *out, u64 serial, const u8 *frame, size_t len)
{
	static u8 payload[5 + FRAME_MAX];
	struct ring_header header = {
		.mark = RING_MARK,
		.flags = cpu_to_le32(serial == 1 ? RING_KEY | RING_FIRST : 0),
		.serial = cpu_to_le64(serial),
		.now = cpu_to_le64(serial * NSEC_PER_SEC),
		.wall = cpu_to_le64(serial * NSEC_PER_SEC),
		.length = cpu_to_le32(5 + len),
	};

	memcpy(mempcpy(payload, (u8[]){ 0, len, len >> 8, ~len, ~len >> 8 }, 5), frame, len);
	header.payload_crc = record_crc(payload, 5 + len);
	header.header_crc = ring_header_crc(&header);
	fwrite(&header, sizeof(header), 1, out);
	fwrite(payload, 5 + len, 1, out);
}

static void put_frames(FILE *out, const u8 *data, size_t size)
{
	fwrite(RECORDING_MAGIC "\3\0\0\0", RING_START, 1, out);
	for (u64 serial = 1; size && size <= FRAME_MAX; serial++) {
		const u8 *end = memmem(data, size, BETWEEN, strlen(BETWEEN));
		size_t len = end ? end - data : size;

		put_record(out, serial, data, len);
		len += end ? strlen(BETWEEN) : 0;
		data += len;
		size -= len;
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct string file;

	string_open(&file);
	put_frames(file.file, data, size);
	string_close(&file);
	fuzz_views(replay_open, (u8 *)file.text, file.len);
	free(file.text);
	return 0;
}
