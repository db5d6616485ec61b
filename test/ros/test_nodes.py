"""The controller's nodes under bad input, loss and change, fed by hand."""

import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from graph_processes import probe
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from smc_rl_control import load_design, msg
from smc_rl_control.errors import InputError
from smc_rl_control.ros import messages


def wobble(tick):
    return {
        "angles": (0.05 * math.sin(tick / 5), 0, 0),
        "rates": (0.5 * math.cos(tick / 5), 0, 0),
        "target": (0.2, 0, 0),
    }


def roll_commands(design, ticks):
    """What the Python controller, which knows no ROS, answers to `wobble`."""
    controller = design.controller("roll")
    return [controller.step(*(wobble(tick)[key][0] for key in ("target", "angles", "rates"))) for tick in ticks]


def set_parameter(vehicle, node, name, value):
    return vehicle.host.nodes[node].set_parameters([Parameter(name, value=value)])[0]


def test_bad_measurements_and_targets_leave_no_trace(bench):
    vehicle, commands = bench("neural"), []
    spoilers = [
        lambda imu: setattr(imu.angular_velocity, "x", math.nan),
        lambda imu: setattr(imu.angular_velocity, "z", 1e9),
        lambda imu: setattr(imu.orientation, "w", math.inf),
        lambda imu: messages.fill(imu.orientation, np.zeros(4)),
        lambda imu: imu.orientation_covariance.fill(-1),
    ]
    for tick in range(100, 130):
        assert vehicle.measure(tick, target=None, spoil=spoilers[tick % 5]) is None
        commands.append(vehicle.measure(tick, **wobble(tick)).body_rates[0])
        assert vehicle.measure(tick, angles=(1, 1, 1)) is None
        assert vehicle.measure(tick - 50, angles=(1, 1, 1), target=(math.nan, 0, 0)) is None
    np.testing.assert_allclose(commands, roll_commands(load_design("neural"), range(100, 130)), rtol=0, atol=1e-9)
    assert "an imu message was ignored" in vehicle.diagnostics("kalman_estimator")
    assert "repeated or earlier stamp" in vehicle.diagnostics("kalman_estimator")
    assert "a target was ignored" in vehicle.diagnostics("reference_model")


def test_lost_measurements_do_not_slow_the_reference(bench):
    whole, lossy = bench("boundary"), bench("boundary")
    for tick in range(21):
        whole.measure(tick, target=(0.3, 0, 0))
        if tick % 4 in (0, 1):
            lossy.measure(tick, target=(0.3, 0, 0))
    assert lossy.seen["reference"][-1].angle[0] == pytest.approx(whole.seen["reference"][-1].angle[0], abs=1e-12)


@pytest.mark.parametrize("cause", ["gap", "disengaged"])
def test_a_restart_forgets_what_was_wound_up(bench, cause):
    vehicle = bench("pid")
    for tick in range(100):
        wound_up = vehicle.measure(tick, target=(0.5, 0, 0))
    assert wound_up.body_rates[0] > 1
    if cause == "disengaged":
        vehicle.publish("engaged", Bool(data=False))
    pose = (0.3, -0.2, 3.0)
    fresh = vehicle.measure(500 if cause == "gap" else 100, angles=pose, target=pose)
    np.testing.assert_allclose(fresh.body_rates, 0, atol=1e-9)


def test_a_late_policy_means_the_boundary_law_for_that_tick(bench):
    vehicle = bench("ddpg", policy_inference=None, smc_controller={"policy_timeout": 0.01})
    for tick in range(8):
        assert vehicle.measure(tick, **wobble(tick)) is None
        vehicle.until(lambda tick=tick: len(vehicle.seen["control_state"]) > tick)
    states = vehicle.seen["control_state"]
    expected = roll_commands(load_design("ddpg").with_law("boundary"), range(8))
    np.testing.assert_allclose([state.command[0] for state in states], expected, rtol=0, atol=1e-9)
    assert {(state.law, state.fallback) for state in states} == {("boundary", True)}
    assert "policy_response, so the boundary law stood in" in vehicle.diagnostics("smc_controller")

    def answer(request, value):
        response = msg.PolicyResponse(header=request.header, switching=np.full(3, value))
        response.design = load_design("ddpg").digest[:12]
        vehicle.publish("policy_response", response)

    vehicle.measure(8)
    answer(vehicle.seen["policy_request"][-2], 0.2)
    assert len(states) == 8
    answer(vehicle.seen["policy_request"][-1], 0.1)
    assert (states[-1].law, states[-1].switching[0]) == ("ddpg", 0.1)
    vehicle.measure(9)
    answer(vehicle.seen["policy_request"][-1], math.nan)
    assert len(states) == 10
    assert states[-1].fallback
    assert np.isfinite(vehicle.seen["rate_command"][-1].body_rates).all()


def test_the_law_changes_in_flight_without_a_kick(bench):
    vehicle = bench("neural")
    for tick in range(61):
        if tick in (20, 40):
            assert set_parameter(vehicle, "smc_controller", "law", "pid" if tick == 20 else "").successful
        vehicle.measure(tick, **wobble(tick))
    states = vehicle.seen["control_state"]
    assert [states[tick].law for tick in (19, 20, 39, 40)] == ["neural", "pid", "pid", "neural"]
    for tick in (20, 40):
        assert abs(states[tick].equivalent[0] + states[tick].switching[0] - states[tick - 1].command[0]) > 0.01
        np.testing.assert_allclose(states[tick].command, states[tick - 1].command, atol=1e-12)
    assert ["law: pid" in design.data for design in vehicle.seen["design"]] == [False, True, False]


def test_parameters_are_described_and_checked(bench):
    vehicle = bench("boundary")
    assert "did you mean 'sign'" in set_parameter(vehicle, "smc_controller", "law", "sing").reason
    assert "needs trained weights" in set_parameter(vehicle, "smc_controller", "law", "ddpg").reason
    for name, value in [("policy_timeout", -1.0), ("policy_timeout", math.nan), ("law", 3), ("design", "sign")]:
        assert not set_parameter(vehicle, "smc_controller", name, value).successful
    assert set_parameter(vehicle, "smc_controller", "policy_timeout", 1).successful
    for node in vehicle.host.nodes.values():
        assert all(node.describe_parameter(name).description for name in node.schema.model_fields)
    with pytest.raises(InputError, match="policy_timeout of smc_controller must be between 0 and 60"):
        bench("boundary", smc_controller={"policy_timeout": 99.0})


def test_a_real_vehicle_keeps_its_certified_law(bench, tmp_path):
    design = load_design("boundary")
    design.replace(certificate={"digest": design.digest, "findings": {}}).save(tmp_path / "design.yaml")
    vehicle = bench(str(tmp_path / "design.yaml"), smc_controller={"certified_only": True})
    assert "no stability certificate" in set_parameter(vehicle, "smc_controller", "law", "sign").reason


def test_nodes_with_different_designs_give_no_command(bench):
    vehicle = bench("boundary", kalman_estimator={"design": "observer"})
    assert vehicle.measure(0) is None
    assert "another design" in vehicle.diagnostics("reference_model")


def test_unstamped_targets_are_held_until_they_are_stale(bench):
    vehicle = bench("boundary", reference_model={"match_targets": False, "target_timeout": 0.1})
    assert vehicle.measure(0, target=None) is None
    vehicle.publish("target", msg.Target(angle=np.array([0.2, 0, 0])))
    commands = [vehicle.measure(tick, target=None) for tick in range(1, 12)]
    assert commands[5].body_rates[0] > 0
    assert commands[5].thrust == 9.81
    assert commands[6:] == [None] * 5


def test_a_node_says_which_topic_is_silent_and_why(bench):
    vehicle = bench("boundary", kalman_estimator=None, position=True, position_controller=None)
    namespace = vehicle.get_namespace()
    vehicle.until(
        lambda: f"no data on {namespace}/target: nothing publishes it" in vehicle.diagnostics("reference_model")
    )
    assert f"no data on {namespace}/reference: reference_model is silent" in vehicle.diagnostics("smc_controller")
    with probe(namespace) as outside:
        outside.node.create_publisher(msg.Target, "target", qos_profile_sensor_data)
        vehicle.until(lambda: "the QoS of probe does not match" in vehicle.diagnostics("reference_model"))


def test_a_scenario_does_not_start_in_mid_air(bench):
    vehicle = bench("anfis", position=True, position_controller={"scenario": "helix"})
    for tick in range(5):
        command = vehicle.measure(tick, position=(4, 5, 6))
    assert command.thrust == pytest.approx(9.81, abs=0.01)
    np.testing.assert_allclose(vehicle.seen["position_state"][-1].reference_position, [4, 5, 6])
    assert "holding position instead" in vehicle.diagnostics("position_controller")


def test_a_scenario_waits_to_be_engaged_and_starts_where_the_vehicle_stands(bench):
    vehicle = bench("anfis", position=True, position_controller={"scenario": "helix"})
    for tick in range(200):
        vehicle.publish("engaged", Bool(data=tick >= 100))
        vehicle.measure(tick, position=(4, 5, 0))
    references = np.array([state.reference_position for state in vehicle.seen["position_state"]])
    np.testing.assert_allclose(references[:101], [[4, 5, 0]] * 101, atol=1e-9)
    np.testing.assert_allclose(references[-1, :2], [4, 5])
    assert references[-1, 2] > 0.3


@pytest.mark.parametrize(
    ("frame", "position", "fault"),
    [("odom", (1, 1, 1), "frame is 'odom'"), ("", (math.nan, 1, 1), "not finite"), ("map", (1, 1, -2), "below")],
)
def test_bad_goals_are_refused(bench, frame, position, fault):
    vehicle = bench("anfis", position=True)
    vehicle.measure(0, position=(0, 0, 1))
    goal = PoseStamped(header=messages.header(0, frame))
    messages.fill(goal.pose.position, np.array(position, float))
    vehicle.publish("goal", goal)
    for tick in range(1, 20):
        vehicle.measure(tick, position=(0, 0, 1))
    np.testing.assert_allclose(vehicle.seen["position_state"][-1].reference_position, [0, 0, 1])
    assert fault in vehicle.diagnostics("position_controller")
