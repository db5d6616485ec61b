"""Sliding mode control of quadrotors: from a flight log to a certified, learned controller."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# colcon generates smc_rl_control.msg in another folder.
__path__ = extend_path(__path__, __name__)
__version__ = "0.1.0"

if TYPE_CHECKING:
    from smc_rl_control.control.model import load_model as load_model
    from smc_rl_control.design import load_design as load_design
    from smc_rl_control.design import make_design as make_design

_HOMES = {"load_design": "design", "make_design": "design", "load_model": "control.model"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
