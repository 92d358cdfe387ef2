// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <search.h>

#include "functions.h"
#include "host.h"
#include "util/util.h"

/* No function is this long. */
#define FUNCTION_MAX	(256 << 10)

/* @name is "" if there is none. */
struct named {
	u64 address;
	char name[];
};

static int by_address(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

static bool is_below(const void *function, const void *address)
{
	return by_address(function, address) < 0;
}

/* Take "ADDRESS TYPE NAME", which a module's name may follow. Returns false if it is hidden. */
static bool take_line(struct functions *functions, FILE *names, char *line)
{
	char *type;
	u64 address = strtoull(line, &type, 16);
	const char *name = type + strlen(" t ");

	if (strlen(type) <= strlen(" t ") || !strchr("tTwW", type[1]))
		return true;
	if (!address)
		return false;
	/* The padding before each function. */
	if (begins(name, "__pfx_") || begins(name, "__cfi_"))
		return true;
	*APPEND(functions->list, functions->nr) = (struct function){ address, ftell(names) };
	fwrite(name, strcspn(name, "\t\n"), 1, names);
	fputc('\0', names);
	return true;
}

/* 0 if that is unknown. */
static u64 count_uevents(void)
{
	return strtoull(text_file(AT_FDCWD, "/sys/kernel/uevent_seqnum"), NULL, 10);
}

void functions_read(struct functions *functions)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char buffer[1 << 16], *line = NULL;
	struct string names;
	size_t room = 0;

	if (!file)
		return;
	functions->uevents = count_uevents();
	functions->nr = 0;
	string_open(&names);
	/* For procfs, the C library would read a kilobyte at a time. */
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (getline(&line, &room, file) > 0 && take_line(functions, names.file, line))
		;
	free(line);
	fclose(file);

	free(functions->names);
	functions->names = string_close(&names);
	SORT(functions->list, functions->nr, by_address);
	functions->text_start = functions_start(functions, "_stext");
	functions->text_end = functions_start(functions, "_etext");
}

void functions_free(struct functions *functions)
{
	tdestroy(functions->named, free);
	free(functions->list);
	free(functions->names);
}

u64 functions_start(const struct functions *functions, const char *name)
{
	for_each_of(symbol, functions->list, functions->nr) {
		if (!strcmp(functions->names + symbol->name, name))
			return symbol->address;
	}
	return 0;
}

/* The index of the first symbol from @address on. */
static size_t first_from(const struct functions *functions, u64 address)
{
	return lower_bound(&address, functions->list, functions->nr, sizeof(*functions->list),
			   is_below);
}

u64 functions_end(const struct functions *functions, const char *name)
{
	u64 start = functions_start(functions, name);
	size_t next = first_from(functions, start + 1);

	if (!start || next == functions->nr)
		return 0;
	return functions->list[next].address;
}

/* A call may be the last instruction of its function, so go by the byte before @address. */
static const char *look_up(struct functions *functions, u64 address)
{
	bool in_module = address < functions->text_start || address >= functions->text_end;
	size_t next;

	if (in_module && (!functions->uevents || functions->uevents != count_uevents()))
		functions_read(functions);
	next = first_from(functions, address);
	if (!next || address - functions->list[next - 1].address > FUNCTION_MAX)
		return "";
	return functions->names + functions->list[next - 1].name;
}

const char *functions_caller(struct functions *functions, u64 address)
{
	struct named **found = tfind(&address, &functions->named, by_address), *named;
	const char *name;
	size_t len;

	if (!address)
		return NULL;
	if (found) {
		named = *found;
	} else {
		name = look_up(functions, address);
		len = strcspn(name, ".");
		named = xzalloc(sizeof(*named) + len + 1);
		named->address = address;
		memcpy(named->name, name, len);
		xtsearch(named, &functions->named, by_address);
	}
	if (!*named->name)
		return NULL;
	return named->name;
}
