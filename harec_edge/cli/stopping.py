"""A clean stop on Ctrl-C, SIGTERM or a lost terminal."""

import signal
import sys
from collections.abc import Callable

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def on_stop_signal(stop: Callable[[], None] = sys.exit) -> None:
    """Calls `stop` at each signal, except one that is being ignored, as under nohup.

    A repeated signal does not kill: `timeout` and some launchers deliver each one twice.
    """
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop())
