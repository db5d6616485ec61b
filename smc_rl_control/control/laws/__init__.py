"""Switching laws by name. Other packages add theirs through the entry point group `smc_rl_control.laws`."""

from importlib.metadata import EntryPoint, entry_points

from smc_rl_control.control.laws.base import Law, Signals, tunable, weights
from smc_rl_control.errors import InputError, suggest

__all__ = ["Law", "Signals", "find_law", "law_names", "tunable", "weights"]

GROUP = "smc_rl_control.laws"
_BUILT_IN = {
    "sign": "sign:Sign",
    "adaptive": "adaptive:Adaptive",
    "boundary": "boundary:Boundary",
    "ddpg": "ddpg:Ddpg",
    "observer": "observer:Observer",
    "super-twisting": "super_twisting:SuperTwisting",
    "pid": "pid:Pid",
    "neural": "neural:Neural",
}


def law_names() -> list[str]:
    """The built-in laws, then those of other installed packages."""
    return [*_BUILT_IN, *sorted(entry_points(group=GROUP).names - _BUILT_IN.keys())]


def find_law(name: str) -> type[Law]:
    """The class of a law."""
    name = name.lower()
    if name in _BUILT_IN:
        entry = EntryPoint(name, f"{__name__}.{_BUILT_IN[name]}", GROUP)
    elif name in law_names():
        entry = entry_points(group=GROUP)[name]
    else:
        raise InputError(f"unknown law '{name}'; {suggest(name, law_names())}")
    law = entry.load()
    if not (isinstance(law, type) and issubclass(law, Law)):
        raise InputError(f"the entry point of law '{name}' ({entry.value}) is not a subclass of Law")
    return law
