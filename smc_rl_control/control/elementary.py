"""Scalar functions that blocks share. They take symbols or numbers."""

import math

import casadi as ca

from smc_rl_control.control.tree import Value


def clip(value: Value, bound: Value) -> Value:
    """`value` held within ± `bound`."""
    return ca.fmin(ca.fmax(value, -bound), bound)


def wrap(angle: Value) -> Value:
    """The same direction in [−π, π)."""
    return angle - math.tau * ca.floor(angle * (1 / math.tau) + 0.5)


def softsign(value: Value) -> Value:
    """x / (1 + |x|): bounded by 1, with slope in (0, 1], and three instructions on a Cortex-M4."""
    return value / (1 + ca.fabs(value))
