"""DDPG's networks and its update, as one pure tensor function that `torch.compile` turns into a single kernel."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from smc_rl_control.control.laws.ddpg import INPUTS, WIDTH, Ddpg


@dataclass(frozen=True)
class DdpgSettings:
    """The first seven are the paper's Table 1, and the critic's width is from its text. The others are ours."""

    critic_rate: float = 0.001
    actor_rate: float = 0.003
    batch_size: int = 64
    buffer_size: int = 100_000
    discount: float = 0.9
    target_rate: float = 0.002
    noise_variance: float = 0.1
    critic_width: int = 64
    random_episodes: int = 10
    """Flown with random actions before the first update."""
    compiled: bool = True


class Perceptron:
    """ReLU layers whose weights are one flat vector, so that Adam and the soft update are one operation each."""

    def __init__(self, *sizes: int) -> None:
        self._shapes = [shape for inputs, outputs in pairwise(sizes) for shape in ((outputs, inputs), (outputs,))]

    def initial(self, generator: torch.Generator) -> Tensor:
        """Uniform within 1/√fan-in, and small in the last layer."""
        bounds = [shape[-1] ** -0.5 for shape in self._shapes[:-2:2] for _ in range(2)] + [0.003, 0.003]
        return torch.cat(
            [
                bound * (2 * torch.rand(math.prod(shape), generator=generator) - 1)
                for shape, bound in zip(self._shapes, bounds, strict=True)
            ]
        )

    def layers(self, flat: Tensor) -> list[Tensor]:
        """Each layer's weights, then its bias."""
        pieces = flat.split([math.prod(shape) for shape in self._shapes])
        return [piece.view(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]

    def __call__(self, flat: Tensor, values: Tensor) -> Tensor:
        layers = self.layers(flat)
        for weight, bias in zip(layers[:-2:2], layers[1:-2:2], strict=True):
            values = torch.relu(_affine(values, weight, bias))
        return _affine(values, *layers[-2:])[:, 0]


def _affine(values: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    # Written out, a small product fuses with its neighbours; a call to BLAS would cost more than the sum itself.
    if weight.numel() <= 64:
        return (values[:, None, :] * weight).sum(-1) + bias
    return torch.addmm(bias, values, weight.T)


class ActorCritic:
    """`tensors` is the whole learning state: for each network its weights, target weights and Adam's two moments."""

    def __init__(self, observation_size: int, settings: DdpgSettings, seed: int) -> None:
        self._settings, self._observed = settings, observation_size
        self._actor = Perceptron(INPUTS, WIDTH, WIDTH, 1)
        self._critic = Perceptron(observation_size + 1, settings.critic_width, settings.critic_width, 1)
        generator = torch.Generator().manual_seed(seed)
        self.tensors = {"updates": torch.zeros(())}
        for name, network in ("actor", self._actor), ("critic", self._critic):
            weights = network.initial(generator)
            self.tensors[name] = torch.stack([weights, weights, 0 * weights, 0 * weights])
        self.learn_and_act: Callable[[Tensor, Tensor], Tensor] = self._learn_and_act
        if settings.compiled:
            options: dict[str, Any] = {"cpp_wrapper": True, "cpp.threads": 1}
            self.learn_and_act = torch.compile(self._learn_and_act, fullgraph=True, dynamic=False, options=options)

    def policy(self, weights: Tensor, observations: Tensor) -> Tensor:
        """Φ. Less the network's output at zero, so that a vehicle at rest on its target gets no command."""
        outputs = self._actor(weights, torch.nn.functional.pad(observations[:, :INPUTS], (0, 0, 0, 1)))
        return torch.tanh(outputs[:-1] - outputs[-1])

    def law(self, gain: float, weights: Tensor) -> Ddpg:
        """The actor as a switching law."""
        weights = weights.double().round(decimals=7)
        *layers, output_weights, output_bias = self._actor.layers(weights)
        centred = output_bias - self._actor(weights, torch.zeros(1, INPUTS).double())
        values = [gain, *(layer.tolist() for layer in layers), output_weights[0].tolist(), centred.item()]
        return Ddpg(**dict(zip(Ddpg.model_fields, values, strict=True)))

    def _value(self, weights: Tensor, observations: Tensor, actions: Tensor) -> Tensor:
        return self._critic(weights, torch.cat([observations, actions[:, None]], dim=1))

    def _learn_and_act(self, batch: Tensor, observation: Tensor) -> Tensor:
        """One update (the paper's eqs. 23–29), then the action for a new observation.

        A row of the batch is an observation, the next one, the action, the reward, and 1 unless it was terminal.
        """
        settings, actor, critic = self._settings, self.tensors["actor"], self.tensors["critic"]
        before, after = batch[:, : self._observed], batch[:, self._observed : -3]
        action, reward, continues = batch[:, -3:].unbind(1)
        self.tensors["updates"].add_(1)

        wanted = reward + settings.discount * continues * self._value(critic[1], after, self.policy(actor[1], after))
        critic_loss = lambda weights: (self._value(weights, before, action) - wanted).square().mean()  # noqa: E731
        self._descend(critic, torch.func.grad(critic_loss)(critic[0]), settings.critic_rate)

        actor_loss = lambda weights: -self._value(critic[0], before, self.policy(weights, before)).mean()  # noqa: E731
        self._descend(actor, torch.func.grad(actor_loss)(actor[0]), settings.actor_rate)
        return self.policy(actor[0], observation)

    def _descend(self, network: Tensor, gradient: Tensor, rate: float) -> None:
        """A step of Adam, and the soft update of the target."""
        weights, target, mean, square = network.unbind()
        updates = self.tensors["updates"]
        mean, square = mean.lerp(gradient, 0.1), square.lerp(gradient.square(), 0.001)
        weights = weights - rate * mean / (1 - 0.9**updates) / ((square / (1 - 0.999**updates)).sqrt() + 1e-8)
        network.copy_(torch.stack([weights, target.lerp(weights, self._settings.target_rate), mean, square]))
