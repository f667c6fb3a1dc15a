"""A few numbers that stand for an output. docs/reference/results.md describes them."""

from typing import Annotated

from msgspec import Meta, Struct

_Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
_Some = Annotated[tuple[_Finite, ...], Meta(min_length=1, max_length=64)]


class Digest(Struct, frozen=True, gc=False):
    name: str
    type: str
    count: int
    values_hash: str
    not_finite: int
    mean: _Finite
    root_mean_square: _Finite
    sketch: _Some
    last_values: _Some
