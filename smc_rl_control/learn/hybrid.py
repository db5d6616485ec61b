"""Jang's hybrid learning for ANFIS: least squares for the consequents, then a gradient step for the premises."""

import casadi as ca
import numpy as np

from smc_rl_control.codegen.batch import Batch
from smc_rl_control.control.anfis import MIN_WIDTH, Anfis, Gaussians, Sets, Trapezoids
from smc_rl_control.control.tree import Array, Value, pack, trace, unpack

RIDGE = 1e-7
"""Keeps the consequents of a rule that seldom fires small."""
FIRST_STEP = 0.02
"""In fractions of a span."""


def initial_sets(kind: type[Sets], span: float) -> Gaussians | Trapezoids:
    """Closer together toward zero, where a sliding vehicle spends its time."""
    if kind is Gaussians:
        return Gaussians(span=span, centres=[0.0, 0.25, 0.8], widths=[0.1, 0.15, 0.3])
    return Trapezoids(
        span=span, starts=[-0.1, 0.2, 0.7], ends=[0.03, 0.3, 1.1], rises=[0.1, 0.2, 0.4], falls=[0.2, 0.4, 0.1]
    )


def fit(network: Anfis, inputs: Array, wanted: Array, epochs: int = 200) -> tuple[Anfis, list[float]]:
    """The network that best gives `wanted` for `inputs` [sample, (L_o, L_sn)], and its RMS error by epoch.

    A gradient step that does not lower the error is taken back and halved; one that does grows by a fifth.
    """
    start = pack(network)
    places = unpack(network, np.arange(start.size))
    linear = pack(places.consequents).astype(int)
    premises, widths = (
        pack(
            tuple(value for sets in (places.along, places.across) for name, value in sets if wanted_name(name))
        ).astype(int)
        for wanted_name in (lambda name: name != "span", lambda name: name in ("widths", "rises", "falls"))
    )
    state, sample, constants, parameters = (infer := _inference(network)).sx_in()
    output = infer(state, sample, constants, parameters)[1]
    slopes = Batch(
        ca.Function(
            "slopes", [state, sample, constants, parameters], [state, ca.densify(ca.gradient(output, parameters))]
        ),
        lanes=1,
    )

    def solve(parameters: Array) -> tuple[Array, Array]:
        """The best consequents under these premises, and the errors that remain."""
        # The output is linear in the consequents, so its slopes in them are the regressors.
        regressors = slopes.run(0.0, inputs[None], (), parameters, record=True)[1][0][:, linear]
        normal = regressors.T @ regressors + RIDGE * len(wanted) * np.eye(linear.size)
        solved = parameters.copy()
        solved[linear] = np.linalg.solve(normal, regressors.T @ wanted)
        return solved, regressors @ solved[linear] - wanted

    (best, errors), step = solve(start), FIRST_STEP
    history = [float(np.sqrt(np.mean(errors**2)))]
    for _ in range(epochs):
        gradient = errors @ slopes.run(0.0, inputs[None], (), best, record=True)[1][0][:, premises]
        trial = best.copy()
        trial[premises] = np.clip(trial[premises] - step * gradient / (np.linalg.norm(gradient) + 1e-300), -10, 10)
        trial[widths] = np.maximum(trial[widths], MIN_WIDTH)
        trial, trial_errors = solve(trial)
        if trial_errors @ trial_errors < errors @ errors:
            best, errors, step = trial, trial_errors, 1.2 * step
        else:
            step /= 2
        history.append(float(np.sqrt(np.mean(errors**2))))
    return _checked(unpack(network, best)), history


def _inference(network: Anfis) -> ca.Function:
    return trace(lambda state, sample, _, net: (state, net.infer(sample[0], sample[1])), 0.0, np.zeros(2), (), network)


def _checked(network: Anfis) -> Anfis:
    """With plain numbers in place of arrays, to six digits."""

    def plain(value: Value) -> object:
        return np.vectorize(lambda number: float(f"{number:.6g}"))(value).tolist()

    along, across = (
        type(sets)(**{name: plain(value) for name, value in sets}) for sets in (network.along, network.across)
    )
    return Anfis.model_validate(
        {
            "along": along,
            "across": across,
            "consequents": plain(network.consequents),
            "max_gain": plain(network.max_gain),
        }
    )
