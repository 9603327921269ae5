"""Keeps glibc from holding on to memory that the service's many threads needed only for a moment."""

import ctypes

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call it before any thread starts. Otherwise each keeps a heap as large as its own peak."""
    _LIBC.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    _LIBC.malloc_trim(0)
