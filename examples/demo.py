"""Fly the learned `ddpg` law beside the conventional `sign` law, at the same gain c, in the ROS 2 graph."""

import subprocess
import sys
from datetime import datetime
from pathlib import Path

from smc_rl_control.ros.graph import Flight
from smc_rl_control.ros.process import fly

folder = Path("out", f"demo-{datetime.now():%Y%m%d-%H%M%S}").absolute()
flights = {law: fly(Flight("ddpg", "field", law=law, record=str(folder / law))) for law in ("sign", "ddpg")}

print(f"{'law':6}{'axis':7}{'RMS error, mrad':>16}{'chatter, rad/s²':>17}")
for law, figures in flights.items():
    for axis, own in figures["axes"].items():
        print(f"{law:6}{axis:7}{1000 * own['rms_error']:16.2f}{own['chatter']:17.2f}")

report = folder / "report.html"
analyze = ["analyze", *(str(folder / law) for law in flights), "-o", str(report)]
subprocess.run([sys.executable, "-m", "smc_rl_control", *analyze], check=True, stdout=subprocess.DEVNULL)
print(f"Report: {report}")
