#include "supervisor.h"

#include <math.h>

#include "settings.h"
#include "smc_controller.h"

#define MAX_RATE 100.0f /* rad/s; past any gyro's range */
/* A rate loop with a resonant gain of 2 swings by four times the amplitude that excites it. */
#define SWING_PER_EXCITATION 4.0f

static float squared_length(const float q[4]) { return q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]; }

/* The world's down in the body frame. */
static void find_down(const float q[4], float down[3]) {
  const float scale = 2.0f / squared_length(q);
  down[0] = scale * (q[1] * q[3] - q[0] * q[2]);
  down[1] = scale * (q[2] * q[3] + q[0] * q[1]);
  down[2] = 1.0f - scale * (q[1] * q[1] + q[2] * q[2]);
}

bool supervisor_is_measurement(const board_motion *motion) {
  return smc_within(motion->body_rates, sizeof motion->body_rates, MAX_RATE) &&
         smc_within(motion->quaternion, sizeof motion->quaternion, 2.0f) &&
         fabsf(squared_length(motion->quaternion) - 1.0f) < 0.2f;
}

bool supervisor_is_tilted(const board_motion *motion) {
  float down[3];
  find_down(motion->quaternion, down);
  return down[2] < MIN_UPRIGHT;
}

void supervisor_level(const board_motion *motion, float body_rates[3]) {
  float down[3];
  find_down(motion->quaternion, down);
  float roll = down[1], pitch = -down[0]; /* their length is the sine of the tilt */
  if (down[2] < 0.0f) {
    /* Past 90 degrees the sine shrinks again, and upside down there is no shortest way. */
    const float sine = sqrtf(roll * roll + pitch * pitch);
    roll = sine > 0.01f ? roll / sine : 1.0f;
    pitch = sine > 0.01f ? pitch / sine : 0.0f;
  }
  body_rates[0] = -LEVEL_GAIN * roll;
  body_rates[1] = -LEVEL_GAIN * pitch;
  body_rates[2] = 0.0f;
}

void supervisor_start_watch(oscillation_watch *watch, float rate, uint32_t now) {
  *watch = (oscillation_watch){.extreme = rate, .direction = 1.0f, .last_swing = now};
}

bool supervisor_is_oscillating(oscillation_watch *watch, float rate, float excitation, uint32_t now, uint32_t elapsed) {
  const float excused = SWING_PER_EXCITATION * fabsf(excitation);
  watch->allowance /= 1.0f + 1e-6f * (float)elapsed; /* fades in a second */
  if (excused > watch->allowance) watch->allowance = excused;
  if (now - watch->last_swing > SWING_PAUSE_US) watch->swings = 0;

  const float retreat = watch->direction * (watch->extreme - rate);
  if (retreat < 0.0f) watch->extreme = rate;
  if (retreat <= SWING + watch->allowance) return false;

  watch->extreme = rate;
  watch->direction = -watch->direction;
  watch->last_swing = now;
  if (watch->swings++ == 0) watch->first_swing = now;
  return watch->swings >= OSCILLATION_SWINGS && now - watch->first_swing >= OSCILLATION_US;
}
