/* The few registers of the STM32F405 that QEMU's netduinoplus2 needs. It models neither clocks nor pins, so nothing
 * here sets them up: on a real board, CubeMX's code does. */
#ifndef STM32F405_H
#define STM32F405_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  volatile uint32_t status, data, baud, control;
} usart;

typedef struct {
  volatile uint32_t control, reload, value;
} systick;

#define USART1 ((usart *)0x40011000u) /* QEMU's first -serial */
#define USART2 ((usart *)0x40004400u) /* and its second */
#define SYSTICK ((systick *)0xE000E010u)
#define NVIC_ENABLE ((volatile uint32_t *)0xE000E100u)
#define CPACR (*(volatile uint32_t *)0xE000ED88u)

enum { USART1_IRQ = 37, USART2_IRQ = 38 };
enum { USART_RECEIVED = 1 << 5, USART_EMPTY = 1 << 7 };
enum { USART_ON = 1 << 13 | 1 << 3 | 1 << 2, USART_INTERRUPT = 1 << 5 };
enum { SYSTICK_ON = 1 << 2 | 1, SYSTICK_INTERRUPT = 1 << 1 };

#define CORE_HZ 168000000u

void systick_handler(void);
void usart1_handler(void);
void usart2_handler(void);

static inline void usart_send(usart *port, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    while (!(port->status & USART_EMPTY)) {}
    port->data = ((const uint8_t *)bytes)[i];
  }
}

static inline void usart_listen(usart *port, unsigned irq) {
  port->control = USART_ON | USART_INTERRUPT;
  NVIC_ENABLE[irq / 32] = 1u << irq % 32;
}

static inline void wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

#endif
