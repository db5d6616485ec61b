"""The shipped controller in your own loop, here around a plant that is slower and later than its model."""

from collections import deque

import numpy as np

from smc_rl_control import load_design, load_model

controller = load_design("neural").controller("roll")
plant = load_model("paper").axes["roll"].replace(natural_frequency=26.0, delay=0.055).sampled(controller.period, taps=4)

acceleration, rate, angle = 0.0, 0.0, 0.0
commands = deque([0.0] * 4, maxlen=4)
controller.reset(angle=angle, rate=rate)
for _ in range(150):
    commands.appendleft(controller.step(0.3, angle, rate))
    acceleration, rate, angle = plant.transition @ [acceleration, rate, angle] + plant.input @ np.array(commands)
print(f"angle after 3 s: {angle:.3f} rad")
