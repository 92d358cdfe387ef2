/* SPDX-License-Identifier: GPL-2.0 */
/* From --stalls to whoever accounts stalls to tasks. */
#ifndef PSISCOPE_ACCOUNTANTS_H
#define PSISCOPE_ACCOUNTANTS_H

#include "cmd/cmd.h"

/* For a running kernel, set @opts->stalls or @opts->no_stalls. Only a choice by name can fail. */
int choose_accountant(struct options *opts);

#endif
