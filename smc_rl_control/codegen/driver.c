/* Runs a generated step over time, LANES episodes at once. Each quantity is laid out by lane, so that the
 * compiler turns the loop over lanes into vector instructions. The generated code and the sizes LANES, STATES,
 * INPUTS, CONSTANTS, OUTPUTS and, for gradients, TRAINED are placed before this text. */
#include <stddef.h>
#include <string.h>

/* C has no empty arrays. */
#define LANED(name, size) double name[(size) + 1][LANES] __attribute__((aligned(64)))
#define EACH(i, size) _Pragma("GCC unroll 65534") for (int i = 0; i < (size); i++)
#define LOAD(local, laned, size) double local[(size) + 1]; EACH(i, size) local[i] = laned[i][lane]
#define STORE(laned, local, size) EACH(i, size) laned[i][lane] = local[i]
#define KERNEL static __attribute__((flatten, noinline, nonnull)) void

typedef double (*restrict Lanes)[LANES];

/* Lanes past the last episode repeat it. */
static void gather(Lanes to, const double *from, size_t size, size_t stride, size_t used) {
  for (size_t lane = 0; lane < LANES; lane++)
    for (size_t i = 0; i < size; i++) to[i][lane] = from[(lane < used ? lane : used - 1) * stride + i];
}

static void scatter(double *to, Lanes from, size_t size, size_t stride, size_t used) {
  for (size_t lane = 0; lane < used; lane++)
    for (size_t i = 0; i < size; i++) to[lane * stride + i] = from[i][lane];
}

KERNEL advance(Lanes state, Lanes inputs, Lanes constants, const double *restrict shared, Lanes outputs) {
  for (int lane = 0; lane < LANES; lane++) {
    LOAD(x, state, STATES);
    LOAD(u, inputs, INPUTS);
    LOAD(c, constants, CONSTANTS);
    double next[STATES], y[OUTPUTS + 1];
    step((const double *[]){x, u, c, shared}, (double *[]){next, y}, 0, 0, 0);
    STORE(state, next, STATES);
    STORE(outputs, y, OUTPUTS);
  }
}

/* Arrays are [episode][tick][item]. `state` is overwritten with the last state; `outputs` may be null. */
void run(size_t episodes, size_t ticks, double *state, const double *inputs, const double *constants,
         const double *shared, double *outputs) {
  LANED(x, STATES); LANED(u, INPUTS); LANED(c, CONSTANTS); LANED(y, OUTPUTS);
  for (size_t first = 0; first < episodes; first += LANES) {
    size_t used = episodes - first < LANES ? episodes - first : LANES;
    gather(x, state + first * STATES, STATES, STATES, used);
    gather(c, constants + first * CONSTANTS, CONSTANTS, CONSTANTS, used);
    for (size_t tick = 0; tick < ticks; tick++) {
      gather(u, inputs + (first * ticks + tick) * INPUTS, INPUTS, ticks * INPUTS, used);
      advance(x, u, c, shared, y);
      if (outputs) scatter(outputs + (first * ticks + tick) * OUTPUTS, y, OUTPUTS, ticks * OUTPUTS, used);
    }
    scatter(state + first * STATES, x, STATES, STATES, used);
  }
}

#if TRAINED
KERNEL retreat(Lanes state, Lanes inputs, Lanes constants, const double *restrict shared, Lanes adjoint, Lanes sum) {
  for (int lane = 0; lane < LANES; lane++) {
    LOAD(x, state, STATES);
    LOAD(u, inputs, INPUTS);
    LOAD(c, constants, CONSTANTS);
    LOAD(later, adjoint, STATES);
    double earlier[STATES], gradient[TRAINED];
    back((const double *[]){x, u, c, shared, later}, (double *[]){earlier, gradient}, 0, 0, 0);
    STORE(adjoint, earlier, STATES);
    EACH(i, TRAINED) sum[i][lane] += gradient[i];
  }
}

/* As `run`, and writes each episode's gradient of weights · (last state) in the first TRAINED shared parameters.
 * `tape` is scratch space for ticks × STATES × LANES numbers. */
void differentiate(size_t episodes, size_t ticks, double *state, const double *inputs, const double *constants,
                   const double *shared, const double *weights, double (*tape)[STATES][LANES], double *gradients) {
  LANED(x, STATES); LANED(u, INPUTS); LANED(c, CONSTANTS); LANED(y, OUTPUTS); LANED(sum, TRAINED);
  for (size_t first = 0; first < episodes; first += LANES) {
    size_t used = episodes - first < LANES ? episodes - first : LANES;
    gather(x, state + first * STATES, STATES, STATES, used);
    gather(c, constants + first * CONSTANTS, CONSTANTS, CONSTANTS, used);
    for (size_t tick = 0; tick < ticks; tick++) {
      memcpy(tape[tick], x, sizeof *tape);
      gather(u, inputs + (first * ticks + tick) * INPUTS, INPUTS, ticks * INPUTS, used);
      advance(x, u, c, shared, y);
    }
    scatter(state + first * STATES, x, STATES, STATES, used);
    gather(x, weights, STATES, 0, used);
    memset(sum, 0, sizeof sum);
    for (size_t tick = ticks; tick-- > 0;) {
      gather(u, inputs + (first * ticks + tick) * INPUTS, INPUTS, ticks * INPUTS, used);
      retreat(tape[tick], u, c, shared, x, sum);
    }
    scatter(gradients + first * TRAINED, sum, TRAINED, TRAINED, used);
  }
}
#endif
