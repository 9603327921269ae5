"""How each five minutes of the day were spent, for the page's chart."""

from collections import defaultdict
from typing import Any

from harec_edge.results import Prediction
from harec_edge.service.history import History

PERIOD_S = 300
_ON_THE_MOVE = ("walk", "run")
_ADD = "INSERT INTO diary VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET seconds = seconds + excluded.seconds"


class Diary:
    """For one camera. It follows the most prominent person, and notes nothing while the camera is blind."""

    def __init__(self, history: History, camera: str) -> None:
        self._history = history
        self._camera = camera
        self._period = 0
        self._seconds: dict[str, float] = defaultdict(float)

    def note(self, prediction: Prediction, wall: float, elapsed: float) -> None:
        if not self._period <= wall < self._period + PERIOD_S:
            self.flush()
            self._period = int(wall // PERIOD_S * PERIOD_S)
        if prediction.people:
            person = prediction.people[0]
            if state := "walking" if person.label in _ON_THE_MOVE else person.posture:
                self._seconds[state] += elapsed
        elif prediction.status == "ok":
            self._seconds["away"] += elapsed

    def flush(self) -> None:
        for state, seconds in self._seconds.items():
            self._history.write(_ADD, self._camera, self._period, state, seconds)
        self._seconds.clear()

    def between(self, start: float, end: float) -> list[dict[str, Any]]:
        sql = (
            "SELECT time, state, seconds FROM diary WHERE camera = ? AND time >= ? AND time < ? ORDER BY time"
        )
        self.flush()
        return self._history.read(sql, self._camera, start, end)
