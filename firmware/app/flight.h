/* Decides who flies: the pilot, the host's commands, the exported controller, or the fallback. It knows no ROS.
 *
 * The fields and constants are explained in msg/BoardCommand.msg and msg/BoardState.msg. */
#ifndef FLIGHT_H
#define FLIGHT_H

#include "board.h"
#include "smc_controller.h"

#define FLIGHT_PROTOCOL 1

enum { FLIGHT_STANDBY, FLIGHT_ENGAGED, FLIGHT_LEVELLING };
enum { FLIGHT_RELEASE, FLIGHT_ENGAGE, FLIGHT_FOLLOW };
enum {
  FLIGHT_CAUSE_NONE,
  FLIGHT_CAUSE_RELEASED,
  FLIGHT_CAUSE_PILOT,
  FLIGHT_CAUSE_STALE,
  FLIGHT_CAUSE_NOT_FINITE,
  FLIGHT_CAUSE_TILT,
  FLIGHT_CAUSE_OSCILLATION,
  FLIGHT_CAUSE_SENSOR,
  FLIGHT_CAUSE_CLOCK,
  FLIGHT_CAUSE_CONTROLLER,
  FLIGHT_CAUSE_SELF_TEST
};

typedef struct {
  uint8_t protocol, action;
  bool onboard, pilot_thrust;
  uint32_t session;
  uint64_t design;
  uint32_t tick;
  struct {
    float setpoint[3], excitation[3], thrust;
  } wanted;
} flight_command;

typedef struct {
  uint8_t status, cause;
  bool consent;
  bool traced; /* the exported controller ran at this tick, and `axes` holds what it did */
  uint32_t session, tick, time, round_trip;
  board_motion motion;
  board_setpoint setpoint;
  smc_axis_output axes[3];
} flight_report;

/* Call once, before all else. It runs the self-test. `boot_id` should differ at each boot: take a random number. */
void flight_init(uint32_t boot_id);

/* Call before each run of the rate loop, from a task or an interrupt that preempts the link task. The control period
 * should be a whole number of calls. It never blocks, and always ends with board_write_setpoint. */
void flight_update(void);

/* For the link task. */
void flight_submit(const flight_command *command);
/* Gives the newest report, of which there is one each period. Returns false if that one was taken before. */
bool flight_take_report(flight_report *report);

#endif
