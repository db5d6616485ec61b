"""A design: one self-contained YAML file with everything that flies."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, SerializeAsAny, ValidationError, field_validator, model_validator

from smc_rl_control import files
from smc_rl_control.codegen.controller import AxisController
from smc_rl_control.control.attitude import AttitudeGains
from smc_rl_control.control.axis import HANDOVER_TIME, AxisGains
from smc_rl_control.control.estimator import EstimatorGains, Filter
from smc_rl_control.control.laws import Law, find_law
from smc_rl_control.control.model import AXES, Intervals, Model, PerAxis, RateModel, SampledPlant, taps_for
from smc_rl_control.control.position import PositionDesign
from smc_rl_control.control.predictor import predictor_gains
from smc_rl_control.control.reference import ReferenceModel
from smc_rl_control.control.surface import Surface, SurfaceGains
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.files import Section

DEFAULT_LAW = "neural"
DEFAULT_PERIOD = 0.02
DEFAULT_LIMIT = 3.5
MAX_TAPS = 64

ASSUMED_YAW = RateModel(
    natural_frequency=30.0,
    damping=1.0,
    gain=1.0,
    delay=0.02,
    trusted=False,
    reason="assumed, since the log does not pin yaw down: any rate loop from sluggish to lively",
    intervals=Intervals(natural_frequency=(10.0, 150.0), damping=(0.35, 1.5), gain=(0.7, 1.3), delay=(0.0, 0.04)),
)
ASSUMED_DRIFT = 0.012
"""A faster estimate of the disturbance would chase the error of so rough a model."""


class AxisDesign(Section):
    model: RateModel
    limit: float = Field(DEFAULT_LIMIT, gt=0, le=1e4, description="of the rate setpoint, rad/s")
    surface: Surface
    filter: Filter
    parameters: SerializeAsAny[Law]

    def riccati_gains(
        self, plant: SampledPlant, reference: ReferenceModel, period: float
    ) -> tuple[EstimatorGains, SurfaceGains]:
        try:
            return self.filter.gains(plant, period), self.surface.gains(self.model, reference, period)
        except ValueError as error:
            raise InputError(f"a surface or filter of the design has no Riccati solution: {error}") from None


class Certificate(Section):
    """What `certify` proved, and of which design."""

    digest: str
    findings: dict[str, JsonValue]


class Design(Section):
    format: Literal[1] = 1
    units: Literal["rad, rad/s, s, m, kg"] = "rad, rad/s, s, m, kg"
    frames: Literal["REP 103"] = "REP 103"
    law: str
    period: float = Field(DEFAULT_PERIOD, ge=0.001, le=0.1, description="s")
    reference: ReferenceModel = ReferenceModel()
    axes: PerAxis[AxisDesign]
    position: PositionDesign | None = None
    training: dict[str, JsonValue] | None = Field(None, description="how it was trained; absent if it was not")
    certificate: Certificate | None = None

    @field_validator("law")
    @classmethod
    def _check_law(cls, name: str) -> str:
        find_law(name)
        return name.lower()

    @field_validator("axes", mode="before")
    @classmethod
    def _read_parameters(cls, axes: Any, info: Any) -> Any:
        """The law's name decides what its parameters are."""
        if "law" not in info.data:
            raise ValueError("cannot be read without a known law")
        if not isinstance(axes, dict):
            return axes
        return {name: _with_parameters(name, axis, find_law(info.data["law"])) for name, axis in axes.items()}

    @model_validator(mode="after")
    def _check_delay(self) -> Self:
        if self.taps > MAX_TAPS:
            raise ValueError(f"the delay must be under {MAX_TAPS} periods; lengthen the period")
        return self

    @property
    def taps(self) -> int:
        """Past commands kept. The same for all axes, and at least 3, so that they share one compiled graph."""
        return max(3, *(taps_for(axis.model.delay, self.period) for axis in self.axes.values()))

    @property
    def digest(self) -> str:
        """SHA-256 of all that decides the commands."""
        content = self.model_dump(mode="json", exclude={"training", "certificate"}, exclude_none=True)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def certified(self) -> bool:
        """Whether it holds a certificate, and has not been edited since."""
        return self.certificate is not None and self.certificate.digest == self.digest

    def require_certificate(self, purpose: str) -> None:
        """Refuse, unless certified."""
        if not self.certified:
            state = "was edited after it was certified" if self.certificate else "has no stability certificate"
            raise RefusalError(
                f"the design {state}, so it may not {purpose}. "
                "Run 'smc-rl certify', or override with --allow-uncertified"
            )

    def gains(self, axis: str) -> AxisGains:
        """The numbers that the graph of one axis takes."""
        own, period = self.axes[axis], self.period
        estimator, surface = own.riccati_gains(own.model.sampled(period, self.taps), self.reference, period)
        return AxisGains(
            law=own.parameters,
            reference=self.reference.gains(period, own.limit * own.model.gain),
            estimator=estimator,
            surface=surface,
            predictor=predictor_gains(own.model, self.reference, period, self.taps),
            plant_gain=own.model.gain,
            limit=own.limit,
            period=period,
            handover_decay=math.exp(-period / HANDOVER_TIME),
        )

    def attitude_gains(self) -> AttitudeGains:
        return tuple(self.gains(axis) for axis in AXES)

    def controller(self, axis: str) -> AxisController:
        """A fresh controller for roll, pitch or yaw."""
        return AxisController(self.gains(axis))

    def with_axes(self, **axes: AxisDesign) -> Self:
        """A copy with some axes replaced, and no certificate."""
        return self.replace(axes={**dict(self.axes), **axes}, certificate=None)

    def with_law(self, name: str) -> Self:
        """The same model, reference, filter and gain c under another classical law, untuned, on the initial surface."""
        if name.lower() == self.law:
            return self
        law = find_law(name)
        if law.method != "search":
            raise InputError(f"the law '{name}' needs trained weights, and this design holds those of '{self.law}'")

        def convert(axis: AxisDesign) -> AxisDesign:
            parameters = law.initial(axis.model, self.period)
            if hasattr(parameters, "gain") and hasattr(axis.parameters, "gain"):
                parameters = parameters.with_gain(axis.parameters.gain)
            return axis.replace(parameters=parameters, surface=Surface.initial(axis.model))

        axes = {name: convert(axis) for name, axis in self.axes}
        return self.replace(law=name, axes=axes, training=None, certificate=None)


def load_design(source: str | Path) -> Design:
    """Read a design file, or a shipped design by name."""
    return files.load(Design, source, "design")


def make_design(
    model: Model,
    law: str = DEFAULT_LAW,
    *,
    period: float = DEFAULT_PERIOD,
    limit: float = DEFAULT_LIMIT,
    allow_untrusted: bool = False,
) -> Design:
    """An untrained design. Roll and pitch must be trusted; a yaw that is not gives way to `ASSUMED_YAW`."""
    if not 0.001 <= period <= 0.1:
        raise InputError(f"the period must be between 0.001 and 0.1 s, not {period}")
    kind, axes = find_law(law), {}
    for name, plant in model.axes:
        if plant is None or not (plant.trusted or allow_untrusted):
            if name != "yaw":
                why = "is missing" if plant is None else f"is not trusted ({plant.reason or 'no reason given'})"
                raise RefusalError(f"the {name} model {why}")
            plant = ASSUMED_YAW
        axes[name] = {
            "model": plant,
            "limit": limit,
            "surface": Surface.initial(plant),
            "filter": Filter(drift=min(kind.drift, ASSUMED_DRIFT) if plant == ASSUMED_YAW else kind.drift),
            "parameters": kind.initial(plant, period),
        }
    return files.validate(Design, {"law": law, "period": period, "axes": axes}, "design")


def _with_parameters(name: str, axis: Any, law: type[Law]) -> Any:
    if not isinstance(axis, dict):
        return axis
    try:
        return {
            key: law.model_validate(value) if str(key).lower() == "parameters" else value for key, value in axis.items()
        }
    except ValidationError as error:
        raise ValueError(f"{name}.parameters: {files.explain(error)}") from None
