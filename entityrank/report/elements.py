"""What an analysis has to say, laid out once for the terminal, a web page, Jupyter and a paper."""

from collections.abc import Sequence
from typing import NamedTuple

Interval = tuple[float, float]

BRACKETS = "Beside each share are its count and its 95% interval, from a bootstrap over passages."


class Bar(NamedTuple):
    """A bar from 0 to `value` on an axis that includes 0."""

    value: float
    axis: Interval = (0.0, 1.0)
    interval: Interval | None = None

    def place(self, value: float) -> float:
        """How far along the axis a value lies, in percent."""
        low, high = self.axis
        return round(100 * (value - low) / ((high - low) or 1), 2)


class Figure(NamedTuple):
    """A cell that holds a number. A cell that holds words is a plain string."""

    text: str
    detail: str = ""
    bar: Bar | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


Row = Sequence[str | Figure]


class Section(NamedTuple):
    title: str
    note: str
    headers: Sequence[str]
    rows: Sequence[Row]

    @property
    def figure_columns(self) -> list[bool]:
        return [any(isinstance(cell, Figure) for cell in column) for column in zip(*self.rows, strict=True)]


class Report(NamedTuple):
    """Every string is plain text, and may be a user's. Sections without rows are not shown."""

    title: str
    summary: Sequence[str]
    sections: Sequence[Section]


def count(number: int) -> Figure:
    return Figure(f"{number:,}")


def share(value: float, interval: Interval | None = None, *, of: int = 0, bar: bool = False) -> Figure:
    """With `of`, the number of questions, the share's count stands beside it."""
    details = [f"{round(value * of):,}"] if of else []
    details += [f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}"] if interval else []
    return Figure(f"{value:.1%}", "; ".join(details), Bar(value, interval=interval) if bar else None)


def points(value: float, interval: Interval, axis: Interval) -> Figure:
    """A difference between two shares, in percentage points."""
    detail = f"{100 * interval[0]:+z.1f} to {100 * interval[1]:+z.1f}"
    return Figure(f"{100 * value:+z.1f}", detail, Bar(value, axis, interval))


def p_value(value: float) -> Figure:
    return Figure("<0.001" if value < 0.001 else f"{value:.3f}")


def axis_for(values: Sequence[float]) -> Interval:
    return min([0.0, *values]), max([0.0, *values])
