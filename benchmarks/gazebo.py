"""How much faster than real time the whole ROS graph flies `helix-gusts` in lockstep, with Gazebo and without."""

import json
import subprocess
import sys
from time import perf_counter


def main() -> None:
    for plant in "gazebo", "builtin":
        command = [sys.executable, "-m", "smc_rl_control", "fly", "anfis", "-s", "helix-gusts", "--plant", plant]
        started = perf_counter()
        result = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
        whole, flown = perf_counter() - started, result["ticks"] * 0.02
        print(f"{plant}: {flown / result['seconds']:.1f} × real time in flight, {flown / whole:.1f} × with start-up")


if __name__ == "__main__":
    main()
