"""hardware.launch.py under upstream's `ros2 launch`. Where that is absent, test_link.py still flies its graph."""

import os
import signal
import subprocess

import pytest
from graph_processes import new_namespace

from smc_rl_control.ros.graph import host_only

pytest.importorskip("launch_ros", reason="launch_ros comes only with a full ROS 2 installation")

LAUNCH = ["ros2", "launch", "smc_rl_control", "hardware.launch.py"]
OUTPUT = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([], "name the design"), (["design:=sign"], "no stability certificate"), (["design:=neural", "mode:=x"], "mode")],
)
def test_bad_arguments_start_nothing(arguments, words):
    done = subprocess.run([*LAUNCH, *arguments], timeout=120, check=False, env=os.environ | host_only(), **OUTPUT)
    assert done.returncode
    assert words in done.stdout
    assert "process started" not in done.stdout


def test_it_starts_the_agent_and_the_bridge(tmp_path):
    agent = tmp_path / "micro_ros_agent"
    agent.write_text('#!/bin/sh\necho "agent got $*"\nexec sleep 600\n')
    agent.chmod(0o755)
    environment = os.environ | host_only() | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"}
    arguments = [
        "design:=neural",
        "mode:=onboard",
        "scenario:=first-flight",
        f"device:={tmp_path}/tty",
        f"namespace:={new_namespace()}",
    ]
    awaited = {f"agent got serial --dev {tmp_path}/tty --baudrate 921600", "The pilot flies"}
    with subprocess.Popen([*LAUNCH, *arguments], env=environment, start_new_session=True, **OUTPUT) as launch:
        for line in launch.stdout:
            if not (awaited := {words for words in awaited if words not in line}):
                os.killpg(launch.pid, signal.SIGINT)
                break
        launch.communicate(timeout=60)
    assert not awaited
