"""What a verb of the cell returns: nothing happens until it is awaited, or entered."""

from collections.abc import Callable, Coroutine, Generator
from contextlib import AbstractAsyncContextManager
from types import TracebackType
from typing import Any, Generic, NoReturn, TypeVar

from cellctl.engine.cycle import Cycle
from cellctl.engine.stepper import CycleEnded, Pause

_T = TypeVar("_T")


class Verb(Generic[_T]):
    """A verb that has been called, and runs when it is awaited."""

    def __init__(self, cycle: Cycle, begin: Callable[[], Coroutine[Any, Any, _T]]) -> None:
        self._cycle = cycle
        self._begin = begin

    def __await__(self) -> Generator[Any, None, _T]:
        while not self._cycle.admit():
            yield Pause()
        return (yield from self._begin().__await__())

    def __bool__(self) -> NoReturn:
        raise TypeError("a verb of the cell gives its answer only when awaited")


class Block(Generic[_T]):
    """A verb that has been called, and runs when it is entered with `async with`."""

    def __init__(self, cycle: Cycle, begin: Callable[[], AbstractAsyncContextManager[_T]]) -> None:
        self._cycle = cycle
        self._begin = begin

    async def __aenter__(self) -> _T:
        while not self._cycle.admit():
            await Pause()
        self._manager = self._begin()
        return await self._manager.__aenter__()

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if kind is None and self._cycle.ended:  # the program swallowed its ending
            kind, error = CycleEnded, CycleEnded()
        await self._manager.__aexit__(kind, error, trace)
