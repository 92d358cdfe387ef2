// SPDX-License-Identifier: GPL-2.0
/* Which symbols stand for a name. The suffixes are those that GCC and Clang emit. */
#include "../module/core/copies.h"
#include "fixture.h"

static const struct symbol {
	const char *name;
	enum psiscope_copy kind;
} symbols[] = {
	{ "gather",					PSISCOPE_COPY_ITSELF },
	{ "gather.llvm.16482306279741908515",		PSISCOPE_COPY_ITSELF },
	{ "gather.lto_priv.0",				PSISCOPE_COPY_ITSELF },
	{ "gather.isra.0",				PSISCOPE_COPY_CLONE },
	{ "gather.isra.12.lto_priv.3",			PSISCOPE_COPY_CLONE },
	{ "gather.constprop.0",				PSISCOPE_COPY_SPECIAL },
	{ "gather.constprop.0.isra.0",			PSISCOPE_COPY_SPECIAL },
	{ "gather.isra.0.constprop.1",			PSISCOPE_COPY_SPECIAL },
	{ "gather.llvm.77.specialized.1",		PSISCOPE_COPY_SPECIAL },
	{ "gather.cold",				PSISCOPE_COPY_NONE },
	{ "gather.cold.7",				PSISCOPE_COPY_NONE },
	{ "gather.part.0",				PSISCOPE_COPY_NONE },
	{ "gather.part.0.constprop.0",			PSISCOPE_COPY_NONE },
	{ "gather.constprop.0.cold",			PSISCOPE_COPY_NONE },
	{ "gather.isra.0.part.0",			PSISCOPE_COPY_NONE },
	/* A piece of a variable that Clang has split. */
	{ "gather.0",					PSISCOPE_COPY_NONE },
	{ "gather.",					PSISCOPE_COPY_NONE },
	{ "gather.isra",				PSISCOPE_COPY_NONE },
	{ "gather.isra.",				PSISCOPE_COPY_NONE },
	{ "gather.isra.0x",				PSISCOPE_COPY_NONE },
	{ "gather_all",					PSISCOPE_COPY_NONE },
	{ "gathe",					PSISCOPE_COPY_NONE },
	{ "__pfx_gather.isra.0",			PSISCOPE_COPY_NONE },
};

DEFINE_TABLE(symbols);

static void suffixes_tell_what_a_symbol_is(struct kunit *test)
{
	const struct symbol *row = test->param_value;

	KUNIT_EXPECT_EQ(test, psiscope_copy_of("gather", row->name), row->kind);
}

/* Each symbol's address is its place in the list, from 1. */
static const struct symbol_table {
	const char *name;
	const char *symbols[6];
	unsigned long copies[PSISCOPE_MAX_COPIES];
	bool whole, general;
	unsigned long itself;
} symbol_tables[] = {
	{ "inlined", { "other", "gather.part.0" } },
	{ "plain", { "other", "gather", "gather.cold" }, { 2 }, true, true, 2 },
	{ "renamed", { "gather.llvm.5" }, { 1 }, true, true, 1 },
	{ "renamed in two files", { "gather.llvm.5", "gather.llvm.6" }, { 1, 2 }, true, true },
	{ "cloned", { "gather.isra.0" }, { 1 }, true, true },
	{ "specialised", { "gather.constprop.0", "gather.constprop.1" }, { 1, 2 }, true },
	{ "specialised and kept", { "gather.constprop.0", "gather" }, { 1, 2 }, true, true, 2 },
	{ "as many as fit", { "gather.isra.0", "gather.isra.1", "gather.isra.2", "gather" },
	  { 1, 2, 3, 4 }, true, true, 4 },
	{ "too many", { "gather", "gather.isra.0", "gather.isra.1", "gather.isra.2", "gather" },
	  { 1, 2, 3, 4 }, false, true },
};

DEFINE_TABLE(symbol_tables);

static void only_a_sole_unchanged_copy_may_be_called(struct kunit *test)
{
	const struct symbol_table *row = test->param_value;
	struct psiscope_copies copies = { .name = "gather" };
	int i;

	for (i = 0; row->symbols[i]; i++)
		psiscope_copies_offer(&copies, row->symbols[i], i + 1);
	for (i = 0; i < PSISCOPE_MAX_COPIES; i++)
		KUNIT_EXPECT_EQ(test, copies.addr[i], row->copies[i]);
	KUNIT_EXPECT_EQ(test, psiscope_copies_whole(&copies), row->whole);
	KUNIT_EXPECT_EQ(test, psiscope_copies_general(&copies), row->general);
	KUNIT_EXPECT_EQ(test, psiscope_copies_itself(&copies), row->itself);
}

static struct kunit_case cases[] = {
	TABLE_CASE(suffixes_tell_what_a_symbol_is, symbols),
	TABLE_CASE(only_a_sole_unchanged_copy_may_be_called, symbol_tables),
	{}
};

DEFINE_SUITE(copies, cases);
