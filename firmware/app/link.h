/* The board's ROS node, on the rcl API that micro-ROS and desktop ROS share. It may block for seconds while it
 * connects, so give it a task of its own, below the one that calls flight_update. */
#ifndef LINK_H
#define LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  bool connected;
  uint32_t connections, commands; /* since boot */
} link_status;

/* The namespace, such as "" or "/quad1", must outlive the link. The domain is the host's ROS_DOMAIN_ID. */
void link_init(const char *ros_namespace, size_t domain);
/* Call in a loop. Connects if need be, sends the newest report, and waits up to `wait_ms` for a command. */
void link_poll(uint32_t wait_ms);
link_status link_get_status(void);

/* What differs between middlewares. microros.c defines these for micro-ROS. */
struct rmw_context_s;
void middleware_init(void);
/* Whether the agent answers and, if we are connected, still knows us. */
bool middleware_reachable(void);
/* Prepares to close a connection whose other end is gone. */
void middleware_abandon(struct rmw_context_s *context);

#endif
