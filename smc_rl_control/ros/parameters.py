"""A node's parameters, declared from a pydantic model that gives each its default, range and description."""

from typing import Any, TypeVar

from pydantic import Field
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException

from smc_rl_control import files
from smc_rl_control.errors import InputError
from smc_rl_control.files import Section

S = TypeVar("S", bound=Section)


def live(default: Any, **limits: Any) -> Any:
    """A parameter that may be set while the node runs. The others are read-only."""
    return Field(default, json_schema_extra={"live": True}, **limits)


def declare(node: Any, schema: type[S]) -> S:
    """Declare the model's fields on a node, and return their checked values."""
    values = {}
    for name, described in schema.model_json_schema()["properties"].items():
        # Dynamic typing lets a user write 1 for 1.0; the model checks the type.
        descriptor = ParameterDescriptor(
            description=described["description"], read_only="live" not in described, dynamic_typing=True
        )
        if "maximum" in described:
            low, high = described["minimum"], described["maximum"]
            if described["type"] == "integer":
                descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
            else:
                descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
        try:
            value = node.declare_parameter(name, described.get("default"), descriptor).value
        except InvalidParameterValueException:
            raise InputError(f"parameter {name} of {node.get_name()} must be between {low} and {high}") from None
        if value is not None:
            values[name] = value
    return files.validate(schema, values, f"parameters of {node.get_name()}")
