// SPDX-License-Identifier: GPL-2.0
#include "core/types.h"
#include "escape.h"

/* Code points that move or hide text, or that XML forbids. */
static bool disruptive(u32 c)
{
	return c < 0xa0 || c == 0x61c || (c >= 0x200b && c <= 0x200f) ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x206f) ||
	       (c >= 0xd800 && c <= 0xdfff) || c == 0xfeff || c == 0xfffe ||
	       c == 0xffff || c > 0x10ffff;
}

/* The length of the printable multibyte character at @s, or 0. */
static size_t utf8_length(const u8 *s)
{
	static const u32 shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len = 2 + (*s >= 0xe0) + (*s >= 0xf0);
	u32 c = *s & (0x7f >> len);

	if (*s < 0xc0 || *s > 0xf7)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (s[i] & 0x3f);
	}
	return c < shortest[len] || disruptive(c) ? 0 : len;
}

static void put_ascii(FILE *out, int c, enum escape_style style)
{
	if (style == ESCAPE_XML && strchr("<>&\"'", c))
		fprintf(out, "&#%d;", c);
	else if (style == ESCAPE_QUOTED && strchr("\\\"", c))
		fprintf(out, "\\%c", c);
	else
		fputc(c, out);
}

/* systemd's names are full of "\x2d", which is best left alone. */
static bool plain(const u8 *s)
{
	return *s >= ' ' && *s <= '~' &&
	       (*s != '\\' || strspn((const char *)s + 1, "01234567") < 3);
}

void escape(FILE *out, const char *string, enum escape_style style)
{
	const u8 *s = (const u8 *)string;

	while (*s) {
		size_t len = style == ESCAPE_ASCII ? 0 : utf8_length(s);

		if (len) {
			fwrite(s, 1, len, out);
			s += len;
		} else if (plain(s)) {
			put_ascii(out, *s++, style);
		} else {
			put_ascii(out, '\\', style);
			fprintf(out, "%03o", *s++);
		}
	}
}
