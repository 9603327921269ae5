"""What `Recognizer` and `MultiCamera` share: the model, and one call at a time."""

import os
import threading
from abc import ABC, abstractmethod
from typing import Literal

from harec_edge.errors import HarecError, HarecValueError
from harec_edge.models.loading import Model
from harec_edge.results import UNKNOWN, Event, Reason

_PATIENCE_S = 5.0


class BaseRecognizer(ABC):
    """A call that touches the state runs between `_take_turn()` and `_lock.release()`.

    A context manager written in Python would add two calls to every frame.
    """

    def __init__(self, model: str | os.PathLike[str] | Model | None) -> None:
        self._model = model if isinstance(model, Model) else Model(model)
        self._lock = threading.Lock()
        self._turns = 0

    @property
    def labels(self) -> list[str]:
        """The model's actions and resting states. A person's label can also be `"unknown"` or None."""
        return [label for label in self._model.info.labels if label != UNKNOWN]

    def finish(self, reason: Literal["over", "lost"] = "over") -> tuple[Event, ...]:
        """The source has ended, or its camera is `"lost"`: returns the events still pending or open."""
        if reason not in ("over", "lost"):
            raise HarecValueError(f"expected 'over' or 'lost' as reason, got {reason!r}")
        self._take_turn()
        try:
            return self._finish(reason)
        finally:
            self._lock.release()

    def reset(self) -> None:
        """Forgets the scene, the people, their open events and the time. Ids are not used again."""
        self._take_turn()
        try:
            self._reset()
        finally:
            self._lock.release()

    @abstractmethod
    def _finish(self, reason: Reason) -> tuple[Event, ...]: ...

    @abstractmethod
    def _reset(self) -> None: ...

    def _take_turn(self) -> None:
        # The call that holds the lock may never return here: after a fork, or under a signal handler.
        turns = self._turns
        while not self._lock.acquire(True, _PATIENCE_S):
            if turns != self._turns:  # not stuck: a busier thread keeps getting there first
                turns = self._turns
                continue
            raise HarecError(
                f"this {type(self).__name__} is still inside another call, which a fork or a signal handler "
                "has interrupted: make a new one in each process, and do not use it in a signal handler"
            )
        self._turns += 1
