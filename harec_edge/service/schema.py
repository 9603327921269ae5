"""Every key of the configuration file. docs/service.md explains them."""

import hashlib
import ipaddress
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator
from pydantic_core import PydanticCustomError

from harec_edge.events.zones import MAX_ZONES
from harec_edge.features.polygons import checked_polygon
from harec_edge.results import Posture
from harec_edge.sources.geometry import MAX_PIXEL_RATIO

_LONGEST_NAME = 64


def _checked_name(name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise ValueError(f"expected a name of 1 to {_LONGEST_NAME} printable characters")
    return name


def _checked_corners(corners: list[list[float]]) -> list[list[float]]:
    checked_polygon(corners, "an area")
    return corners


def _checked_topic(topic: str) -> str:
    if not re.fullmatch(r"[\w-]+(/[\w-]+)*", topic, re.ASCII):
        raise ValueError("expected letters, digits, _ and -, with / between levels")
    return topic


def _checked_host(host: str) -> str:
    if not re.fullmatch(r"[\w.-]+|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[\w:.%]*", host):
        raise ValueError("expected a host's name or address, with no scheme and no port")
    return host


def slug(name: str) -> str:
    """A name as one level of a topic or a path. Different names give different slugs."""
    plain = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")
    return name if plain == name else f"{plain or 'x'}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


Name = Annotated[str, AfterValidator(_checked_name)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Corners = Annotated[list[list[float]], AfterValidator(_checked_corners)]
Topic = Annotated[str, AfterValidator(_checked_topic)]
Positive = Annotated[float, Field(gt=0)]
Text = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                context = {"key": key, "known": ", ".join(cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key; expected one of {known}", context)
        return table


class Areas(Table):
    zones: Annotated[dict[Name, Corners], Field(max_length=MAX_ZONES)] = {}
    ignore: Annotated[list[Corners], Field(max_length=MAX_ZONES)] = []


class CameraConfig(Areas):
    source: Annotated[
        Text, BeforeValidator(lambda value: str(value) if type(value) is int else value), Field(repr=False)
    ]
    model: Text = "builtin"
    thresholds: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    people_only: bool | None = None
    fps: Positive | None = None
    size: Annotated[list[Annotated[int, Field(gt=0)]], Field(min_length=2, max_length=2)] | None = None
    timeout_s: Positive = 3.0
    skip_still: bool = True
    rotate: Literal[0, 90, 180, 270] = 0
    pixel_ratio: Annotated[float, Field(ge=1 / MAX_PIXEL_RATIO, le=MAX_PIXEL_RATIO)] | None = None
    certificate: Text | None = None


class RuleConfig(Table):
    action: Text | None = None
    posture: Posture | None = None
    for_s: Annotated[float, Field(ge=0)] = 0.0
    inside: Names = []
    outside: Names = []
    until_up: bool = False
    cameras: Annotated[Names, Field(min_length=1)] | None = None
    enabled: bool = True


class StorageConfig(Table):
    folder: Text = "harec-data"
    pictures: bool = True
    max_mb: Annotated[float, Field(ge=1)] = 1000.0
    keep_days: Positive = 30.0
    event_clips: Names | None = None


class WebConfig(Table):
    enabled: bool = True
    host: Annotated[str, AfterValidator(_checked_host)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    password: Annotated[SecretStr, Field(min_length=8)] | None = None
    names: Names = []

    @property
    def private(self) -> bool:
        """Whether only this machine can reach it. Another name for it means a proxy in front."""
        try:
            return ipaddress.ip_address(self.host).is_loopback and not self.names
        except ValueError:
            return self.host == "localhost" and not self.names


class MqttConfig(Table):
    host: Annotated[str, AfterValidator(_checked_host)]
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    username: str | None = None
    password: SecretStr | None = None
    tls: bool = False
    ca_file: Text | None = None
    topic: Topic = "harec"
    discovery_topic: Topic = "homeassistant"


class NotifyConfig(Table):
    urls: Annotated[Names, Field(repr=False)] = []


class Config(Table):
    cameras: Annotated[dict[Name, CameraConfig], Field(min_length=1)]
    rules: dict[Name, RuleConfig] = {}
    storage: StorageConfig = StorageConfig()
    web: WebConfig = WebConfig()
    mqtt: MqttConfig | None = None
    notify: NotifyConfig = NotifyConfig()
