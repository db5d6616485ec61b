"""From paths to flights. A file's format is told by its first bytes, and each reader is imported only when needed."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from smc_rl_control.errors import InputError
from smc_rl_control.logs.flight import Flight
from smc_rl_control.logs.interpret import interpret, is_wanted
from smc_rl_control.logs.options import LogOptions
from smc_rl_control.logs.table import Log

MAX_BYTES = 2_000_000_000
"""Of a log that is read whole. Bags are streamed, and may be of any size."""

SIGNATURES = {
    b"ULog": "ulog",
    b"\xa3\x95": "dataflash",
    b"FMT,": "dataflash",
    b"\x89MCAP": "bag",
    b"SQLite format 3": "bag",
    b"#ROSBAG": "bag",
    b"\x28\xb5\x2f\xfd": "bag",
}
UNREADABLE = {
    b"H Product:Blackbox": "is a raw blackbox log: turn it into CSV with blackbox_decode or Blackbox Explorer",
    b"PK\x03\x04": "is a workbook or a zip archive: save the sheet as CSV, or unpack the archive",
    b"\x1f\x8b": "is compressed with gzip: unpack it first",
    b"version https://git-lfs": "is a Git LFS pointer, not the log: run git lfs pull",
}
BAG_SUFFIXES = (".mcap", ".db3", ".zstd")


def read_flights(paths: Iterable[str | Path], options: LogOptions | None = None) -> list[Flight]:
    """One flight for each log. The files that ulog2csv made from one log are one flight."""
    options = options or LogOptions()
    logs: list[Log] = []
    sheets: list[Path] = []
    for path in {Path(path).resolve(): Path(path) for path in paths}.values():
        if path.name == "metadata.yaml" and path.is_file():
            path = path.parent
        kind = _format(path)
        if kind == "csv":
            sheets += sorted(path.glob("*.[cC][sS][vV]")) if path.is_dir() else [path]
        else:
            logs.append(_read(path, kind, options))
    if sheets:
        from smc_rl_control.logs.sheets import read_sheets

        logs += read_sheets(sheets, options)
    return [interpret(log, options) for log in logs]


def _format(path: Path) -> str:
    if path.is_dir():
        suffixes = {inside.suffix.lower() for inside in path.iterdir()}
        if suffixes.isdisjoint((*BAG_SUFFIXES, ".csv")):
            raise InputError(f"the folder {path} holds neither a rosbag (.mcap, .db3) nor CSV files")
        return "csv" if suffixes.isdisjoint(BAG_SUFFIXES) else "bag"
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    with path.open("rb") as file:
        head = file.read(32)
    if not head:
        raise InputError(f"{path} is empty")
    for signature, problem in UNREADABLE.items():
        if head.startswith(signature):
            raise InputError(f"{path} {problem}")
    kind = next((kind for signature, kind in SIGNATURES.items() if head.startswith(signature)), "csv")
    if kind != "bag" and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the {MAX_BYTES // 10**9} GB allowed for a log that is not a bag")
    return kind


def _read(path: Path, kind: str, options: LogOptions) -> Log:
    wanted = partial(is_wanted, options=options)
    if kind == "ulog":
        from smc_rl_control.logs.ulog import read_ulog

        return read_ulog(path)
    if kind == "dataflash":
        from smc_rl_control.logs.dataflash import read_dataflash

        return read_dataflash(path, wanted, options)
    from smc_rl_control.logs.bag import read_bag

    parts = [file for file in path.iterdir() if file.suffix.lower() in BAG_SUFFIXES] if path.is_dir() else [path]
    return read_bag(path, parts, wanted)
