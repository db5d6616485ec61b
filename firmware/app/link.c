#include "link.h"

#include <rcl/error_handling.h>
#include <rcl/rcl.h>
#include <rmw/qos_profiles.h>
#include <smc_rl_control/msg/board_command.h>
#include <smc_rl_control/msg/board_state.h>
#include <smc_rl_control/msg/board_trace.h>
#include <string.h>

#include "flight.h"

/* After this much silence, ask whether the agent is still there. */
#define SILENCE_US 500000u
#if SMC_PERIOD_US < 8000
#error "A period under 8 ms overloads the serial link. Make the design with a longer --period."
#endif

#define MESSAGE(name) smc_rl_control__msg__Board##name
#define TYPE(name) ROSIDL_GET_MSG_TYPE_SUPPORT(smc_rl_control, msg, Board##name)
#define COPY(to, from) memcpy(to, from, sizeof to)

/* flight.h needs no ROS headers, so it repeats the messages' constants. These fail to compile if they differ. */
#define SAME(message, name) typedef char same_##name[(int)MESSAGE(message##__##name) == (int)FLIGHT_##name ? 1 : -1]
SAME(State, PROTOCOL); SAME(State, STANDBY); SAME(State, ENGAGED); SAME(State, LEVELLING);
SAME(State, CAUSE_NONE); SAME(State, CAUSE_RELEASED); SAME(State, CAUSE_PILOT); SAME(State, CAUSE_STALE);
SAME(State, CAUSE_NOT_FINITE); SAME(State, CAUSE_TILT); SAME(State, CAUSE_OSCILLATION); SAME(State, CAUSE_SENSOR);
SAME(State, CAUSE_CLOCK); SAME(State, CAUSE_CONTROLLER); SAME(State, CAUSE_SELF_TEST);
SAME(Command, RELEASE); SAME(Command, ENGAGE); SAME(Command, FOLLOW);

static struct {
  const char *ros_namespace;
  size_t domain;
  link_status status;
  uint32_t last_heard;
  rcl_context_t context;
  rcl_node_t node;
  rcl_publisher_t states, traces;
  rcl_subscription_t commands;
  rcl_wait_set_t wait_set;
} ros;

/* Closing goes on whatever fails, and a lost best-effort message needs no handling. */
static bool succeeded(rcl_ret_t result) {
  if (result != RCL_RET_OK) rcl_reset_error();
  return result == RCL_RET_OK;
}

static bool open_context(void) {
  rcl_init_options_t options = rcl_get_zero_initialized_init_options();
  if (!succeeded(rcl_init_options_init(&options, rcl_get_default_allocator()))) return false;
  const bool opened = succeeded(rcl_init_options_set_domain_id(&options, ros.domain)) &&
                      succeeded(rcl_init(0, NULL, &options, &ros.context));
  /* micro-ROS has a pool of three, so leaking the options would make the third reconnect fail. */
  succeeded(rcl_init_options_fini(&options));
  return opened;
}

static bool open_link(void) {
  rcl_node_options_t node = rcl_node_get_default_options();
  rcl_publisher_options_t publisher = rcl_publisher_get_default_options();
  rcl_subscription_options_t subscription = rcl_subscription_get_default_options();
  node.enable_rosout = false;
  publisher.qos = subscription.qos = rmw_qos_profile_sensor_data;

  ros.context = rcl_get_zero_initialized_context();
  ros.node = rcl_get_zero_initialized_node();
  ros.states = ros.traces = rcl_get_zero_initialized_publisher();
  ros.commands = rcl_get_zero_initialized_subscription();
  ros.wait_set = rcl_get_zero_initialized_wait_set();
  return open_context() && succeeded(rcl_node_init(&ros.node, "board", ros.ros_namespace, &ros.context, &node)) &&
         succeeded(rcl_publisher_init(&ros.states, &ros.node, TYPE(State), "board/state", &publisher)) &&
         succeeded(rcl_publisher_init(&ros.traces, &ros.node, TYPE(Trace), "board/trace", &publisher)) &&
         succeeded(rcl_subscription_init(&ros.commands, &ros.node, TYPE(Command), "board/command", &subscription)) &&
         succeeded(rcl_wait_set_init(&ros.wait_set, 1, 0, 0, 0, 0, 0, &ros.context, rcl_get_default_allocator()));
}

/* Also after an opening that failed half way. */
static void close_link(void) {
  ros.status.connected = false;
  if (!rcl_context_is_valid(&ros.context)) return;
  middleware_abandon(rcl_context_get_rmw_context(&ros.context));
  succeeded(rcl_wait_set_fini(&ros.wait_set));
  succeeded(rcl_subscription_fini(&ros.commands, &ros.node));
  succeeded(rcl_publisher_fini(&ros.traces, &ros.node));
  succeeded(rcl_publisher_fini(&ros.states, &ros.node));
  succeeded(rcl_node_fini(&ros.node));
  succeeded(rcl_shutdown(&ros.context));
  succeeded(rcl_context_fini(&ros.context));
}

static void send_state(const flight_report *report) {
  MESSAGE(State) state = {
    .protocol = FLIGHT_PROTOCOL,
    .status = report->status,
    .cause = report->cause,
    .consent = report->consent,
    .session = report->session,
    .design = SMC_DESIGN_ID,
    .tick = report->tick,
    .time = report->time,
    .round_trip = report->round_trip,
    .thrust = report->setpoint.thrust,
  };
  COPY(state.quaternion, report->motion.quaternion);
  COPY(state.body_rates, report->motion.body_rates);
  COPY(state.position, report->motion.position);
  COPY(state.velocity, report->motion.velocity);
  COPY(state.rate_setpoint, report->setpoint.body_rates);
  succeeded(rcl_publish(&ros.states, &state, NULL));
}

static void send_trace(const flight_report *report) {
  MESSAGE(Trace) trace = {.tick = report->tick};
  for (int i = 0; i < 3; i++) {
    const smc_axis_output *axis = &report->axes[i];
    trace.command[i] = axis->command;
    trace.sigma[i] = axis->sigma;
    trace.equivalent[i] = axis->equivalent;
    trace.switching[i] = axis->switching;
    trace.reference_acceleration[i] = axis->reference.acceleration;
    trace.reference_rate[i] = axis->reference.rate;
    trace.reference_angle[i] = axis->reference.angle;
    trace.reference_lead[i] = axis->reference.lead;
    trace.estimate_acceleration[i] = axis->estimate.acceleration;
    trace.estimate_rate[i] = axis->estimate.rate;
    trace.estimate_angle[i] = axis->estimate.angle;
    trace.estimate_disturbance[i] = axis->estimate.disturbance;
    trace.estimate_rate_innovation[i] = axis->estimate.rate_innovation;
    trace.estimate_angle_innovation[i] = axis->estimate.angle_innovation;
  }
  succeeded(rcl_publish(&ros.traces, &trace, NULL));
}

static void receive_command(uint32_t wait_ms) {
  MESSAGE(Command) message;
  if (!succeeded(rcl_wait_set_clear(&ros.wait_set)) ||
      !succeeded(rcl_wait_set_add_subscription(&ros.wait_set, &ros.commands, NULL)) ||
      !succeeded(rcl_wait(&ros.wait_set, RCL_MS_TO_NS((int64_t)wait_ms))) ||
      !succeeded(rcl_take(&ros.commands, &message, NULL, NULL)))
    return;

  flight_command command = {
    .protocol = message.protocol,
    .action = message.action,
    .onboard = message.onboard,
    .pilot_thrust = message.pilot_thrust,
    .session = message.session,
    .design = message.design,
    .tick = message.tick,
    .wanted.thrust = message.thrust,
  };
  COPY(command.wanted.setpoint, message.setpoint);
  COPY(command.wanted.excitation, message.excitation);
  flight_submit(&command);
  ros.last_heard = board_micros();
  ros.status.commands++;
}

void link_init(const char *ros_namespace, size_t domain) {
  ros.ros_namespace = ros_namespace;
  ros.domain = domain;
  middleware_init();
}

void link_poll(uint32_t wait_ms) {
  if (!ros.status.connected) {
    if (!middleware_reachable()) return;
    if (!open_link()) {
      close_link();
      return;
    }
    ros.status.connected = true;
    ros.status.connections++;
    ros.last_heard = board_micros();
  }

  flight_report report;
  if (flight_take_report(&report)) {
    send_state(&report);
    if (report.traced) send_trace(&report);
  }
  receive_command(wait_ms);

  if (board_micros() - ros.last_heard > SILENCE_US) {
    if (!middleware_reachable()) close_link();
    ros.last_heard = board_micros();
  }
}

link_status link_get_status(void) { return ros.status; }
