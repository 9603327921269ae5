"""Reading the configuration file, and writing drawn areas back into it."""

import re
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from harec_edge.errors import HarecError, HarecValueError
from harec_edge.events.rule import DOWN, Rule
from harec_edge.files import atomic_path
from harec_edge.service.schema import Areas, Config, RuleConfig
from harec_edge.service.secrecy import Secrets

_LARGEST_FILE = 1 << 20
_MISTAKES_NAMED = 5
_BUILT_IN_RULES = {"down": DOWN, "camera": Rule(blind=True, for_s=10)}


class ConfigFile:
    """A checked configuration. Relative paths in it start from the file's folder."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.secrets = Secrets()
        try:
            self.config = self._parse(self._text())
        except HarecError as error:
            raise HarecValueError(f"{path}: {self.secrets.hide(str(error))}") from None

    def resolve(self, path: str) -> Path:
        return self.path.parent / Path(path).expanduser()

    def rules(self, camera: str) -> dict[str, Rule]:
        """The rules that are on for a camera, the built-in ones among them."""
        tables = dict.fromkeys(_BUILT_IN_RULES, RuleConfig()) | self.config.rules
        return {
            name: _rule(name, table)
            for name, table in tables.items()
            if table.enabled and camera in (table.cameras or self.config.cameras)
        }

    def save_areas(self, camera: str, drawn: Any) -> Areas:
        """Replaces a camera's zones and ignored areas. The file keeps its comments, and stays valid."""
        import tomlkit

        try:
            areas = Areas.model_validate(drawn)
        except ValidationError as error:
            raise _explained(error) from None
        text = self._text()
        if camera not in self._parse(text).cameras:
            raise HarecValueError(f"the camera is no longer in {self.path.name}: restart the service")
        document: Any = tomlkit.parse(text)
        table = document["cameras"][camera]
        has_header = isinstance(table, tomlkit.items.Table) and not table.is_super_table()
        if areas.ignore or "ignore" in table:
            table["ignore"] = areas.ignore
        if areas.zones and "zones" not in table:
            table["zones"] = tomlkit.table() if has_header else tomlkit.inline_table()
        for name in {*table.get("zones", ())} - areas.zones.keys():
            del table["zones"][name]
        for name, corners in areas.zones.items():
            if table["zones"].get(name) != corners:
                table["zones"][name] = corners
        text = tomlkit.dumps(document)
        self._parse(text)
        target = self.path.resolve()
        with atomic_path(target) as partial:
            shutil.copymode(target, partial)
            partial.write_bytes(text.encode())
        return areas

    def _text(self) -> str:
        with self.path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise HarecValueError("expected a TOML file of at most 1 MiB")
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise HarecValueError("expected a TOML file in UTF-8: save it again in that encoding") from None

    def _parse(self, text: str) -> Config:
        try:
            config = Config.model_validate(self._expanded(tomllib.loads(text), ""))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise HarecValueError(f"expected TOML: {error}") from None
        except ValidationError as error:
            raise _explained(error) from None
        for table in (config.web, config.mqtt):
            if table and table.password:
                self.secrets.add(table.password.get_secret_value())
        for url in config.notify.urls:
            self.secrets.add(url)
        for name, camera in config.cameras.items():
            if camera.certificate and not self.resolve(camera.certificate).is_file():
                raise HarecValueError(f"cameras.{name}.certificate: expected the path of a PEM file")
        _check_references(config)
        return config

    def _expanded(self, value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: self._expanded(item, f"{key}.{name}".lstrip(".")) for name, item in value.items()}
        if isinstance(value, list):
            return [self._expanded(item, key) for item in value]
        return self.secrets.expand(value, key) if isinstance(value, str) else value


def _rule(name: str, table: RuleConfig) -> Rule:
    given = table.model_dump(exclude_unset=True, exclude={"cameras", "enabled"})
    return replace(_BUILT_IN_RULES[name], **given) if name in _BUILT_IN_RULES else Rule(**given)


def _check_references(config: Config) -> None:
    if config.web.enabled and not (config.web.private or config.web.password):
        raise HarecValueError("web.password: expected a password, because others can reach this address")
    for name, table in config.rules.items():
        if not table.enabled:
            continue
        try:
            _rule(name, table)
        except HarecError as error:
            raise HarecValueError(f"rules.{name}: {error}") from None
        _check_among(table.cameras or [], list(config.cameras), f"rules.{name}.cameras", "camera")
        zones = [zone for camera in table.cameras or config.cameras for zone in config.cameras[camera].zones]
        _check_among(table.inside, zones, f"rules.{name}.inside", "zone")
        _check_among(table.outside, zones, f"rules.{name}.outside", "zone")


def _check_among(names: list[str], known: list[str], key: str, kind: str) -> None:
    for name in names:
        if name not in known:
            choices = ", ".join(dict.fromkeys(known)) or "there is none"
            raise HarecValueError(f"{key}: expected the name of a {kind} ({choices}), got {name!r}")


def _explained(error: ValidationError) -> HarecValueError:
    return HarecValueError("; ".join(map(_mistake, error.errors()[:_MISTAKES_NAMED])))


def _mistake(details: ErrorDetails) -> str:
    """Its key and what was expected, but never the value, which may be a secret in the wrong place."""
    parts = [*details["loc"], *([details["ctx"]["key"]] if details["type"] == "unknown_key" else [])]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts if part != "[key]")
    if details["type"] == "missing":
        message = "expected this key, which is required"
    elif details["type"] in ("model_type", "dict_type"):
        message = "expected a table"
    else:
        message = re.sub(r"^\w+ should (be|have) ", "expected ", details["msg"].removeprefix("Value error, "))
    return f"{key.lstrip('.')}: {message.partition(' after validation')[0]}"
