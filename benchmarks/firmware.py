"""What each exported design costs on a Cortex-M4F: instructions, counted by QEMU, and bytes of flash and RAM.

These are instructions, not cycles: loads, divisions and flash wait states take longer on a real chip.
Needs gcc-arm-none-eabi and qemu-system-arm. Exits 1 if `neural` is over its budget.
"""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from smc_rl_control import files, load_design
from smc_rl_control.cli.common import table
from smc_rl_control.export.sources import export_design

FIRMWARE = Path(__file__).parents[1] / "firmware"
QEMU = "qemu-system-arm -M netduinoplus2 -nodefaults -display none -serial stdio -icount shift=7 -kernel"
COUNTS_PER_INSTRUCTION = 2**7 * 1e-9 * 168e6
"""Each instruction takes 2⁷ ns of QEMU's time, and SysTick runs at 168 MHz."""
MEASUREMENTS = struct.Struct("<7I")
MAX_INSTRUCTIONS, MAX_FLASH, MAX_RAM = 2500, 16 * 1024, 1024


class Cost(NamedTuple):
    axis: int
    attitude: int
    position: int
    flash: int
    state: int
    stack: int
    ram: int


def measure(name: str, folder: Path) -> Cost:
    design = load_design(name)
    export_design(design, folder, allow_uncertified=True)
    flags = "-DWITH_POSITION" if design.position else ""
    make = ["make", "-s", "-C", FIRMWARE, "measure", f"EXPORT={folder}", f"OUT={folder}", f"CFLAGS={flags}"]
    subprocess.run(make, check=True)
    with subprocess.Popen(
        [*QEMU.split(), folder / "measure.elf"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as qemu:
        nothing, *counts, stack, state = MEASUREMENTS.unpack(qemu.stdout.read(MEASUREMENTS.size))
        qemu.kill()
    nops, axis, attitude, position = (round(max(count - nothing, 0) / COUNTS_PER_INSTRUCTION) for count in counts)
    if abs(nops - 1000) > 2:
        sys.exit(f"QEMU counted {nops} instructions for 1000, so its counts are not to be trusted")
    sizes = subprocess.check_output(["arm-none-eabi-size", folder / "controller.elf"], text=True).splitlines()[1]
    text, data, bss = map(int, sizes.split()[:3])
    return Cost(axis, attitude, position, text + data, state, stack, state + stack + data + bss)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        costs = {name: measure(name, Path(scratch, name)) for name in files.shipped_names("design")}
    print(subprocess.check_output(["arm-none-eabi-gcc", "--version"], text=True).splitlines()[0], "at -O2")
    print("Instructions are the most of any tick, a reset included. Bytes are for three axes, with libm.")
    print("RAM is the state with one input and output, the deepest stack, and the C library's own data.\n")
    header = ["design", "one axis", "three axes", "position loop", "flash", "state", "stack", "RAM"]
    print(table(header, [[name, *(f"{value:,}" if value else "" for value in cost)] for name, cost in costs.items()]))
    neural = costs["neural"]
    if neural.axis > MAX_INSTRUCTIONS or neural.flash > MAX_FLASH or neural.ram > MAX_RAM:
        sys.exit(f"neural is over {MAX_INSTRUCTIONS} instructions, {MAX_FLASH} bytes of flash or {MAX_RAM} of RAM")


if __name__ == "__main__":
    main()
