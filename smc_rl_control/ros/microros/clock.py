"""The board's microseconds as ROS time."""

MAX_SLEW = 0.02
"""The share by which stamps may run fast or slow. It covers a board on its internal oscillator."""
PATIENCE = 0.02
"""The share of a lateness that one message corrects. Most of it is transport, not drift."""
MAX_ERROR = 250_000_000


class BoardClock:
    """Stamps, in ns, that keep the board's spacing, follow the quickest arrivals, and never go back."""

    def __init__(self, period: float) -> None:
        self._period = round(period * 1e9)
        self._micros = 0
        self._stamp: int | None = None

    def stamp(self, micros: int, now: int, *, engaged: bool) -> int:
        """`now` is the host's time of arrival. A jump of either clock moves the stamps only while not `engaged`."""
        elapsed, self._micros = (micros - self._micros) % 2**32 * 1000, micros
        if self._stamp is None:
            self._stamp = now
            return now
        error = now - (self._stamp + elapsed)
        if elapsed == 0 or (abs(error) > MAX_ERROR and not engaged):
            self._stamp = max(now, self._stamp + self._period)
        else:
            slew = MAX_SLEW * elapsed
            self._stamp += elapsed + round(max(error, -slew) if error < 0 else min(PATIENCE * error, slew))
        return self._stamp
