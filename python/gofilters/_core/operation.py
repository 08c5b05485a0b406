"""The description of an operation that a family passes to `dispatch`."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from .annotations import Array, Shape


@dataclass(frozen=True, slots=True)
class Operation:
    """The properties of an operation that do not depend on its arguments.

    Attributes
    ----------
    name : str
        The name under which pybind/ registers the operation's argument reader.
    input_names : tuple of str
        The parameter names of the input arrays, for error messages.
    output_count : int
        The number of result arrays.
    supports_color : bool
        Whether the first input may be a Pillow or SimpleITK image with channels.
    supports_stores : bool
        Whether the Go library can run the operation blockwise. Otherwise arrays in files are read into memory.
    supports_dask : bool
        Whether a Dask input produces lazy results. Otherwise it is computed first.
    is_iterative : bool
        Whether the Go library reads a callback after the other arguments, and returns a report.
    is_unary : bool
        Derived: whether there is one input and one result.
    """

    name: str
    input_names: tuple[str, ...] = ("input",)
    _: KW_ONLY
    output_count: int = 1
    supports_color: bool = False
    supports_stores: bool = False
    supports_dask: bool = False
    is_iterative: bool = False
    is_unary: bool = field(init=False)  # not a property, which would slow down small calls

    def __post_init__(self) -> None:
        is_unary = len(self.input_names) == self.output_count == 1 and not self.is_iterative
        object.__setattr__(self, "is_unary", is_unary)


def define_filter(name: str, input_name: str = "input", output_count: int = 1) -> Operation:
    """Return an operation on one N-D input that has an `axes` or `axis` parameter and can run blockwise."""
    return Operation(
        name, (input_name,), output_count=output_count, supports_color=True, supports_stores=True, supports_dask=True
    )


type ShapeRule = Callable[[list[Shape], int | None], tuple[Shape, ...]]
"""Returns the shape of each result, given the shape of each input and the channel axis of an image object.

The shape of an omitted input is ()."""

type IterationCallback = Callable[[Any, list[Array]], bool]
"""Receives an iteration's report and the result arrays, which the next iteration overwrites. True stops the call."""
