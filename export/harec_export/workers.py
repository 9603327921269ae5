"""Runs independent tasks through joblib: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from harec_edge.errors import HarecError, HarecValueError
from harec_export.extraction.cache import default_folder

_Result = TypeVar("_Result")
_MAX_FITS = 4  # at a time on one machine: each holds a copy of the training windows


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
    ) -> Iterator[_Result]:
        """Yields `task(*call)` for each call, in order.

        `shared` is a large argument of every call. Threads share it here, and a cluster is sent it once.
        """
        if not calls:
            return
        with self._backend(len(calls), shared):
            results = joblib.Parallel(return_as="generator")(joblib.delayed(task)(*call) for call in calls)
            try:
                yield from tqdm(
                    results, title, len(calls), leave=False, disable=None if self.progress else True
                )
            except BrokenExecutor as error:
                raise HarecError(
                    f"a worker died while {title}, perhaps out of memory: try fewer --jobs"
                ) from error

    @contextmanager
    def _backend(self, tasks: int, shared: object) -> Iterator[None]:
        cores = self.jobs or joblib.cpu_count()
        with ExitStack() as stack:
            if self.scheduler is not None:
                stack.enter_context(_connect(self.scheduler))
                scatter = None if shared is None else [shared]
                stack.enter_context(joblib.parallel_config("dask", n_jobs=-1, scatter=scatter))
            elif shared is not None:
                threads = min(cores, tasks, _MAX_FITS)
                stack.enter_context(threadpool_limits(cores // threads))
                stack.enter_context(joblib.parallel_config("threading", n_jobs=threads))
            else:
                stack.enter_context(joblib.parallel_config("loky", n_jobs=min(cores, tasks)))
            yield


def _connect(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise HarecError(f"cannot reach a Dask scheduler at {address}: {error}") from error
