/* Follows driver.c, with the sizes HEAD and FAST_INPUTS. */
KERNEL advance_head(Lanes state, Lanes inputs, const double *restrict shared) {
  for (int lane = 0; lane < LANES; lane++) {
    LOAD(x, state, HEAD);
    LOAD(u, inputs, FAST_INPUTS);
    double next[HEAD];
    move((const double *[]){x, u, shared}, (double *[]){next}, 0, 0, 0);
    STORE(state, next, HEAD);
  }
}

/* As `run`, with `count[0]` moves after each step. `fast` is [episode][tick][move][item]. */
void run_nested(size_t episodes, size_t ticks, const double *count, double *state, const double *inputs,
                const double *fast, const double *shared, double *outputs) {
  LANED(x, STATES); LANED(u, INPUTS); LANED(v, FAST_INPUTS); LANED(c, CONSTANTS); LANED(y, OUTPUTS);
  size_t moves = (size_t)count[0];
  for (size_t first = 0; first < episodes; first += LANES) {
    size_t used = episodes - first < LANES ? episodes - first : LANES;
    gather(x, state + first * STATES, STATES, STATES, used);
    for (size_t tick = 0; tick < ticks; tick++) {
      size_t row = first * ticks + tick;
      gather(u, inputs + row * INPUTS, INPUTS, ticks * INPUTS, used);
      advance(x, u, c, shared, y);
      if (outputs) scatter(outputs + row * OUTPUTS, y, OUTPUTS, ticks * OUTPUTS, used);
      for (size_t i = 0; i < moves; i++) {
        gather(v, fast + (row * moves + i) * FAST_INPUTS, FAST_INPUTS, ticks * moves * FAST_INPUTS, used);
        advance_head(x, v, shared);
      }
    }
    scatter(state + first * STATES, x, STATES, STATES, used);
  }
}
