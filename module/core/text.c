// SPDX-License-Identifier: GPL-2.0
/*
 * Not snprintf(): a snapshot holds some sixty numbers for each CPU, and parsing
 * a format for each would cost more than all the rest of a read. For the same
 * reason a whole row is one call, and the helpers keep the length in a register:
 * a store through a char pointer would force it to be reloaded from the struct.
 */
#include "text.h"

#define MAX_DIGITS	20
/* Digits are made in groups of eight. */
#define DIGIT_GROUP	100000000

/*
 * The eight digits of a value below 10^8, the first in the lowest byte. The word
 * is halved into lanes of four digits, two and one, and each step divides all its
 * lanes at once: n * 10486 >> 20 is n / 100 for any n of four digits, and
 * n * 103 >> 10 is n / 10 for any of two.
 */
static __always_inline u64 eight_digits(u32 value)
{
	u64 lanes = value / 10000 | (u64)(value % 10000) << 32, high;

	high = (lanes * 10486 >> 20) & 0x0000007f0000007fULL;
	lanes = high | (lanes - high * 100) << 16;
	high = (lanes * 103 >> 10) & 0x000f000f000f000fULL;
	lanes = high | (lanes - high * 10) << 8;
	return lanes + 0x0101010101010101ULL * '0';
}

/* The last @count of them. This overwrites eight bytes. */
static __always_inline char *emit_group(char *to, u32 value, int count)
{
	__le64 word = cpu_to_le64(eight_digits(value) >> 8 * (8 - count));

	memcpy(to, &word, sizeof(word));
	return to + count;
}

static __always_inline char *emit_first_group(char *to, u32 value)
{
	if (value < 10000)
		return emit_group(to, value, 1 + (value > 9) + (value > 99) + (value > 999));
	return emit_group(to, value, 5 + (value > 99999) + (value > 999999) + (value > 9999999));
}

static __always_inline char *emit_digits(char *to, u64 value)
{
	u64 high, top;

	if (value < DIGIT_GROUP)
		return emit_first_group(to, value);

	high = div_u64(value, DIGIT_GROUP);
	if (high < DIGIT_GROUP) {
		to = emit_first_group(to, high);
	} else {
		top = div_u64(high, DIGIT_GROUP);
		to = emit_group(emit_first_group(to, top), high - top * DIGIT_GROUP, 8);
	}
	return emit_group(to, value - high * DIGIT_GROUP, 8);
}

char *psiscope_emit_digits(char *to, u64 value)
{
	return emit_digits(to, value);
}

char *psiscope_emit_row(char *to, const struct psiscope_key *keys, u32 which, const u32 *values)
{
	for (; which; which >>= 1, keys++, values++) {
		if (!(which & 1))
			continue;
		to = psiscope_emit_key(to, keys);
		if (*values >= 10)
			to = emit_digits(to, *values);
		else
			*to++ = (char)('0' + *values);
	}
	return to;
}

static __always_inline size_t add_char(char *data, size_t size, size_t len, char c)
{
	if (len < size)
		data[len] = c;
	return len + 1;
}

static __always_inline size_t add_string(char *data, size_t size, size_t len,
					 const char *string)
{
	while (*string)
		len = add_char(data, size, len, *string++);
	return len;
}

static __always_inline size_t add_key(char *data, size_t size, size_t len,
				      const char *key)
{
	len = add_char(data, size, len, ' ');
	len = add_string(data, size, len, key);
	return add_char(data, size, len, '=');
}

static size_t add_cut_number(char *data, size_t size, size_t len, u64 value)
{
	char digits[MAX_DIGITS + 1];

	*psiscope_emit_u64(digits, value) = '\0';
	return add_string(data, size, len, digits);
}

static __always_inline size_t add_number(char *data, size_t size, size_t len,
					 u64 value)
{
	if (len + MAX_DIGITS > size)
		return add_cut_number(data, size, len, value);
	return psiscope_emit_u64(data + len, value) - data;
}

void psiscope_put_char(struct psiscope_text *text, char c)
{
	text->len = add_char(text->data, text->size, text->len, c);
}

void psiscope_put(struct psiscope_text *text, const char *string)
{
	text->len = add_string(text->data, text->size, text->len, string);
}

void psiscope_put_u64(struct psiscope_text *text, u64 value)
{
	text->len = add_number(text->data, text->size, text->len, value);
}

static void put_key(struct psiscope_text *text, const char *key)
{
	text->len = add_key(text->data, text->size, text->len, key);
}

void psiscope_pair_u64(struct psiscope_text *text, const char *key, u64 value)
{
	char *data = text->data;
	size_t size = text->size;

	text->len = add_number(data, size, add_key(data, size, text->len, key), value);
}

void psiscope_pair_row(struct psiscope_text *text, const struct psiscope_key *keys,
		       u32 which, const u64 *values)
{
	size_t size = text->size, len = text->len;
	char *data = text->data;

	for (; which; which >>= 1, keys++, values++) {
		if (!(which & 1))
			continue;
		if (len + sizeof(keys->text) <= size)
			memcpy(data + len, keys->text, sizeof(keys->text));
		else
			add_string(data, size, len, keys->text);
		len = add_number(data, size, len + keys->len, *values);
	}
	text->len = len;
}

void psiscope_pair_s64(struct psiscope_text *text, const char *key, s64 value)
{
	put_key(text, key);
	if (value < 0)
		psiscope_put_char(text, '-');
	psiscope_put_u64(text, value < 0 ? -(u64)value : (u64)value);
}

void psiscope_pair_hundredths(struct psiscope_text *text, const char *key,
			      u64 value)
{
	size_t size = text->size, len = text->len;
	char *data = text->data;
	u64 whole = div_u64(value, 100);
	u32 fraction = value - whole * 100;

	len = add_number(data, size, add_key(data, size, len, key), whole);
	len = add_char(data, size, len, '.');
	len = add_char(data, size, len, (char)('0' + fraction / 10));
	text->len = add_char(data, size, len, (char)('0' + fraction % 10));
}

void psiscope_pair_string(struct psiscope_text *text, const char *key,
			  const char *value)
{
	int shift;

	put_key(text, key);
	for (; *value; value++) {
		u8 c = *value;

		if (c > ' ' && c <= '~' && c != '=' && c != '\\') {
			psiscope_put_char(text, *value);
			continue;
		}
		psiscope_put_char(text, '\\');
		for (shift = 6; shift >= 0; shift -= 3)
			psiscope_put_char(text, (char)('0' + (c >> shift & 7)));
	}
}

void psiscope_pair_bits(struct psiscope_text *text, const char *key, u32 bits,
			const char *const *names)
{
	char *data = text->data;
	size_t size = text->size;
	size_t start = add_key(data, size, text->len, key), len = start;

	for (; bits && *names; bits >>= 1, names++) {
		if (!(bits & 1))
			continue;
		if (len > start)
			len = add_char(data, size, len, ',');
		len = add_string(data, size, len, *names);
	}
	text->len = len > start ? len : add_string(data, size, len, "none");
}
