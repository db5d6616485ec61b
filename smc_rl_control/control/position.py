"""The position loop."""

from smc_rl_control.files import Section


class PositionDesign(Section):
    """The `position` section of a design."""
