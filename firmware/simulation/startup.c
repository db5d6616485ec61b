/* The vector table, and the way from reset to main. */
#include "stm32f405.h"

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);
void reset_handler(void);

static void halt(void) {
  for (;;) wait_for_interrupt();
}

void systick_handler(void) __attribute__((weak, alias("halt")));
void usart1_handler(void) __attribute__((weak, alias("halt")));
void usart2_handler(void) __attribute__((weak, alias("halt")));

void reset_handler(void) {
  CPACR |= 0xFu << 20; /* the floating-point unit */
  __asm__ volatile("dsb; isb" ::: "memory");
  for (volatile uint32_t *from = data_image, *to = data_start; to < data_end;) *to++ = *from++;
  for (volatile uint32_t *to = bss_start; to < bss_end;) *to++ = 0;
  main();
  halt();
}

/* Handlers are indexed by exception number less one. */
__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[16 + USART2_IRQ])(void);
} vectors = {
  stack_top,
  {reset_handler, halt, halt, [14] = systick_handler, [15 + USART1_IRQ] = usart1_handler, usart2_handler},
};
