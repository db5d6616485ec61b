/* Judges the measured motion, and knows the way back to level. It uses nothing of the design, which may be at fault. */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#include "board.h"

typedef struct {
  float extreme;   /* the rate's last peak */
  float direction; /* +1 while the rate rises, -1 while it falls */
  float allowance; /* what deliberate excitation adds to SWING, rad/s */
  uint32_t swings, first_swing, last_swing;
} oscillation_watch;

/* Whether the attitude is a rotation and the rates are finite. The functions below need that. */
bool supervisor_is_measurement(const board_motion *motion);
bool supervisor_is_tilted(const board_motion *motion);
/* Body rates that turn the vehicle level by the shortest way, and leave its heading. */
void supervisor_level(const board_motion *motion, float body_rates[3]);

void supervisor_start_watch(oscillation_watch *watch, float rate, uint32_t now);
/* Call with every sample of one body rate, so that a fast oscillation is not aliased away. */
bool supervisor_is_oscillating(oscillation_watch *watch, float rate, float excitation, uint32_t now, uint32_t elapsed);

#endif
