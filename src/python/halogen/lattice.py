"""The velocity sets of lattice Boltzmann models, in the order that C++ has them."""

from ._declarations import box
from ._vectors import Vec

__all__ = ["D2Q9", "D3Q19", "D3Q27"]


class _Lattice:
    def __init__(self, directions: list[tuple[int, ...]], weights: tuple[float, ...]) -> None:
        self._directions, self._weights = [Vec(c) for c in directions], weights
        self.dims, self.size = len(directions[0]), len(directions)
        self.stencil = box(self.dims, 1)
        self.rest = directions.index((0,) * self.dims)

    def direction(self, i: int) -> Vec:
        return self._directions[i]

    def opposite(self, i: int) -> int:
        return self._directions.index(-self._directions[i])

    def weight(self, i: int) -> float:
        return self._weights[sum(map(abs, self._directions[i]))]


_HALF = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, -1, 0), (1, 0, 1), (1, 0, -1), (0, 1, 1), (0, 1, -1)]  # fmt: skip

D2Q9 = _Lattice([(i % 3 - 1, i // 3 - 1) for i in range(9)], (16 / 36, 4 / 36, 1 / 36))
D3Q19 = _Lattice([*_HALF, *(-Vec(c) for c in _HALF), (0, 0, 0)], (12 / 36, 2 / 36, 1 / 36))
D3Q27 = _Lattice(
    [(i % 3 - 1, i // 3 % 3 - 1, i // 9 - 1) for i in range(27)],
    (64 / 216, 16 / 216, 4 / 216, 1 / 216),
)
