"""Each feature as a whole command: small and large, with an empty build cache (cold) and a filled one (warm).

Give it a flight log of your own; without one it records a chirp flight to use.
"""

import os
import shlex
import sys
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory
from time import perf_counter

COMMANDS = (
    "--help",
    "design paper --law neural -o new.yaml",
    "simulate neural",
    "simulate neural --episodes 100000",
    "simulate anfis --scenario helix-gusts",
    "simulate anfis --scenario helix-gusts --episodes 1000",
    "compare",
    "train new.yaml -o trained.yaml",
    "train pid -o pid.yaml",
    "certify trained.yaml",
    "export trained.yaml -o c",
    "identify LOG",
    "analyze LOG",
    "autotune LOG",
    "fly neural",
    "fly anfis --scenario helix-gusts",
    "fly anfis --scenario helix-gusts --plant gazebo",
    "campaign simulate neural pid --seeds 50 --episodes 1000 -o FRESH",
)


def measure(command: str, folder: str, cache: str) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    started = perf_counter()
    process = Popen(
        [Path(sys.executable).with_name("smc-rl"), *shlex.split(command)],
        cwd=folder,
        env={**os.environ, "XDG_CACHE_HOME": cache},
        stdout=DEVNULL,
        stderr=DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"'smc-rl {command}' ended with status {process.returncode}")
    return perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    with TemporaryDirectory() as folder:
        log = shlex.quote(str(Path(sys.argv[1]).resolve())) if sys.argv[1:] else "chirp"
        if not sys.argv[1:]:
            measure("fly observer --scenario chirp --vehicle x500 --record chirp", folder, folder)
        print("| `smc-rl …` | Cold, s | Warm, s | Peak memory, MB |\n|---|---|---|---|")
        for command in COMMANDS:
            with TemporaryDirectory() as cache:
                (cold, memory), (warm, _) = (
                    measure(command.replace("LOG", log).replace("FRESH", name), folder, cache) for name in "ab"
                )
            print(f"| `{command.removesuffix(' -o FRESH')}` | {cold:.2f} | {warm:.2f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
