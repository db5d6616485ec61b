"""Stability and peak gains of stacks of sampled linear systems."""

import numpy as np

from smc_rl_control.analysis.linear_loop import Systems
from smc_rl_control.control.tree import Array

DOUBLINGS = 30
STRIDE_DOUBLINGS = 6
MAX_STRIDES = 4000
TAIL_SHARE = 1e-3


def spectral_radius(a: Array) -> Array:
    return np.abs(np.linalg.eigvals(a)).max(axis=-1)


def lyapunov_matrices(a: Array, rate: float) -> Array | None:
    """P ≻ 0 with AᵀPA ≺ rate² P for every system, or None.

    The sum P = Σ (Aᵀ)ᵏ Aᵏ / rate²ᵏ only proposes P. Both inequalities are then checked on their own, by
    eigenvalues, with room for rounding.
    """
    power, proposal = a / rate, np.broadcast_to(np.eye(a.shape[-1]), a.shape)
    with np.errstate(all="ignore"):
        for _ in range(DOUBLINGS):
            proposal, power = proposal + _transposed(power) @ proposal @ power, power @ power
            if not 1e-12 < np.abs(power).max() < 1e100:
                break
        proposal = (proposal + _transposed(proposal)) / 2
        decrease = rate**2 * proposal - _transposed(a) @ proposal @ a
    if not np.isfinite(decrease).all():
        return None
    rounding = (
        4 * a.shape[-1] * np.finfo(float).eps * _size(_transposed(abs(a)) @ abs(proposal) @ abs(a) + abs(proposal))
    )
    proved = all((np.linalg.eigvalsh(matrix)[:, 0] > rounding).all() for matrix in (proposal, decrease))
    return proposal if proved else None


def peak_gains(systems: Systems, lyapunov: Array, rate: float) -> Array:
    """[system, output, input]: the most that an output reaches per unit peak of an input, from rest.

    This is the sum of the absolute impulse response. The Lyapunov function bounds the tail that is not summed.
    """
    a, state, c, d = systems
    # The rows C, CA, CA², … read a whole stride of the response at once.
    readers, stride = c, a
    for _ in range(STRIDE_DOUBLINGS):
        readers, stride = np.concatenate([readers, readers @ stride], axis=1), stride @ stride
    reach = np.sqrt((c * _transposed(np.linalg.solve(lyapunov, _transposed(c)))).sum(axis=2)) / (1 - rate)
    total = np.abs(d)
    for _ in range(MAX_STRIDES):
        total = total + np.abs(readers @ state).reshape(len(a), -1, *d.shape[1:]).sum(axis=1)
        state = stride @ state
        tail = reach[:, :, None] * np.sqrt(np.abs((state * (lyapunov @ state)).sum(axis=1)))[:, None, :]
        if (tail <= TAIL_SHARE * total + 1e-9).all():
            break
    return total + tail


def _transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def _size(matrices: Array) -> Array:
    return np.linalg.norm(matrices, axis=(-2, -1))
