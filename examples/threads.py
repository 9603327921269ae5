"""Watches several cameras at once. Decoding and `predict` release the GIL, so threads use every core.

Usage: python threads.py SOURCE...
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from harec_edge import Event, Model, Recognizer, open_source
from harec_edge.sources import Source


def report(camera: int, events: tuple[Event, ...]) -> None:
    for event in events:
        print(f"camera {camera}: {event.label} {event.phase}s\n", end="", flush=True)  # In one piece.


def watch(camera: int, source: Source, model: Model) -> None:
    recognizer = Recognizer(model)  # Cameras share a model, but each has a Recognizer of its own.
    for frame, timestamp in source:
        report(camera, recognizer.predict(frame, timestamp).events)
    report(camera, recognizer.finish())


def main(names: list[str]) -> None:
    model = Model()
    sources = [open_source(name, colour=False) for name in names]
    with ThreadPoolExecutor(len(sources)) as pool, ExitStack() as on_leaving, suppress(KeyboardInterrupt):
        for source in sources:
            on_leaving.callback(source.stop)
        for job in [pool.submit(watch, number, source, model) for number, source in enumerate(sources, 1)]:
            job.result()


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
