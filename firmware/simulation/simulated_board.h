/* A board whose sensors, radio, clock and rotors are a simulator at the other end of a byte stream. Its rate loop and
 * mixer are the exported ones. Each request is a letter and a fixed payload, and gets one fixed reply:
 *
 *   S  simulated_sample  simulated_response  one step of the rate loop, with flight_update before it
 *   C  flight_command    one byte            a command without ROS
 *   R  nothing           flight_report       the newest report, without ROS
 *   L  one byte          link_status         a byte of 0 cuts the desktop's link, as if the agent had gone
 *   T  nothing           a float             the self-test's worst error
 *
 * Both ends are little-endian, and align each number to its size. */
#ifndef SIMULATED_BOARD_H
#define SIMULATED_BOARD_H

#include "board.h"

typedef struct {
  uint32_t micros;
  board_motion motion;
  board_setpoint pilot;
  uint16_t consent;
  uint16_t delay; /* of the setpoint on its way to the rate loop, in steps: the vehicle file's command_delay */
} simulated_sample;

typedef struct {
  float rotor_speeds[4];
  board_setpoint setpoint;
} simulated_response;

extern volatile bool simulated_agent_present;

void simulated_board_init(uint32_t boot_id);
void simulated_board_receive(uint8_t byte);
/* The port defines this. */
void simulated_board_send(const void *bytes, size_t size);

#endif
