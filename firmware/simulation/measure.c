/* For benchmarks/firmware.py: what the exported controller costs on the Cortex-M4. Under QEMU's -icount, SysTick
 * advances with the instructions. It replays the self-test's inputs, and sends a `measurements` on USART1. */
#include "smc_self_test.c"
#include "stm32f405.h"

#define PAINT 0xA5C3A5C3u
#define PAINTED_WORDS 2048

static struct {
  uint32_t nothing, thousand, axis, attitude, position; /* SysTick counts, the most of any tick */
  uint32_t stack, state;                                     /* bytes, of smc_step */
} measurements;

static smc_controller controller;
static smc_output output;

#define COUNT_INTO(field, work) do { \
    const uint32_t before = SYSTICK->value; \
    work; \
    const uint32_t passed = (before - SYSTICK->value) & 0xFFFFFFu; \
    if (passed > measurements.field) measurements.field = passed; \
  } while (0)

/* With the call and the return, a thousand instructions. */
static __attribute__((noinline)) void run_thousand(void) { __asm__ volatile(".rept 998\nnop\n.endr"); }

static __attribute__((noinline)) void measure_attitude(void) {
  volatile uint32_t *top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= PAINTED_WORDS; i++) top[-i] = PAINT;
  /* The first step also resets, and counts too. */
  smc_init(&controller);
  for (size_t k = 0; k < COUNT(attitude_inputs); k++)
    COUNT_INTO(attitude, smc_step(&controller, &attitude_inputs[k], &output));
  int depth = PAINTED_WORDS;
  while (top[-depth] == PAINT) depth--;
  measurements.stack = 4u * (uint32_t)depth;
  measurements.state = sizeof controller + sizeof(smc_input) + sizeof output;
}

static void measure_axes(void) {
  smc_axis axis;
  smc_axis_output own;
  for (int i = 0; i < 3; i++) {
    smc_init(&controller);
    smc_axis_init(&axis, (smc_axis_name)i);
    for (size_t k = 0; k < COUNT(attitude_inputs); k++) {
      smc_step(&controller, &attitude_inputs[k], &output);
      const smc_axis_input input = {
        attitude_inputs[k].target[i], output.axes[i].estimate.angle, output.axes[i].estimate.rate, 0.0f};
      COUNT_INTO(axis, smc_axis_step(&axis, &input, &own));
    }
  }
}

int main(void) {
  USART1->control = USART_ON;
  SYSTICK->reload = 0xFFFFFFu;
  SYSTICK->control = SYSTICK_ON;
  measure_attitude();
  measure_axes();
#ifdef WITH_POSITION
  smc_position loop;
  smc_position_output guidance;
  smc_position_init(&loop);
  for (size_t k = 0; k < COUNT(position_inputs); k++)
    COUNT_INTO(position, smc_position_step(&loop, &position_inputs[k], &guidance));
#endif
  COUNT_INTO(nothing, (void)0);
  COUNT_INTO(thousand, run_thousand());
  usart_send(USART1, &measurements, sizeof measurements);
  return 0;
}
