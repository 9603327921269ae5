"""Checking a server's certificate, which FFmpeg does not do unless it is asked."""

import socket
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harec_edge.errors import SourceError

_PORTS = {"https": 443, "rtsps": 322}


class Trust:
    """The system's authorities, or only the `certificate` file: a camera's own, or its issuer's."""

    def __init__(self, url: str, certificate: Path | None, timeout_s: float) -> None:
        self._url = url
        self._certificate = certificate
        self._timeout_s = timeout_s
        self._own_name: str | None = None
        self.applies = url.partition(":")[0] in _PORTS
        if certificate:
            self._context()  # A bad file is refused at once.

    def options(self) -> dict[str, str]:
        """For FFmpeg, on any URL: `http` can redirect to `https`."""
        if self.applies and self._certificate and self._own_name is None:
            self._own_name = self._name_in_own_certificate(self._certificate)
        # PyAV's wheels look for the system's authorities only where Red Hat keeps them.
        authorities = self._certificate or ssl.get_default_verify_paths().cafile
        options = {"tls_verify": "1", "ca_file": str(authorities or ""), "verifyhost": self._own_name}
        return {name: value for name, value in options.items() if value}

    def objection(self) -> str | None:
        """Why the certificate is refused, if it is. FFmpeg says no more than "Input/output error"."""
        try:
            self._handshake(check_name=not self._own_name)
        except ssl.SSLCertVerificationError as error:
            return (
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}); to trust a camera's "
                "own, save it as a PEM file and give that as certificate (--certificate)"
            )
        except (OSError, ValueError):
            pass
        return None

    def _name_in_own_certificate(self, certificate: Path) -> str | None:
        """A camera's own certificate seldom names its address, and need not, once it is itself trusted."""
        try:
            fields, encoded = self._handshake(check_name=False)
        except (OSError, ValueError):
            return None
        body = "".join(ssl.DER_cert_to_PEM_cert(encoded).splitlines()[1:-1])
        if body.encode() not in b"".join(certificate.read_bytes().split()):
            return ""  # The file is its issuer's, so the name must match.
        names = [name for kind, name in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
        names += [name for part in fields["subject"] for kind, name in part if kind == "commonName"]
        return str(names[0]) if names else ""

    def _context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self._certificate)
        except OSError as error:
            cause = (
                "expected a certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
            )
            raise SourceError(f"cannot read {self._certificate}: {cause}") from error
        context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    def _handshake(self, check_name: bool) -> tuple[dict[str, Any], bytes]:
        scheme, _, rest = self._url.partition("://")
        server = urlsplit("//" + rest.partition("/")[0].partition("?")[0].rpartition("@")[2])
        context = self._context()
        context.check_hostname = check_name
        with (
            socket.create_connection(
                (server.hostname, server.port or _PORTS[scheme]), self._timeout_s
            ) as plain,
            context.wrap_socket(plain, server_hostname=server.hostname) as secure,
        ):
            return dict(secure.getpeercert() or {}), secure.getpeercert(binary_form=True) or b""
