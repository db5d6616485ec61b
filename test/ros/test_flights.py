"""Whole flights, in one process and in separate ones."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from graph_processes import Processes, new_namespace, probe
from scipy.spatial.transform import Rotation

from smc_rl_control import load_design
from smc_rl_control.control.model import AXES
from smc_rl_control.control.motion import Motion
from smc_rl_control.errors import RefusalError
from smc_rl_control.ros import messages
from smc_rl_control.ros.graph import Flight, controller_graph, host_only
from smc_rl_control.ros.process import fly, running
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate

CONTINUOUS = ["adaptive", "boundary", "ddpg", "neural", "observer", "pid", "super-twisting"]


def assert_commands_as_simulated(bag, design, seed):
    commands = np.array([state.command for state in bag["control_state"]])
    for index, axis in enumerate(AXES):
        rollout = AxisRollout(load_design(design), load_scenario("field"), axis)
        simulated = rollout.record(rollout.draw(Block(seed, 0, 1))).controller.command[0]
        np.testing.assert_allclose(commands[:, index], simulated, rtol=0, atol=1e-9)


@pytest.mark.parametrize("design", CONTINUOUS)
def test_one_process_gives_the_simulated_commands(design, tmp_path, read_bag):
    fly(Flight(design, seed=3, record=str(tmp_path)), new_namespace())
    assert_commands_as_simulated(read_bag(tmp_path), design, 3)


def test_separate_processes_give_the_simulated_commands_beside_another_vehicle(tmp_path, read_bag):
    nodes = Flight("neural", seed=4, record=str(tmp_path / "bag")).nodes()
    with Processes(nodes, tmp_path) as graph:
        neighbour = Flight("sign", "field", seed=5)
        with running(
            {name: own | {"peers": ""} for name, own in neighbour.nodes().items()}, new_namespace(), direct=False
        ) as host:
            while graph.running["builtin_vehicle"].poll() is None:
                vehicle = host.nodes["builtin_vehicle"]
                # Keep it talking for as long as the other flight lasts.
                vehicle.ticks, vehicle.settings = np.inf, vehicle.settings.replace(lockstep=False)
                host.spin_once()
        assert vehicle.score.ticks > 0
        assert graph.result()["fallback_ticks"] == 0
        assert set(graph.interrupt().values()) == {0}
    assert_commands_as_simulated(read_bag(tmp_path / "bag"), "neural", 4)


def test_two_flights_in_one_namespace_keep_to_themselves(tmp_path, read_bag):
    namespace = new_namespace()
    with (
        running(Flight("anfis", "helix").nodes(), namespace) as other,
        running(Flight("boundary", record=str(tmp_path)).nodes(), namespace) as host,
    ):
        while not host.stopping:
            other.spin_once()
            host.spin_once()
    bag = read_bag(tmp_path)
    assert "position_state" not in bag
    assert_commands_as_simulated(bag, "boundary", 0)


def test_a_flight_outlives_its_policy_and_ctrl_c_leaves_a_bag(tmp_path, read_bag):
    (tmp_path / "long.yaml").write_text("duration: 3600\ntarget: {angle: [-0.3, 0.3], interval: 2}\n")
    nodes = Flight("ddpg", str(tmp_path / "long.yaml"), record=str(tmp_path / "bag")).nodes()
    with Processes(nodes, tmp_path) as graph, probe(graph.namespace, "control_state", "diagnostics") as outside:
        states = outside.seen["control_state"]
        outside.until(lambda: len(states) > 20)
        graph.kill("policy_inference")
        outside.until(lambda: sum(state.fallback for state in states) > 20)
        outside.until(lambda: "boundary law stood in" in outside.diagnostics("smc_controller"))
        graph.start("policy_inference")
        outside.until(lambda: not states[-1].fallback)
        assert outside.set_parameter("smc_controller", "law", "observer").successful
        outside.until(lambda: states[-20].law == "observer")  # The tick under way at Ctrl-C may be lost.
        assert set(graph.interrupt().values()) == {0}
        result = graph.result()
    assert result["interrupted"]
    assert result["peak_error"] < 0.1
    assert {state.law for state in read_bag(tmp_path / "bag")["control_state"]} == {"ddpg", "boundary", "observer"}


def test_a_simulation_ends_and_says_why_when_a_node_is_missing():
    nodes = Flight("boundary", extra={"builtin_vehicle": {"command_timeout": 0.2}}).nodes()
    del nodes["smc_controller"]
    with running(nodes, new_namespace()) as host:
        host.spin()
        assert host.nodes["builtin_vehicle"].result["error"] == "these nodes did not come up: smc_controller"


def test_the_bag_holds_the_design_and_the_figures(cli, tmp_path, read_bag):
    folder = tmp_path / "my flights" / "first bag"
    figures = cli("fly", "ddpg", "--law", "sign", "--axis", "Pitch", "--record", folder, "--json").json
    bag = read_bag(folder)
    assert bag["design"][0].data == load_design("ddpg").with_law("sign").to_yaml()
    assert (bag["flight"][0].format, bag["flight"][0].plant) == (1, "builtin")
    assert json.loads(bag["result"][0].data)["chatter"] == figures["chatter"]
    poses = [each.pose.pose.orientation for each in bag["truth"]]
    pitch = Rotation.from_quat([[each.x, each.y, each.z, each.w] for each in poses]).as_euler("xyz")[:, 1]
    errors = pitch - [each.angle[1] for each in bag["reference"]]
    assert figures["rms_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    commands = [each.command[1] for each in bag["control_state"]]
    assert figures["chatter"] == pytest.approx(np.abs(np.diff(commands, prepend=0)).sum() / 6)


def test_the_cascade_takes_off_flies_and_lands(cli, tmp_path, read_bag):
    figures = cli("fly", "anfis", "--scenario", "helix-gusts", "--record", tmp_path, "--json").json
    bag = read_bag(tmp_path)
    heights = [each.pose.pose.position.z for each in bag["truth"]]
    assert (heights[0], heights[-1]) == pytest.approx((0, 0), abs=0.01)
    assert max(heights) > 2.5
    assert bag["rate_command"][-1].thrust == 0
    simulated = simulate(load_design("anfis"), load_scenario("helix-gusts"))
    assert figures["rms_error"] < 0.1
    assert (figures["rms_error"], figures["chatter"]) == pytest.approx((simulated.rms_error, simulated.chatter), 1e-2)


def test_an_attitude_design_flies_to_a_goal_and_is_drawn():
    namespace = new_namespace()
    flight = Flight("observer", "helix", visualize=True)
    with running(flight.nodes(), namespace) as host, probe(namespace, "path", "markers") as outside:
        vehicle = host.nodes["builtin_vehicle"]
        while vehicle.tick < 200:
            host.spin_once()
        goal = PoseStamped()
        messages.fill(goal.pose.position, np.array([3.0, -2.0, 2.0]))
        messages.fill(goal.pose.orientation, np.array([np.cos(0.5), 0, 0, np.sin(0.5)]))
        outside.publish("goal", goal)
        outside.until(lambda: vehicle.ticks == np.inf, lambda: host.spin_once(0))
        until = vehicle.tick + 750
        while vehicle.tick < until:
            host.spin_once()
        np.testing.assert_allclose(vehicle.plant.truth.position, [3, -2, 2], atol=0.1)
        assert Rotation.from_quat(np.roll(vehicle.plant.truth.quaternion, -1)).as_euler("xyz")[2] == pytest.approx(
            1, 0.05
        )
        outside.until(
            lambda: any(path.poses[-1].pose.position.x > 2.8 for path in outside.seen["path"]), host.spin_once
        )
        assert (
            outside.until(lambda: outside.seen["markers"])[0].markers[0].header.frame_id == f"{namespace[1:]}/base_link"
        )


def test_real_time_keeps_to_the_clock_and_ctrl_c_keeps_the_recording(tmp_path, read_bag):
    namespace = new_namespace()
    arguments = ["fly", "anfis", "--real-time", "--namespace", namespace, "--record", tmp_path, "--json"]
    with subprocess.Popen([sys.executable, "-m", "smc_rl_control", *arguments], stdout=subprocess.PIPE) as process:
        try:
            with probe(namespace, "rate_command") as outside:
                outside.until(lambda: len(outside.seen["rate_command"]) > 50)
        finally:
            process.send_signal(signal.SIGINT)
        figures = json.load(process.stdout)
    assert process.returncode == 130
    assert figures["seconds"] > 0.9 * 0.02 * (figures["ticks"] - 1)
    assert len(read_bag(tmp_path)["rate_command"]) == figures["ticks"]


def test_a_divergence_is_a_verdict(cli, tmp_path):
    (tmp_path / "late.yaml").write_text("plant: {extra_delay: 0.5}\ntarget: {angle: 0.3}\n")
    figures = cli("fly", "pid", "-s", tmp_path / "late.yaml", "--json", status=1).json
    assert (figures["diverged"], figures["rms_error"]) == (True, None)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["--plant", "gazbo"], 2, "did you mean 'gazebo'"),
        (["--namespace", "1 up"], 2, "no ROS namespace"),
        (["--record", Path(__file__).parent], 2, "exists already"),
        (["--plant", "microros", "--law", "sign"], 1, "no stability certificate"),
        (["--plant", "microros", "--allow-uncertified"], 2, "needs --device"),
    ],
)
def test_bad_arguments_are_named(cli, arguments, status, cause):
    assert cause in cli("fly", "ddpg", *arguments, status=status).stderr


def test_a_real_vehicle_gets_no_position_loop_without_the_override():
    assert "position_controller" not in Flight("neural", "first-flight", "microros").nodes()
    for scenario in "", "helix":
        with pytest.raises(RefusalError, match="not the position loop"):
            Flight("neural", scenario, "microros").nodes()
        assert "position_controller" in Flight("neural", scenario, "microros", allow_uncertified=True).nodes()
    with pytest.raises(RefusalError, match="not the position loop"):
        controller_graph("neural", position=True)


def test_a_simulation_stays_on_this_host_unless_asked(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    with running({}):
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    monkeypatch.setenv("SMC_RL_NETWORK", "1")
    assert host_only() == {}


def test_a_real_vehicle_and_a_simulation_in_one_namespace_do_not_mix():
    namespace, real = new_namespace(), controller_graph("boundary", allow_uncertified=True)
    real = {"kalman_estimator": real["kalman_estimator"] | {"clock": "wall"}}
    with running(real, namespace) as aircraft, probe(namespace, "estimate") as outside:
        estimator = aircraft.nodes["kalman_estimator"]
        outside.until(lambda: estimator.has_audience("estimate"))
        for second in (5, 1_800_000_000):
            imu = messages.imu(messages.header(second * 10**9, ""), Motion(), None)
            outside.until(
                lambda second=second: (
                    outside.seen["estimate"] if second > 5 else estimator.health.counts["other clock"]
                ),
                lambda imu=imu: (outside.publish("imu", imu), aircraft.spin_once()),
            )
        assert [each.header.stamp.sec for each in outside.seen["estimate"]] == [1_800_000_000]


def test_a_flight_in_real_time_with_no_controller_is_no_success(tmp_path):
    (tmp_path / "short.yaml").write_text("duration: 0.2\n")
    nodes = Flight("boundary", str(tmp_path / "short.yaml"), real_time=True).nodes()
    with running({"builtin_vehicle": nodes["builtin_vehicle"] | {"peers": ""}}, new_namespace()) as host:
        host.spin()
        assert host.nodes["builtin_vehicle"].result["error"] == "10 of 10 measurements got no command"


def test_the_demo_shows_both_laws_and_a_report(tmp_path):
    demo = Path(__file__).parents[2] / "examples" / "demo.py"
    lines = subprocess.check_output([sys.executable, demo], cwd=tmp_path, text=True).splitlines()
    chatter = {line.split()[0]: float(line.split()[3]) for line in lines if " roll " in line}
    assert chatter["ddpg"] < chatter["sign"] / 5
    assert Path(lines[-1].partition(": ")[2]).is_file()
