"""Computes a graph with NumPy, to the bits that its C++ gives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .graph import Node, needed_by
from .operations import Op


def evaluate(results: Sequence[Node], given: Callable[..., Any]) -> list[Any]:
    """`given(node, *operands)` supplies what comes from outside, such as reads and members."""
    values: dict[Node, Any] = {}
    with np.errstate(all="ignore"):
        for node in needed_by(results):
            operands = [values[operand] for operand in node.operands]
            if node.op is Op.CONSTANT:
                value = node.detail
            elif node.op in (Op.CAST, Op.NARROW):
                value = operands[0]
            elif node.op.row.compute is not None:
                value = node.op.row.compute(*operands)
            else:
                value = given(node, *operands)
            values[node] = np.asarray(value).astype(node.dtype)
    return [values[node] for node in results]
