"""Designs with a law from outside the package."""

from typing import ClassVar

import casadi as ca

from smc_rl_control import design as designs
from smc_rl_control import load_model, make_design
from smc_rl_control.control.laws import Law


def own_design(monkeypatch, switch, name="own"):
    class Own(Law):
        memory_size: ClassVar[int] = 1
        slope: float = 4.0

        def switch(self, signals, memory):
            return switch(self, signals, memory)

    monkeypatch.setattr(designs, "find_law", lambda _: Own)
    return make_design(load_model("paper"), name)


def failing_past_4_rad_per_s(law, signals, memory):
    return 0 * memory, ca.sqrt(4 - signals.reference_rate)
