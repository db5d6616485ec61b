#include "flight.h"

#include <math.h>
#include <string.h>

#include "frames.h"
#include "settings.h"
#include "supervisor.h"

#define TIMEOUT_PERIODS (COMMAND_TIMEOUT_US > 3u * SMC_PERIOD_US ? COMMAND_TIMEOUT_US / SMC_PERIOD_US : 3u)
#define MAX_NUMBER 1e6f
/* So many updates at one reading mean that the clock has stopped. A millisecond clock at 8 kHz gives 8. */
#define MAX_STALLS 16u
#define QUEUE 4u
#define HOVER_THRUST 9.81f
#define IDLE_THRUST (0.2f * HOVER_THRUST)

/* Shared with the link task, under board_lock. */
static struct {
  flight_command commands[QUEUE];
  uint32_t submitted, handled;
  flight_report report;
  bool unread;
} mail;

static struct {
  uint32_t now, elapsed, stalls;
  uint32_t tick, tick_time, next_tick_time;
  bool trusted;
} timing;

static struct {
  uint8_t status, cause;
  bool consent, measured;
  bool grounded; /* the host had stopped the rotors when the engagement ended */
  uint32_t session, round_trip, levelling_since;
  board_motion motion;
  board_setpoint pilot, setpoint;
  flight_command command; /* the newest of the present or the last engagement */
  oscillation_watch watches[3];
  smc_controller controller;
  smc_output output;
} flight;

void flight_init(uint32_t boot_id) {
  memset(&mail, 0, sizeof mail);
  memset(&timing, 0, sizeof timing);
  memset(&flight, 0, sizeof flight);
  flight.session = boot_id;
  if (!smc_self_test(NULL)) flight.cause = FLIGHT_CAUSE_SELF_TEST;
  timing.now = timing.next_tick_time = board_micros();
}

/* Returns whether a control period starts now. */
static bool read_clock(void) {
  const uint32_t now = board_micros();
  timing.elapsed = now - timing.now;
  timing.now = now;
  timing.stalls = timing.elapsed ? 0 : timing.stalls + 1;
  const bool jumped = timing.elapsed > TIMEOUT_PERIODS * SMC_PERIOD_US; /* backward too, as the difference wraps */
  timing.trusted = !jumped && timing.stalls < MAX_STALLS;

  const int32_t late = (int32_t)(now - timing.next_tick_time);
  if (late < 0 && !jumped) return false;
  timing.next_tick_time = (jumped || late >= (int32_t)SMC_PERIOD_US ? now : timing.next_tick_time) + SMC_PERIOD_US;
  timing.tick_time = now;
  timing.tick++;
  return true;
}

static void read_board(void) {
  board_setpoint pilot;
  board_read_motion(&flight.motion);
  flight.measured = supervisor_is_measurement(&flight.motion);
  flight.consent = board_read_pilot(&pilot);
  flight.pilot = smc_within(&pilot, sizeof pilot, MAX_NUMBER) ? pilot : (board_setpoint){.thrust = flight.pilot.thrust};
}

/* A new session makes every command that is still under way void. */
static void fall_back(uint8_t cause) {
  flight.status = FLIGHT_LEVELLING;
  flight.cause = cause;
  flight.levelling_since = timing.now;
  flight.grounded = !flight.command.pilot_thrust && flight.command.wanted.thrust <= 0.0f;
  flight.session++;
}

/* At a closed throttle the vehicle cannot follow, and the controller would wind up. */
static bool pilot_allows(const flight_command *command) {
  return flight.consent && !(command->pilot_thrust && flight.pilot.thrust < IDLE_THRUST);
}

static bool may_engage(const flight_command *command) {
  return flight.status == FLIGHT_STANDBY && flight.cause != FLIGHT_CAUSE_SELF_TEST && pilot_allows(command) &&
         flight.measured && timing.trusted && !supervisor_is_tilted(&flight.motion);
}

static void engage(void) {
  flight.status = FLIGHT_ENGAGED;
  flight.cause = FLIGHT_CAUSE_NONE;
  flight.grounded = false;
  smc_init(&flight.controller);
  /* In onboard mode, the present motion continues until the controller's first tick. */
  convert_body(flight.motion.body_rates, flight.output.body_rate_setpoint);
  for (int i = 0; i < 3; i++) supervisor_start_watch(&flight.watches[i], flight.motion.body_rates[i], timing.now);
}

static void handle(const flight_command *command) {
  const uint32_t age = timing.tick - command->tick; /* huge for a tick that has not come yet */
  if (command->protocol != FLIGHT_PROTOCOL || command->design != SMC_DESIGN_ID) return;
  if (command->session != flight.session || age >= TIMEOUT_PERIODS) return;
  /* A duplicate, or overtaken by a newer command. */
  if (flight.status == FLIGHT_ENGAGED && age >= timing.tick - flight.command.tick) return;
  flight.round_trip = age * SMC_PERIOD_US + (timing.now - timing.tick_time);

  const bool finite = smc_within(&command->wanted, sizeof command->wanted, MAX_NUMBER);
  if (flight.status == FLIGHT_ENGAGED) {
    if (command->action == FLIGHT_RELEASE) fall_back(FLIGHT_CAUSE_RELEASED);
    else if (!finite) fall_back(FLIGHT_CAUSE_NOT_FINITE);
    /* The mode holds for the whole engagement, so that angles are never taken for rates. */
    else if (command->onboard == flight.command.onboard) flight.command = *command;
  } else if (command->action == FLIGHT_ENGAGE && finite && may_engage(command)) {
    flight.command = *command;
    engage();
  }
}

static uint8_t find_fault(void) {
  if (!pilot_allows(&flight.command)) return FLIGHT_CAUSE_PILOT;
  if (!flight.measured) return FLIGHT_CAUSE_SENSOR;
  if (!timing.trusted) return FLIGHT_CAUSE_CLOCK;
  if (timing.tick - flight.command.tick >= TIMEOUT_PERIODS) return FLIGHT_CAUSE_STALE;
  if (supervisor_is_tilted(&flight.motion)) return FLIGHT_CAUSE_TILT;
  for (int i = 0; i < 3; i++) {
    const float rate = flight.motion.body_rates[i], excitation = flight.command.wanted.excitation[i];
    if (supervisor_is_oscillating(&flight.watches[i], rate, excitation, timing.now, timing.elapsed))
      return FLIGHT_CAUSE_OSCILLATION;
  }
  return FLIGHT_CAUSE_NONE;
}

static float engaged_thrust(void) {
  const float thrust = flight.command.wanted.thrust;
  if (flight.command.pilot_thrust) return flight.pilot.thrust;
  return thrust < 0.0f ? 0.0f : thrust > MAX_THRUST ? MAX_THRUST : thrust;
}

static bool run_controller(void) {
  smc_input input;
  memcpy(input.target, flight.command.wanted.setpoint, sizeof input.target);
  memcpy(input.excitation, flight.command.wanted.excitation, sizeof input.excitation);
  convert_attitude(flight.motion.quaternion, input.quaternion);
  convert_body(flight.motion.body_rates, input.body_rates);
  if (engaged_thrust() <= 0.0f) smc_init(&flight.controller); /* on the ground, nothing may wind up */
  return smc_step(&flight.controller, &input, &flight.output) == SMC_OK;
}

static void choose_setpoint(void) {
  float *rates = flight.setpoint.body_rates;
  flight.setpoint = flight.pilot;
  /* A landed vehicle must not leap up because the pilot's stick was left at hover. */
  if (!flight.consent || flight.pilot.thrust < IDLE_THRUST) flight.grounded = false;
  if (flight.grounded) flight.setpoint.thrust = 0.0f;
  if (flight.status == FLIGHT_STANDBY) return;
  if (flight.status == FLIGHT_LEVELLING) {
    supervisor_level(&flight.motion, rates);
    /* The pilot needs a moment to find a throttle that the host had. */
    if (!flight.command.pilot_thrust && flight.command.wanted.thrust > 0.0f) flight.setpoint.thrust = HOVER_THRUST;
  } else {
    flight.setpoint.thrust = engaged_thrust();
    if (flight.command.onboard) convert_body(flight.output.body_rate_setpoint, rates);
    else memcpy(rates, flight.command.wanted.setpoint, sizeof flight.setpoint.body_rates);
  }
  for (int i = 0; i < 3; i++)
    if (fabsf(rates[i]) > smc_limits[i]) rates[i] = copysignf(smc_limits[i], rates[i]);
}

static void post_report(bool traced) {
  flight_report *report = &mail.report;
  report->status = flight.status;
  report->cause = flight.cause;
  report->consent = flight.consent;
  report->traced = traced;
  report->session = flight.session;
  report->tick = timing.tick;
  report->time = timing.tick_time;
  report->round_trip = flight.round_trip;
  report->motion = flight.motion;
  report->setpoint = flight.setpoint;
  if (traced) memcpy(report->axes, flight.output.axes, sizeof report->axes);
  mail.unread = true;
}

void flight_update(void) {
  const bool due = read_clock();
  bool traced = false;
  read_board();
  for (; mail.handled != mail.submitted; mail.handled++) handle(&mail.commands[mail.handled % QUEUE]);

  if (flight.status == FLIGHT_ENGAGED) {
    uint8_t cause = find_fault();
    if (cause == FLIGHT_CAUSE_NONE && due && flight.command.onboard) {
      traced = run_controller();
      if (!traced) cause = FLIGHT_CAUSE_CONTROLLER;
    }
    if (cause != FLIGHT_CAUSE_NONE) fall_back(cause);
  }
  /* Levelling needs an attitude, and a clock to end it. Without them the pilot takes over at once. */
  if (flight.status == FLIGHT_LEVELLING &&
      (!flight.consent || !flight.measured || !timing.trusted || timing.now - flight.levelling_since >= LEVEL_US))
    flight.status = FLIGHT_STANDBY;

  choose_setpoint();
  board_write_setpoint(&flight.setpoint);
  if (due) post_report(traced);
}

void flight_submit(const flight_command *command) {
  board_lock();
  if (mail.submitted - mail.handled == QUEUE) mail.handled++; /* the oldest gives way */
  mail.commands[mail.submitted++ % QUEUE] = *command;
  board_unlock();
}

bool flight_take_report(flight_report *report) {
  board_lock();
  const bool unread = mail.unread;
  *report = mail.report;
  mail.unread = false;
  board_unlock();
  return unread;
}
