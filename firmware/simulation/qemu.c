/* The simulated board on QEMU's STM32F405. The simulator is on USART1, and its interrupt is the control task. With
 * WITH_LINK, the main loop is the link task, and the agent is on USART2. */
#include "link.h"
#include "simulated_board.h"
#include "stm32f405.h"

static uint32_t was_masked;

void board_lock(void) { __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(was_masked)::"memory"); }
void board_unlock(void) { __asm__ volatile("msr primask, %0" ::"r"(was_masked) : "memory"); }

void simulated_board_send(const void *bytes, size_t size) { usart_send(USART1, bytes, size); }

void usart1_handler(void) {
  while (USART1->status & USART_RECEIVED) simulated_board_receive((uint8_t)USART1->data);
}

#ifdef WITH_LINK
#include <time.h>

static volatile uint32_t milliseconds, written, taken;
static volatile uint8_t inbox[1024];

void systick_handler(void) { milliseconds++; }

/* micro-ROS times its waits by this. They follow the agent's time, not the simulator's. */
int clock_gettime(clockid_t clock, struct timespec *time) {
  const uint32_t now = milliseconds;
  (void)clock;
  *time = (struct timespec){.tv_sec = now / 1000u, .tv_nsec = (long)(now % 1000u) * 1000000};
  return 0;
}

void usart2_handler(void) {
  while (USART2->status & USART_RECEIVED) {
    const uint8_t byte = (uint8_t)USART2->data;
    if (written - taken < sizeof inbox) inbox[written++ % sizeof inbox] = byte;
  }
}

size_t board_serial_read(uint8_t *bytes, size_t size, int timeout_ms) {
  const uint32_t start = milliseconds;
  size_t count = 0;
  while (written == taken && (int)(milliseconds - start) < timeout_ms) wait_for_interrupt();
  for (; count < size && taken != written; taken++) bytes[count++] = inbox[taken % sizeof inbox];
  return count;
}

size_t board_serial_write(const uint8_t *bytes, size_t size) {
  usart_send(USART2, bytes, size);
  return size;
}

static void run_link(void) {
  SYSTICK->reload = CORE_HZ / 1000u - 1u;
  SYSTICK->control = SYSTICK_ON | SYSTICK_INTERRUPT;
  usart_listen(USART2, USART2_IRQ);
  link_init("", 0);
  for (;;) link_poll(1);
}
#endif

int main(void) {
  simulated_board_init(0); /* QEMU has no random number generator */
  usart_listen(USART1, USART1_IRQ);
  usart_send(USART1, "!", 1); /* what came earlier was lost */
#ifdef WITH_LINK
  run_link();
#endif
  for (;;) wait_for_interrupt();
}
