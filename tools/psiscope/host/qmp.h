/* SPDX-License-Identifier: GPL-2.0 */
/* A client of QEMU's machine protocol, on a Unix socket. */
#ifndef PSISCOPE_QMP_H
#define PSISCOPE_QMP_H

struct qmp;
struct json_object;

/* Returns NULL with a failure set. The caller keeps SIGPIPE from ending it. */
struct qmp *qmp_open(const char *path);
void qmp_close(struct qmp *qmp);

/**
 * qmp_run() - have QEMU carry out a command
 * @qmp: the connection
 * @command: its name
 * @...: each argument's name and value, which this takes over, and then NULL
 *
 * Return: the answer, which lasts until the next call, or NULL with a failure set.
 */
struct json_object *qmp_run(struct qmp *qmp, const char *command, ...) __attribute__((sentinel));

#endif
