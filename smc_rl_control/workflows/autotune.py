"""From an identified model to a certified design, its C sources and a report."""

from dataclasses import dataclass
from pathlib import Path

from smc_rl_control.analysis.certificate import certify, certify_axis, summary_table
from smc_rl_control.analysis.comparison import Comparison, add_comparison, compare
from smc_rl_control.analysis.identification import Identification
from smc_rl_control.analysis.model_report import add_model
from smc_rl_control.analysis.page import Page
from smc_rl_control.analysis.uncertainty import covering
from smc_rl_control.control.model import AXES
from smc_rl_control.design import DEFAULT_LIMIT, DEFAULT_PERIOD, Design, make_design
from smc_rl_control.errors import RefusalError
from smc_rl_control.export.sources import export_design
from smc_rl_control.learn.training import Progress, train
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.scenario import load_attitude_scenario

UPDATES, RIVAL_UPDATES = 2000, 1200
RIVALS = ("pid", "boundary")
COMPARED_AXES = ("roll", "pitch")


@dataclass(frozen=True)
class Autotuned:
    identification: Identification
    design: Design
    comparisons: dict[str, Comparison]
    """By axis."""

    def save(self, folder: Path) -> None:
        """Write c/, model.yaml, report.html and design.yaml."""
        page = self._report()
        export_design(self.design, folder / "c")
        self.identification.model.save(folder / "model.yaml")
        page.save(folder / "report.html")
        self.design.save(folder / "design.yaml")

    def _report(self) -> Page:
        assert self.design.certificate
        page = Page("Autotune", ", ".join(flight.name for flight in self.identification.flights))
        page.section("The model")
        add_model(page, self.identification)
        page.section("The certificate")
        page.text("With a steady target, no oscillation sustains itself on any plant checked. It assumes:")
        for assumption in self.design.certificate.findings["assumptions"]:  # type: ignore[union-attr]
            page.text(str(assumption))
        page.table(*summary_table(self.design.certificate.findings), "The plants covered, and the margins.")
        for axis, comparison in self.comparisons.items():
            page.section(f"{axis.capitalize()}, beside tuned classical laws")
            page.text(
                f"All are simulated on the identified model in the scenario field. Each rival's law, surface and "
                f"filter were searched over {RIVAL_UPDATES:,} candidates under the same chatter budget."
            )
            add_comparison(page, comparison)
        return page


def autotune(
    found: Identification,
    *,
    seed: int = 0,
    period: float = DEFAULT_PERIOD,
    limit: float = DEFAULT_LIMIT,
    on_progress: Progress | None = None,
) -> Autotuned:
    """Raises `RefusalError` if the model is not trusted, or if no design for it can be certified."""
    model, field = found.trusted_model(), load_attitude_scenario("field")

    def fit(design: Design, scenario: AttitudeScenario, updates: int, axes: tuple[str, ...] | None) -> Design:
        return train(design, scenario, seed=seed, updates=updates, axes=axes, on_progress=on_progress).finished().design

    untrained = make_design(model, "neural", period=period, limit=limit)
    design = fit(untrained, field, UPDATES, None)
    try:
        design = certify(design)
    except RefusalError:
        for name in [name for name in AXES if not _certifies(design, name)]:
            again = fit(untrained, _cautious(field, untrained, name), UPDATES, (name,))
            design = design.with_axes(**{name: again.axes[name]})
        design = certify(design)

    designs = {"neural": design}
    for law in RIVALS:
        designs[law] = fit(make_design(model, law, period=period, limit=limit), field, RIVAL_UPDATES, COMPARED_AXES)
    return Autotuned(found, design, {axis: compare(designs, field, axis=axis, episodes=100) for axis in COMPARED_AXES})


def _certifies(design: Design, axis: str) -> bool:
    try:
        certify_axis(design, axis)
    except RefusalError:
        return False
    return True


def _cautious(field: AttitudeScenario, design: Design, axis: str) -> AttitudeScenario:
    """A second try: every episode spreads over all that must be certified, and one more tick of delay."""
    box = covering(design.axes[axis].model, design.period, field.plant)
    return field.replace(plant=box.replace(extra_delay=(box.extra_delay[0], box.extra_delay[1] + design.period)))
