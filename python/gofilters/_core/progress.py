"""The progress bar of long calls."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .callbacks import register_callback

INITIAL_DELAY_SECONDS = 1.0
"""A call that finishes within this time shows no progress bar."""

_REDRAW_INTERVAL_SECONDS, _BAR_WIDTH = 0.1, 30


def show_progress(label: str, is_enabled: bool | None) -> AbstractContextManager[int | None]:
    """Return a context that yields the handle of a progress callback, or None if the progress bar is disabled.

    If `is_enabled` is None, the bar is enabled in a terminal or a notebook.
    """
    return _register_bar(label) if (_is_interactive() if is_enabled is None else is_enabled) else nullcontext()


@contextmanager
def _register_bar(label: str) -> Iterator[int]:
    bar = _ProgressBar(label)
    try:
        with register_callback(bar.draw) as handle:
            yield handle
    finally:
        bar.erase()


def _is_interactive() -> bool:
    try:
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    except (AttributeError, ValueError):  # sys.stderr is None, lacks isatty, or is closed
        return False


class _ProgressBar:
    """One line on standard error."""

    def __init__(self, label: str) -> None:
        self.label, self.start_time, self.line_length = label, time.monotonic(), 0
        self.next_draw_time = self.start_time + INITIAL_DELAY_SECONDS

    def draw(self, step_counts: tuple[int, int]) -> None:
        """Draw the bar for the numbers of completed and total steps, unless it was drawn recently."""
        (completed, total), now = step_counts, time.monotonic()
        if now < self.next_draw_time or not completed:
            return
        filled = "#" * (_BAR_WIDTH * completed // total)
        remaining_seconds = (now - self.start_time) * (total - completed) / completed
        line = f"{self.label} [{filled:.<{_BAR_WIDTH}}] {completed}/{total}, {remaining_seconds:.0f} s left"
        line = line.ljust(self.line_length)
        self.line_length, self.next_draw_time = len(line), now + _REDRAW_INTERVAL_SECONDS
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        """Clear the line."""
        if self.line_length:
            print(f"\r{' ' * self.line_length}\r", end="", file=sys.stderr, flush=True)
