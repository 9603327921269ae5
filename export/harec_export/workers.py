"""Runs independent tasks through joblib: on this machine's cores, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import joblib
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from harec_edge.errors import HarecError, HarecValueError
from harec_export.extraction.cache import default_folder

_Result = TypeVar("_Result")
_WATCH_INTERVAL_S = 0.25


@dataclass(frozen=True)
class Workers:
    """Where work runs. `jobs` defaults to every core; `scheduler` is a Dask address.

    `cache` is the folder that keeps features between runs, or None to keep none.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
    cache: Path | None = field(default_factory=default_folder)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise HarecValueError(f"expected 1 or more jobs, or None for every core, got {self.jobs}")

    def map(
        self,
        task: Callable[..., _Result],
        calls: Sequence[tuple[Any, ...]],
        title: str,
        *,
        shared: object = None,
        at_once: int = 1,
    ) -> Iterator[_Result]:
        """Yields `task(*call)` for each call, in order.

        `shared` is a large argument of every call. A cluster is sent it once, and here up to `at_once`
        threads share it.
        """
        if not calls:
            return
        with self._backend(len(calls), shared, at_once):
            results = joblib.Parallel(return_as="generator")(joblib.delayed(task)(*call) for call in calls)
            try:
                yield from tqdm(
                    results, title, len(calls), leave=False, disable=None if self.progress else True
                )
            except BrokenExecutor as error:
                raise HarecError(
                    f"a worker died while {title}, perhaps out of memory: try fewer --jobs"
                ) from error

    def release(self) -> None:
        """Ends the idle processes, which would otherwise keep their memory for minutes."""
        if self.scheduler is None and self.jobs != 1:
            get_reusable_executor(reuse=True).shutdown()

    @contextmanager
    def _backend(self, tasks: int, shared: object, at_once: int) -> Iterator[None]:
        cores = self.jobs or joblib.cpu_count()
        with ExitStack() as stack:
            if self.scheduler is not None:
                stack.enter_context(_connect(self.scheduler))
                scatter = None if shared is None else [shared]
                stack.enter_context(joblib.parallel_config("dask", n_jobs=-1, scatter=scatter))
            elif shared is not None:
                threads = min(cores, tasks, at_once)
                stack.enter_context(threadpool_limits(cores // threads))
                stack.enter_context(joblib.parallel_config("threading", n_jobs=threads))
            else:
                stack.enter_context(
                    joblib.parallel_config(
                        "loky", n_jobs=min(cores, tasks), initializer=_end_with, initargs=(os.getpid(),)
                    )
                )
            yield


def _end_with(parent: int) -> None:
    """Makes a worker end when the process that started it does, which cannot see to that if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_INTERVAL_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise HarecError(f"cannot reach a Dask scheduler at {address}: {error}") from error
