"""The YAML files that users edit: finding, reading, checking and writing them."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails

from smc_rl_control.errors import InputError, suggest

SHIPPED = Path(__file__).parent / "data"
MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_ALIASES = 16

T = TypeVar("T")


class Section(BaseModel):
    """A mapping in a user's file: immutable, finite, with keys in any letter case and none unknown."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        folded = {str(key).lower(): value for key, value in content.items()}
        for key in folded:
            if key.isdecimal():  # YAML reads {gain: 0,96} as two entries.
                raise ValueError(f"stray number {key}: decimals take a point, not a comma")
            if isinstance(folded[key], bool) and key in cls.model_fields and cls.model_fields[key].annotation is float:
                raise ValueError(f"{key} must be a number, not {folded[key]}")
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'; {suggest(key, cls.model_fields)}")
        return folded

    def replace(self: "S", **changes: Any) -> "S":
        """A checked copy with some fields changed."""
        return validate(type(self), {**dict(self), **changes}, type(self).__name__)

    def save(self, path: str | Path) -> None:
        """Write as YAML, whole or not at all."""
        write_text(path, self.to_yaml())

    def to_yaml(self, keys: set[str] | None = None) -> str:
        content = self.model_dump(mode="json", exclude_none=True, include=keys)
        return yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


S = TypeVar("S", bound=Section)


def shipped_names(kind: str) -> list[str]:
    """Names of the shipped files of one kind: model, design, scenario or vehicle."""
    return sorted(path.stem for path in (SHIPPED / f"{kind}s").glob("*.yaml"))


def locate(source: str | Path, kind: str) -> Path:
    """The file that a path or a shipped name stands for."""
    if Path(source).is_file():
        return Path(source)
    name, names = str(source).lower(), shipped_names(kind)
    if name in names:
        return SHIPPED / f"{kind}s" / f"{name}.yaml"
    raise InputError(f"'{source}' is neither a file nor a shipped {kind}; {suggest(name, names)}")


def load(schema: type[T], source: str | Path, kind: str) -> T:
    """Read and check the file that a path or a shipped name stands for."""
    path = locate(source, kind)
    return validate(schema, read_yaml(path), f"{kind} {path}")


def read_yaml(path: Path) -> dict[str, Any]:
    """The top mapping of a file, unchecked."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the {MAX_BYTES // 1_000_000} MB allowed for a YAML file")
    return parse_yaml(path.read_bytes(), str(path))


def parse_yaml(text: str | bytes, origin: str) -> dict[str, Any]:
    """The top mapping of a YAML text; `origin` names it in messages."""
    try:
        _check_size(text, origin)
        content = yaml.load(text, _Loader)
    except (yaml.MarkedYAMLError, yaml.reader.ReaderError) as error:
        if isinstance(error, yaml.reader.ReaderError):
            raise InputError(f"{origin} is not UTF-8 text: {error.reason}") from None
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{origin} is not valid YAML at line {line}: {error.problem} "
            "(write 'key: value', indent with spaces, and start a title with #)"
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{origin} holds no 'key: value' lines")
    return content


def validate(schema: type[T], content: Any, origin: str) -> T:
    """Check content against a schema; the error names `origin` and each wrong key."""
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as error:
        raise InputError(f"{origin}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    """The first few faults on one line."""
    return "; ".join(_describe(fault) for fault in error.errors()[:4])


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` only if the block succeeds."""
    path = Path(path).resolve()
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe must not be replaced.
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | Path, text: str) -> None:
    """Write a file whole or not at all."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def check_writable(path: Path, *inputs: str | Path) -> None:
    """Fail now, and not after a long job, if the file cannot be written or is an input, or part of a bag that is."""
    of_bag = path.suffix in (".mcap", ".db3") or path.name == "metadata.yaml"
    for each in filter(Path.exists, map(Path, inputs)):
        if path.exists() and (path.samefile(each) or (of_bag and path.resolve().parent.samefile(each))):
            raise InputError(f"{path} is an input, and would be lost; name another file to write")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(path if path.exists() else folder, os.W_OK):
        raise InputError(f"{path} cannot be written: it is a folder, or its folder is not writable")


def set_section(path: Path, content: Section, key: str) -> None:
    """Write one top-level section of `content` into the file that it came from, keeping the user's comments."""
    old = path.read_text(encoding="utf-8-sig", errors="replace")
    text = re.sub(rf"(?ims)^{key}:.*?(?=^\S|\Z)", "", old).rstrip("\n") + "\n" + content.to_yaml({key})
    try:
        intact = validate(type(content), parse_yaml(text, key), key) == content
    except InputError:  # The file is laid out in a way that takes no appended section, as JSON is.
        intact = False
    write_text(path, text if intact else content.to_yaml())


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would keep the last of two equal keys without a word."""
        seen = set()
        for key, _ in node.value:
            name = str(key.value).lower()
            if name in seen:
                raise yaml.MarkedYAMLError(problem=f"'{name}' is given twice", problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        """[0,1] may be a range, or one number with a decimal comma."""
        if len(node.value) == 2:
            first, second = node.value
            touching = second.start_mark.index == first.end_mark.index + 1
            if touching and f"{first.value}{second.value}".lstrip("-").isdecimal():
                problem = "decimals take a point, and a list's comma takes a space after it"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=first.start_mark)
        return super().construct_sequence(node, deep)


# Integers are decimal and dates stay text: YAML 1.1 would take 010 for 8 and 1:30 for 90.
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: _decimal(node.value))
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def _decimal(text: str) -> int | str:
    return int(text) if text.lstrip("+-").isdecimal() and len(text) < 40 else text


def _check_size(text: str | bytes, origin: str) -> None:
    depth = aliases = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH or aliases > MAX_ALIASES:
            raise InputError(f"{origin} has more than {MAX_DEPTH} levels of nesting or {MAX_ALIASES} aliases")


def _describe(fault: ErrorDetails) -> str:
    message, value = fault["msg"].removeprefix("Value error, "), fault["input"]
    if fault["type"] == "missing":
        message = "is missing"
    elif isinstance(value, str | int | float) and fault["type"] != "value_error":
        message += f", not {str(value)[:40]!r}"
    if (isinstance(value, str) and "," in value and "parsing" in fault["type"]) or fault["type"] == "too_long":
        message += " (decimals take a point, not a comma)"
    where = ".".join(str(part) for part in fault["loc"])
    return f"{where}: {message}" if where else message
