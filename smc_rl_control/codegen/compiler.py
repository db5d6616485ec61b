"""C source to a loaded library, cached per user by source, compiler and processor."""

import ctypes
import hashlib
import logging
import os
import platform
import shutil
import subprocess
import threading
from functools import cache

from platformdirs import user_cache_path

from smc_rl_control.errors import InputError
from smc_rl_control.files import replacing

FLAGS = (
    *("-O2", "-ftree-vectorize", "-fvect-cost-model=unlimited", "-march=native", "-shared", "-fPIC"),
    # These keep the graph one straight block, with helpers inlined and no loads moved into branches.
    *("-fno-semantic-interposition", "-fno-tree-sink", "-fno-thread-jumps"),
    # That block spills many registers unless it is ordered first.
    *("-fschedule-insns", "-fsched-pressure"),
    # These let the lane loop vectorise. They remove NaN tests, so callers check results in Python.
    *("-fno-math-errno", "-fno-trapping-math", "-fno-signed-zeros", "-ffinite-math-only"),
    # The macro makes glibc declare its vector sin, tanh and so on, without -ffast-math's reordering.
    "-D__FAST_MATH__",
    *(("-mprefer-vector-width=512",) if platform.machine() == "x86_64" else ()),
)
_LOCKS: dict[str, threading.Lock] = {}


@cache
def find_compiler() -> str | None:
    """The C compiler that $CC names, or else `cc`."""
    compiler = shutil.which(os.environ.get("CC", "cc"))
    if compiler is None:
        logging.getLogger(__name__).warning("No C compiler found, so simulation is slow. Install gcc to speed it up.")
    return compiler


def build(source: str, compiler: str) -> ctypes.CDLL:
    """Compile, or take the earlier build."""
    key = hashlib.sha256("\n".join([_target(compiler), *FLAGS, source]).encode()).hexdigest()[:32]
    library = user_cache_path("smc_rl_control") / f"{key}.so"
    with _LOCKS.setdefault(key, threading.Lock()):  # Axes that train side by side share one build.
        if not library.exists():
            with replacing(library) as scratch:
                _run(compiler, *FLAGS, "-x", "c", "-", "-o", str(scratch), "-lm", source=source)
    return ctypes.CDLL(str(library))


@cache
def _target(compiler: str) -> str:
    """The predefined macros, which name the compiler's version and this processor's instructions."""
    return _run(compiler, "-march=native", "-dM", "-E", "-x", "c", "-", source="")


def _run(*command: str, source: str) -> str:
    result = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if result.returncode:
        raise InputError(f"{command[0]} failed; install gcc or name it in CC. It said: {result.stderr[:500].strip()}")
    return result.stdout
