"""Progress bars, on stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress, TaskID


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A function of a label, the work done and the work in all. Each new label gets its own bar."""
    tasks: dict[str, TaskID] = {}
    with Progress(console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False) as bars:

        def update(label: str, done: int, total: int) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(escape(label), total=total)
            bars.update(tasks[label], completed=done)

        yield update
