// SPDX-License-Identifier: GPL-2.0
/*
 * Not snprintf(): a snapshot holds some sixty numbers for each CPU, and
 * parsing a format for each would cost more than all the rest of a read.
 */
#include "text.h"

#define U64_DIGITS	20

void psiscope_put_char(struct psiscope_text *text, char c)
{
	if (text->len < text->size)
		text->data[text->len] = c;
	text->len++;
}

void psiscope_put(struct psiscope_text *text, const char *string)
{
	/* A copy, since a store through a char pointer could alias @text. */
	struct psiscope_text t = *text;

	for (; *string; string++, t.len++) {
		if (t.len < t.size)
			t.data[t.len] = *string;
	}
	text->len = t.len;
}

void psiscope_put_u64(struct psiscope_text *text, u64 value)
{
	char digits[U64_DIGITS + 1];
	char *first = digits + U64_DIGITS;

	*first = '\0';
	do {
		u64 rest = div_u64(value, 10);

		*--first = (char)('0' + (value - rest * 10));
		value = rest;
	} while (value);
	psiscope_put(text, first);
}

static void put_key(struct psiscope_text *text, const char *key)
{
	psiscope_put_char(text, ' ');
	psiscope_put(text, key);
	psiscope_put_char(text, '=');
}

void psiscope_pair_u64(struct psiscope_text *text, const char *key, u64 value)
{
	put_key(text, key);
	psiscope_put_u64(text, value);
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
	u64 whole = div_u64(value, 100);
	u32 fraction = value - whole * 100;

	psiscope_pair_u64(text, key, whole);
	psiscope_put(text, fraction < 10 ? ".0" : ".");
	psiscope_put_u64(text, fraction);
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
	bool any = false;
	int i;

	put_key(text, key);
	for (i = 0; names[i]; i++) {
		if (!(bits & BIT(i)))
			continue;
		if (any)
			psiscope_put_char(text, ',');
		psiscope_put(text, names[i]);
		any = true;
	}
	if (!any)
		psiscope_put(text, "none");
}
