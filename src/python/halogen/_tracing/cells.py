"""The copies of cells that a traced function is given.

Changing a copy changes no cell. So each notes what is assigned to it and whether that is used, and
an assignment that would be lost can be refused.
"""

import functools
from collections.abc import Iterator
from typing import Any

from .._vectors import Numbers
from .recording import Changes, Recording


class CopiedNumbers(Numbers):
    """An array field of such a copy, or a slice of one."""

    def __init__(self, items: Any, name: str, recording: Recording, changes: Changes) -> None:
        super().__init__(
            CopiedNumbers(item, name, recording, changes) if isinstance(item, list) else item
            for item in items
        )
        self._name, self._recording, self._changes = name, recording, changes

    def __getitem__(self, index: Any) -> Any:
        self._changes.note_read(self._name)
        found = super().__getitem__(index)
        if not isinstance(index, slice):
            return found
        return CopiedNumbers(found, self._name, self._recording, self._recording.new_changes())

    def __iter__(self) -> Iterator[Any]:
        self._changes.note_read(self._name)
        return super().__iter__()

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        self._changes.note_write(self._name)

    __copy__ = Numbers.copy

    def __deepcopy__(self, memo: Any) -> Numbers:
        return self.copy()


@functools.lru_cache
def class_of_copies(struct: Any) -> Any:
    class Copy(struct):  # type: ignore[misc]
        __slots__ = ("_changes",)

        def __getattribute__(self, name: str) -> Any:
            changes = object.__getattribute__(self, "_changes")
            if changes.unused is not None:
                for each in changes.names if name == "__dict__" else [name]:
                    changes.note_read(each)
            return object.__getattribute__(self, name)

        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, value)
            self._changes.note_write(name)

        def __new__(cls, *in_order: Any, **by_name: Any) -> Any:
            """What the user makes with type(cell)(...) is an ordinary struct."""
            return struct(*in_order, **by_name)

    Copy.__name__ = struct.__name__
    return Copy


def copy_of_cell(struct: Any, values: dict[str, Any], recording: Recording) -> Any:
    """`values` has a Value for each field, or a list of them."""
    cell, changes = object.__new__(class_of_copies(struct)), recording.new_changes()
    object.__setattr__(cell, "_changes", changes)
    vars(cell).update(values)
    for name, value in values.items():
        if isinstance(value, list):
            vars(cell)[name] = CopiedNumbers(value, name, recording, changes)
    return cell
