#include "simulated_board.h"

#include "flight.h"
#include "frames.h"
#include "link.h"

#define HISTORY 256u

volatile bool simulated_agent_present = true;

static simulated_sample sample;
static board_setpoint setpoints[HISTORY];
static uint32_t steps;
static smc_rate rate_loop;

static uint8_t letter;
static size_t received;
static union {
  simulated_sample sample;
  flight_command command;
  uint8_t bytes[sizeof(simulated_sample)];
} payload;

uint32_t board_micros(void) { return sample.micros; }

void board_read_motion(board_motion *motion) { *motion = sample.motion; }

bool board_read_pilot(board_setpoint *pilot) {
  *pilot = sample.pilot;
  return sample.consent;
}

void board_write_setpoint(const board_setpoint *setpoint) { setpoints[steps % HISTORY] = *setpoint; }

static void step(void) {
  simulated_response response;
  smc_rate_input input;
  smc_rate_output output;
  sample = payload.sample;
  flight_update();

  const board_setpoint *arrived = &setpoints[(steps > sample.delay ? steps - sample.delay : 0) % HISTORY];
  convert_body(arrived->body_rates, input.setpoint);
  convert_body(sample.motion.body_rates, input.body_rates);
  input.thrust = arrived->thrust;
  smc_rate_step(&rate_loop, &input, &output);

  for (int i = 0; i < 4; i++) response.rotor_speeds[i] = output.speeds[i];
  response.setpoint = setpoints[steps++ % HISTORY];
  simulated_board_send(&response, sizeof response);
}

static void answer(void) {
  if (letter == 'S') {
    step();
  } else if (letter == 'C') {
    flight_submit(&payload.command);
    simulated_board_send(&letter, 1);
  } else if (letter == 'R') {
    flight_report report;
    flight_take_report(&report);
    simulated_board_send(&report, sizeof report);
  } else if (letter == 'T') {
    float worst;
    smc_self_test(&worst);
    simulated_board_send(&worst, sizeof worst);
#ifdef WITH_LINK
  } else if (letter == 'L') {
    const link_status status = link_get_status();
    simulated_agent_present = payload.bytes[0];
    simulated_board_send(&status, sizeof status);
#endif
  }
}

void simulated_board_init(uint32_t boot_id) {
  smc_rate_init(&rate_loop);
  flight_init(boot_id);
}

void simulated_board_receive(uint8_t byte) {
  if (letter) payload.bytes[received++] = byte;
  else letter = byte;
  const size_t size = letter == 'S' ? sizeof payload.sample : letter == 'C' ? sizeof payload.command : letter == 'L';
  if (received < size) return;
  answer();
  letter = 0;
  received = 0;
}
