/* The simulated board as a desktop program: `board BOOT_ID NAMESPACE DOMAIN`, with the simulator on its standard input
 * and output. It has one thread, so it needs no lock, and it moves only when the simulator does. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "link.h"
#include "simulated_board.h"

void board_lock(void) {}
void board_unlock(void) {}

void simulated_board_send(const void *bytes, size_t size) {
  if (write(STDOUT_FILENO, bytes, size) != (ssize_t)size) exit(EXIT_FAILURE);
}

/* Desktop ROS has no agent, so the simulator says when to act as if it were lost. */
void middleware_init(void) {}
bool middleware_reachable(void) { return simulated_agent_present; }
void middleware_abandon(struct rmw_context_s *context) { (void)context; }

int main(int count, char **arguments) {
  uint8_t bytes[256];
  ssize_t size;
  if (count != 4) {
    fprintf(stderr, "usage: %s BOOT_ID NAMESPACE DOMAIN\n", arguments[0]);
    return 2;
  }
  simulated_board_init((uint32_t)strtoul(arguments[1], NULL, 0));
#ifdef WITH_LINK
  link_init(arguments[2], strtoul(arguments[3], NULL, 0));
#endif
  while ((size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0) {
    for (ssize_t i = 0; i < size; i++) simulated_board_receive(bytes[i]);
#ifdef WITH_LINK
    link_poll(0);
#endif
  }
  return 0;
}
