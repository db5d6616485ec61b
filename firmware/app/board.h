/* All that the application needs from a flight controller. A port defines these functions.
 *
 * The body frame is forward, right, down, and the world frame is north, east, down. Units are SI. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  float quaternion[4]; /* w, x, y, z, body to world; NaN while the estimate cannot be trusted */
  float body_rates[3]; /* rad/s, filtered as for the rate loop */
  float position[3];   /* m; NaN if unknown */
  float velocity[3];   /* m/s; NaN if unknown */
} board_motion;

typedef struct {
  float body_rates[3]; /* rad/s */
  float thrust;        /* per unit of nominal mass, m/s^2: 9.81 hovers */
} board_setpoint;

/* A free-running clock. It wraps after 71 minutes. Called from both the control task and the link task. */
uint32_t board_micros(void);

/* Called from flight_update. None may block. */
void board_read_motion(board_motion *motion);
/* Gives what the pilot, or the radio's failsafe, asks for. Returns whether the vehicle is armed, the radio is alive,
 * and the pilot's switch allows the controller to fly. */
bool board_read_pilot(board_setpoint *pilot);
/* To the board's rate loop. */
void board_write_setpoint(const board_setpoint *setpoint);

/* Called from the link task. They may block, and return how many bytes they moved. */
size_t board_serial_read(uint8_t *bytes, size_t size, int timeout_ms);
size_t board_serial_write(const uint8_t *bytes, size_t size);

/* Keeps flight_update from running, while the link task copies a message. */
void board_lock(void);
void board_unlock(void);

#endif
