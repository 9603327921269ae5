"""mediamtx on the loopback interface, speaking RTSP alone."""

import json
import socket
import subprocess
from contextlib import suppress

import psutil

from support.processes import free_port, program, read_until, running

PASSWORD = "hunter"


def _free_udp_pair():
    """RTP takes an even port, and RTCP the next."""
    while True:
        port = free_port() // 2 * 2
        with (
            suppress(OSError),
            socket.socket(type=socket.SOCK_DGRAM) as rtp,
            socket.socket(type=socket.SOCK_DGRAM) as rtcp,
        ):
            rtp.bind(("127.0.0.1", port))
            rtcp.bind(("127.0.0.1", port + 1))
            return port, port + 1


class RtspServer:
    """Offers only one transport, "tcp" or "udp". `stack` kills it."""

    def __init__(self, folder, stack, transport="tcp"):
        self.port = free_port()
        self.url = f"rtsp://admin:{PASSWORD}%232@127.0.0.1:{self.port}/camera"
        self._folder, self._stack = folder, stack
        rights = [{"action": "publish"}, {"action": "read"}]
        rtp, rtcp = _free_udp_pair()
        settings = {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtpAddress": f"127.0.0.1:{rtp}",
            "rtcpAddress": f"127.0.0.1:{rtcp}",
            "rtspTransports": [transport],
            "authInternalUsers": [{"user": "admin", "pass": f"{PASSWORD}#2", "permissions": rights}],
            "paths": {"camera": {}},
        } | dict.fromkeys(["rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback"], False)
        (folder / "mediamtx.yml").write_text(json.dumps(settings))

    def start(self, until="is publishing"):
        command = running(program("mediamtx"), "mediamtx.yml", cwd=self._folder, stderr=subprocess.STDOUT)
        self.process = self._stack.enter_context(command)
        read_until(self.process.stdout, until)
        sockets = psutil.Process(self.process.pid).net_connections()
        assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}

    def kill(self):
        self.process.kill()
        self.process.wait()
