"""Phones and webhooks, through Apprise."""

import logging
from datetime import datetime
from urllib.parse import quote, urlencode

import apprise
from apprise.attachment.memory import AttachMemory

from harec_edge.errors import HarecValueError
from harec_edge.service.courier import Courier, DeliveryError, Message
from harec_edge.service.storage import Storage

# Apprise adds a URL's ":name=value" arguments to what these send.
_WEBHOOKS = ("json", "jsons", "form", "forms")
_WEBHOOK_FIELDS = ("id", "camera", "rule", "phase", "since", "time", "reason")
_STARTS = {"down": "someone fell and is still down", "camera": "the camera is lost or covered"}
_ENDS = {"rose": "they are back on their feet", "acknowledged": "it was acknowledged", "over": "it is over"}


class Notifier(Courier):
    def __init__(self, index: int, url: str, storage: Storage) -> None:
        for library in ("apprise", "urllib3"):  # Their messages quote URLs, which hold tokens anywhere.
            logging.getLogger(library).propagate = False
            logging.getLogger(library).addHandler(logging.NullHandler())
        super().__init__(f"notify.urls[{index}]", storage)
        self._url = url
        if not apprise.Apprise.instantiate(url):
            raise HarecValueError(
                f"{self.destination}: expected an Apprise URL, such as ntfys://HOST/TOPIC or json://HOST/PATH"
            )

    def _deliver(self, message: Message, snapshot: bytes | None) -> None:
        # A service that refuses pictures must still get the words.
        if not ((snapshot and self._send(message, snapshot)) or self._send(message, None)):
            raise DeliveryError("it cannot be reached, or refuses the message")

    def _send(self, message: Message, snapshot: bytes | None) -> bool:
        url = self._url
        if url.partition("://")[0].lower() in _WEBHOOKS:
            fields = {f":{name}": message[name] for name in _WEBHOOK_FIELDS if message[name]}
            url += ("&" if "?" in url else "?") + urlencode(fields, safe=":", quote_via=quote)
        sender = apprise.Apprise(apprise.Apprise.instantiate(url))
        picture = snapshot and AttachMemory(snapshot, f"{message['id']}.jpg", "image/jpeg")
        title, body = _words(message)
        kind = apprise.NotifyType.WARNING if message["phase"] == "start" else apprise.NotifyType.SUCCESS
        return bool(sender.notify(body, title, kind, apprise.NotifyFormat.TEXT, attach=picture or None))


def _words(message: Message) -> tuple[str, str]:
    """They give the time and the id, because a message can come late or twice."""
    camera, rule = message["camera"], message["rule"]
    since, time = (f"{datetime.fromisoformat(message[key]):%H:%M:%S on %d %B}" for key in ("since", "time"))
    if message["phase"] == "end":
        return f"{camera}: {rule} has ended", f"At {time}, {_ENDS[message['reason']]}. Alert {message['id']}."
    where = f", in {', '.join(message['zones'])}" if message["zones"] else ""
    return f"{camera}: {_STARTS.get(rule, rule)}", f"Since {since}{where}. Alert {message['id']}."
