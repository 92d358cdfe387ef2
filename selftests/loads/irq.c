// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupt time. PSI charges it to the task that it interrupts, so the worker
 * never sleeps. A datagram over loopback is delivered in a softirq, and a timer
 * expires in a hard interrupt.
 */
#include <err.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "load.h"

#define TIMER_NS	200000

static int socket_to_itself(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0);

	if (fd < 0 || bind(fd, &address, size) || getsockname(fd, &address, &size) ||
	    connect(fd, &address, size))
		err(EXIT_FAILURE, "cannot use loopback (try: ip link set lo up)");
	return fd;
}

static void interrupt(const struct load_options *options)
{
	const struct itimerspec period = {
		.it_value.tv_nsec = TIMER_NS,
		.it_interval.tv_nsec = TIMER_NS,
	};
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	int fd = socket_to_itself();
	char data[64] = {};

	if (timer < 0 || timerfd_settime(timer, 0, &period, NULL))
		err(EXIT_FAILURE, "cannot start a timer");
	for (;;) {
		if (send(fd, data, sizeof(data), 0) < 0)
			err(EXIT_FAILURE, "cannot send over loopback");
		recv(fd, data, sizeof(data), 0);
		/* The timer starts again only when it is read, so it cannot flood. */
		if (read(timer, data, sizeof(uint64_t)) > 0)
			load_ready();
	}
}

const struct load load_irq = { .name = "irq", .work = interrupt };
