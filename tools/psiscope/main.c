// SPDX-License-Identifier: GPL-2.0
#include "util.h"

int main(void)
{
	notice("no command is built in");
	return STATUS_TROUBLE;
}
