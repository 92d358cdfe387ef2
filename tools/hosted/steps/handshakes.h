/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The meetings of a waker and a sleeper, each from boot to the event that must come of it.
 * The operation that is named after "while", "during" or "beside" is held at @point.
 */
#ifndef HOSTED_HANDSHAKES_H
#define HOSTED_HANDSHAKES_H

#include "steps.h"

/* A scheduler's change starts the monitor, unless that says that it will look anyway. */
void begin_a_stall_during_the_last_look(int point);
void take_the_last_look_while_a_stall_begins(int point);
void hold_up_one_of_the_last_looks(void);

/* A worker sets a trigger's event, and wakes its pollers. */
void signal_while_a_poller_goes_to_sleep(int point);
void poll_while_an_event_is_signalled(int point);

/* A timer wakes the monitor. */
void let_the_monitor_run_beside_its_timer(int point);
void fire_the_timer_beside_the_monitor(int point);
void fire_the_timer_unseen_beside_the_monitor(void);

#endif
