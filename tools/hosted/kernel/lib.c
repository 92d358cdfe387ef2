// SPDX-License-Identifier: GPL-2.0
/* The kernel's log, its parsers, which differ from the C library's, and its arithmetic. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "kernel.h"

#define ONE	2048

int kernel_log(const char *format, ...)
{
	char text[256];
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	text[strcspn(text, "\n")] = '\0';
	if (length > 3 && text[0] == '<' && text[1] <= '3')
		observer->complaint(text + 3);
	return length;
}

char *skip_spaces(const char *text)
{
	/* Linux counts Latin-1's no-break space. */
	return (char *)text + strspn(text, " \t\n\v\f\r\xa0");
}

char *strim(char *text)
{
	size_t length = strlen(text);

	while (length && !*skip_spaces(text + length - 1))
		text[--length] = '\0';
	return skip_spaces(text);
}

/* Returns how many digits there were. Too large a number wraps. */
static int decimal(const char *text, u64 *value)
{
	int length = 0;

	for (*value = 0; isdigit((u8)text[length]); length++)
		*value = *value * 10 + (text[length] - '0');
	return length;
}

/* Of the conversions there are %u, %lu, %llu and %n. A number has no sign. */
int kernel_sscanf(const char *text, const char *format, ...)
{
	const char *start = text;
	int converted = 0, longs, digits;
	va_list args;
	u64 value;

	va_start(args, format);
	for (; *format; format++) {
		if (*format == ' ') {
			text = skip_spaces(text);
			continue;
		}
		if (*format != '%') {
			if (*format != *text++)
				break;
			continue;
		}
		longs = strspn(++format, "l");
		format += longs;
		if (*format == 'n') {
			*va_arg(args, int *) = text - start;
			continue;
		}
		if (*format != 'u')
			unsupplied("sscanf with a conversion other than %u");
		text = skip_spaces(text);
		digits = decimal(text, &value);
		if (!digits)
			break;
		text += digits;
		converted++;
		if (longs == 2 || (longs && sizeof(long) == sizeof(u64)))
			*va_arg(args, u64 *) = value;
		else
			*va_arg(args, u32 *) = value;
	}
	va_end(args);
	return converted;
}

/* In base 10 only. */
int kstrtouint(const char *text, unsigned int base, unsigned int *result)
{
	int digits;
	u64 value;

	if (base != 10)
		unsupplied(__func__);
	text += *text == '+';
	digits = decimal(text, &value);
	if (!digits || text[digits + (text[digits] == '\n')])
		return -EINVAL;
	if (value != (u32)value || digits - strspn(text, "0") > 10)
		return -ERANGE;
	*result = value;
	return 0;
}

int kstrtobool(const char *text, bool *result)
{
	if (!*text)
		return -EINVAL;
	if (strchr("1yYtT", *text) || !strncasecmp(text, "on", 2))
		*result = true;
	else if (strchr("0nNfF", *text) || !strncasecmp(text, "of", 2))
		*result = false;
	else
		return -EINVAL;
	return 0;
}

u64 div64_u64(u64 dividend, u64 divisor)
{
	if (!divisor)
		kernel_fault("PSI divides by zero");
	return dividend / divisor;
}

s64 div64_s64(s64 dividend, s64 divisor)
{
	if (!divisor)
		kernel_fault("PSI divides by zero");
	return dividend / divisor;
}

/* A bit of @b at a time, since 32-bit compilers have no wider type for the product. */
u64 mul_u64_u64_div_u64(u64 a, u64 b, u64 divisor)
{
	u64 whole = div64_u64(a, divisor), part = a % divisor, quotient = 0, rest = 0;

	if (divisor >> 62)
		unsupplied("a wide multiplication with a divisor over 62 bits");
	for (int bit = 63; bit >= 0; bit--) {
		rest = 2 * rest + (b >> bit & 1) * part;
		quotient = 2 * quotient + (b >> bit & 1) * whole + rest / divisor;
		rest %= divisor;
	}
	return quotient;
}

/* The power by squaring, each product rounded to the nearest 1/2048. */
unsigned long calc_load_n(unsigned long load, unsigned long factor, unsigned long active,
			  unsigned int n)
{
	unsigned long kept = ONE;

	for (; n; n /= 2, factor = (factor * factor + ONE / 2) / ONE)
		if (n % 2)
			kept = (kept * factor + ONE / 2) / ONE;
	return (load * kept + active * (ONE - kept) + (active >= load ? ONE - 1 : 0)) / ONE;
}
