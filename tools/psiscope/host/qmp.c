// SPDX-License-Identifier: GPL-2.0
#include <json-c/json.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "qmp.h"
#include "util/util.h"

#define TIMEOUT_S	10
#define MAX_MESSAGE	(1 << 20)

struct qmp {
	const char *path;
	FILE *in;
	struct json_tokener *tokener;
	struct json_object *message;
	bool broken;
};

static int lose(struct qmp *qmp, const char *how)
{
	qmp->broken = true;
	return fail("%s %s", qmp->path, how);
}

static int receive(struct qmp *qmp)
{
	json_object_put(qmp->message);
	qmp->message = NULL;
	for (size_t len = 0; len < MAX_MESSAGE; len++) {
		int c = getc(qmp->in);
		char byte = (char)c;

		if (c == EOF && ferror(qmp->in) && errno == EAGAIN)
			return lose(qmp, "does not answer; QEMU serves one client at a time");
		if (c == EOF)
			return lose(qmp, "was closed; has QEMU ended?");
		qmp->message = json_tokener_parse_ex(qmp->tokener, &byte, 1);
		if (json_object_is_type(qmp->message, json_type_object))
			return 0;
		if (json_tokener_get_error(qmp->tokener) != json_tokener_continue)
			break;
	}
	return lose(qmp, "does not speak QMP; start QEMU with -qmp unix:PATH,server=on,wait=off");
}

static int submit(struct qmp *qmp, const char *command, struct json_object *arguments)
{
	struct json_object *request = json_object_new_object();
	const char *text;
	ssize_t sent;
	size_t len;

	json_object_object_add(request, "execute", json_object_new_string(command));
	json_object_object_add(request, "arguments", arguments);
	text = json_object_to_json_string_length(request, JSON_C_TO_STRING_PLAIN, &len);
	/* After a timeout, the next answer would be that to an earlier command. */
	sent = qmp->broken ? -1 : dprintf(fileno(qmp->in), "%s\n", text);
	json_object_put(request);
	return sent > (ssize_t)len ? 0 : lose(qmp, "was closed; has QEMU ended?");
}

struct json_object *qmp_run(struct qmp *qmp, const char *command, ...)
{
	struct json_object *arguments = json_object_new_object(), *answer;
	va_list list;

	va_start(list, command);
	for (const char *name; (name = va_arg(list, const char *));)
		json_object_object_add(arguments, name, va_arg(list, struct json_object *));
	va_end(list);
	if (submit(qmp, command, arguments))
		return NULL;

	do {
		if (receive(qmp))
			return NULL;
	} while (json_object_object_get(qmp->message, "event"));
	answer = json_object_object_get(qmp->message, "return");
	if (answer)
		return answer;
	answer = json_object_object_get(json_object_object_get(qmp->message, "error"), "desc");
	set_failure("QEMU refused %s: %s", command, json_object_get_string(answer ?: qmp->message));
	return NULL;
}

static int dial(const char *path)
{
	const struct timeval timeout = { .tv_sec = TIMEOUT_S };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd;

	if (snprintf(address.sun_path, sizeof(address.sun_path), "%s", path) >=
	    sizeof(address.sun_path))
		return fail("the path of the socket %s is longer than %zu bytes", path,
			    sizeof(address.sun_path) - 1);
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (!setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) &&
	    !setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) &&
	    !connect(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	set_failure("cannot connect to the QMP socket %s: %m", path);
	close(fd);
	return -1;
}

struct qmp *qmp_open(const char *path)
{
	int fd = dial(path);
	struct qmp *qmp;

	if (fd < 0)
		return NULL;
	qmp = xzalloc(sizeof(*qmp));
	*qmp = (struct qmp){ .path = path, .in = fdopen(fd, "r"), .tokener = json_tokener_new() };
	if (!receive(qmp) && qmp_run(qmp, "qmp_capabilities", NULL))
		return qmp;
	qmp_close(qmp);
	return NULL;
}

void qmp_close(struct qmp *qmp)
{
	json_object_put(qmp->message);
	json_tokener_free(qmp->tokener);
	fclose(qmp->in);
	free(qmp);
}
