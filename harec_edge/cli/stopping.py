"""A clean stop on Ctrl-C, SIGTERM or a lost terminal."""

import signal
import sys
from collections.abc import Callable

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def on_stop_signal(stop: Callable[[], None] = sys.exit) -> None:
    """Calls `stop` at the first signal; a second one kills. One that nohup ignores stays ignored."""

    def handle(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handle)
