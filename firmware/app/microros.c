/* The only file that needs micro-ROS itself: it carries the link over the board's serial port. */
#include <rmw_microros/rmw_microros.h>

#include "board.h"
#include "link.h"

#define PING_MS 50
#define PINGS 2

/* The board keeps its port open. */
static bool keep_port(struct uxrCustomTransport *transport) {
  (void)transport;
  return true;
}

static size_t write_port(struct uxrCustomTransport *transport, const uint8_t *bytes, size_t size, uint8_t *error) {
  (void)transport, (void)error;
  return board_serial_write(bytes, size);
}

static size_t read_port(struct uxrCustomTransport *transport, uint8_t *bytes, size_t size, int timeout, uint8_t *error) {
  (void)transport, (void)error;
  return board_serial_read(bytes, size, timeout);
}

void middleware_init(void) { rmw_uros_set_custom_transport(true, NULL, keep_port, keep_port, write_port, read_port); }

bool middleware_reachable(void) { return rmw_uros_ping_agent(PING_MS, PINGS) == RMW_RET_OK; }

void middleware_abandon(struct rmw_context_s *context) {
  rmw_uros_set_context_entity_destroy_session_timeout(context, 0);
}
