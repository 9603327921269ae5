"""Cameras and file servers on the loopback interface."""

import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OK = b"HTTP/1.0 200 OK\r\n"
MULTIPART = OK + b"Content-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
BOUNDARY = b"--frame\r\n"
FRAGMENTED_MP4 = {"movflags": "frag_every_frame+empty_moov+default_base_moof+skip_trailer"}


def sized(body, kind="image/jpeg"):
    """A body under its type and length, as in a reply or a part of one."""
    return f"Content-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def part(jpeg):
    return BOUNDARY + sized(jpeg) + b"\r\n"


def paced(header, pieces, times):
    """An answer that sends each piece so many seconds after the header."""

    def answer(request):
        request.wfile.write(header)
        began = time.monotonic()
        for piece, due in zip(pieces, times, strict=False):
            time.sleep(max(began + due - time.monotonic(), 0))
            request.wfile.write(piece)

    return answer


def whole(content):
    """An answer that sends a file with its length."""
    return lambda request: request.wfile.write(OK + sized(content, "application/octet-stream"))


@contextmanager
def serving(answer, certificate=None):
    """Yields the server's URL. `answer(request)` writes the whole reply."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(OSError):  # The client has hung up, or has refused the certificate.
                super().handle()

        def do_GET(self):
            answer(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def make_certificate(path, *extensions, issuer=None):
    """A certificate named after its file, with its key beside it. It signs itself unless it has an issuer."""
    command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={path.stem}", "-out", path]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", path.with_suffix(".key")]
    command += [word for extension in extensions for word in ("-addext", extension)]
    if issuer:
        command += ["-CA", issuer, "-CAkey", issuer.with_suffix(".key")]
    subprocess.run(command, check=True, capture_output=True)
    return path
