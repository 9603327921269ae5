"""What the web page asks of the service."""

import json
import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request, send_from_directory

from harec_edge import UNKNOWN
from harec_edge.service.config import ConfigFile
from harec_edge.service.corrections import can_name_a_folder, save_correction
from harec_edge.service.courier import Courier
from harec_edge.service.diary import PERIOD_S
from harec_edge.service.runner import Runner
from harec_edge.service.storage import Storage

_PAGE = 30  # entries


class Api:
    def __init__(
        self, file: ConfigFile, runners: Mapping[str, Runner], couriers: Sequence[Courier], storage: Storage
    ) -> None:
        self._file = file
        self._runners = runners
        self._couriers = couriers
        self._storage = storage
        self._editing = threading.Lock()
        self.routes = routes = Blueprint("service", __name__)
        routes.get("/api/now")(self.now)
        routes.get("/api/<any(alert, event):kind>s")(self.entries)
        routes.post("/api/entries/<entry_id>/acknowledge")(self.acknowledge)
        routes.post("/api/entries/<entry_id>/wrong")(self.correct)
        routes.route("/api/areas", methods=["GET", "PUT"])(self.areas)
        routes.get("/api/day")(self.day)
        routes.get("/media/<name>")(self.media)

    def now(self) -> Response:
        """The open alerts, and whatever is not working."""
        troubles = [f"{each.destination}: {each.trouble}" for each in self._couriers if each.trouble]
        troubles += [f"{name}: {r.camera.cause}" for name, r in self._runners.items() if r.camera.cause]
        troubles += ["The disk is full or failing, so nothing is being recorded."] * self._storage.failing
        alerts = self._select("kind = 'alert' AND ended IS NULL ORDER BY time DESC LIMIT ?", _PAGE)
        return jsonify(alerts=alerts, troubles=[self._file.secrets.hide(text) for text in troubles])

    def entries(self, kind: str) -> Response:
        before = request.args.get("before", math.inf, float)
        which = "kind = ? AND time < ? AND camera = coalesce(?, camera) ORDER BY time DESC LIMIT ?"
        found = self._select(which, kind, before, request.args.get("camera"), _PAGE + 1)
        return jsonify(entries=found[:_PAGE], more=len(found) > _PAGE)

    def acknowledge(self, entry_id: str) -> Response:
        self._runner(self._entry(entry_id)["camera"]).camera.acknowledge(entry_id)
        return jsonify(self._entry(entry_id))

    def correct(self, entry_id: str) -> Response:
        entry = self._entry(entry_id)
        label = request.json.get("label") if isinstance(request.json, dict) else None
        if label not in entry["labels"]:
            abort(400, "expected one of the model's labels, for an entry that has a clip")
        with self._editing:
            save_correction(self._storage, entry_id, entry["clip"], entry["since"], str(label))
        return jsonify(self._entry(entry_id))

    def areas(self) -> Response:
        runner = self._runner(request.args["camera"])
        if request.method == "PUT":
            with self._editing:
                runner.areas = self._file.save_areas(runner.camera.name, request.json)
        return jsonify(zones=runner.areas.zones, ignore=runner.areas.ignore)

    def day(self) -> Response:
        start, end = (request.args.get(name, 0.0, float) for name in ("start", "end"))
        camera = self._runner(request.args["camera"]).camera
        sql = "SELECT time, name FROM entries WHERE kind = 'alert' AND camera = ? AND time >= ? AND time < ?"
        alerts = self._storage.history.read(sql, camera.name, start, end)
        return jsonify(period=PERIOD_S, spent=camera.day(start, end), alerts=alerts)

    def media(self, name: str) -> Response:
        return send_from_directory(self._storage.folder / "media", name)

    def _runner(self, name: str) -> Runner:
        return self._runners.get(name) or abort(404, "no such camera")

    def _entry(self, entry_id: str) -> dict[str, Any]:
        return next(iter(self._select("id = ?", entry_id)), None) or abort(404, "no such entry")

    def _select(self, which: str, *values: Any) -> list[dict[str, Any]]:
        rows = self._storage.history.read(f"SELECT * FROM entries WHERE {which}", *values)
        for row in rows:
            row["zones"] = json.loads(row["zones"])
            row["snapshot"] = self._storage.snapshot(row["id"]).exists()
            row["clip"] = row["clip"] if row["clip"] and self._storage.clip(row["clip"]).exists() else None
            runner = self._runners.get(row["camera"])
            labels = dict.fromkeys([UNKNOWN, *runner.model.info.labels]) if runner and row["clip"] else ()
            row["labels"] = list(filter(can_name_a_folder, labels))
        return rows
