"""`harec serve` and the servers around it, all on loopback."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomlkit
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from support.fakes.rtsp_server import RtspServer
from support.processes import FAKES, HAREC, PATIENCE_S, free_port, program, read_until, run, running, wait_for

NO_PROXY = {"no_proxy": "127.0.0.1"}


def write_config(folder, **tables):
    path = folder / "harec.toml"
    path.write_text(tomlkit.dumps({"web": {"port": 0}} | tables))
    return path


def serve_files(folder, code=0, env=None, **tables):
    """Runs the service to the end of its files, and returns its lines."""
    result = run(
        *HAREC, "serve", write_config(folder, **tables), "--json", code=code, env=NO_PROXY | (env or {})
    )
    assert "Traceback" not in result.stderr, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def only(lines, **fields):
    return [line for line in list(lines) if fields.items() <= line.items()]


def first(lines, **fields):
    """Waits for a line with these fields."""
    return wait_for(lambda: only(lines, **fields))[0]


def gather(pipe, lines, parse=str):
    """Adds the pipe's lines to a list as they come."""

    def read():
        with suppress(ValueError):  # the pipe was closed
            for line in pipe:
                lines.append(parse(line))

    threading.Thread(target=read, daemon=True).start()


class Restartable:
    """A process that a test may kill and start again."""

    def __init__(self, stack: ExitStack, folder):
        self._stack, self._folder = stack, folder

    def _launch(self, *command, **options):
        self.process = self._stack.enter_context(running(*command, cwd=self._folder, **options))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Service(Restartable):
    """`lines` and `log` gather what all its runs print."""

    def __init__(self, stack, folder, env=None, **tables):
        super().__init__(stack, folder)
        self.config, self._env = write_config(folder, **tables), NO_PROXY | (env or {})
        self.lines, self.log = [], []
        self.start()

    def start(self):
        self._launch(*HAREC, "serve", self.config, "--json", env=self._env)
        self.url = read_until(self.process.stderr, "Page at").split()[-1]
        gather(self.process.stdout, self.lines, json.loads)
        gather(self.process.stderr, self.log)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE_S) == 0
        assert "Traceback" not in "".join(self.log), "".join(self.log)


class RtspCamera(RtspServer):
    """Shows a video that begins at `play`."""

    def __init__(self, stack, folder, video):
        super().__init__(folder, stack)
        self.play = (folder / "cue").touch
        stack.enter_context(
            running(sys.executable, FAKES / "rtsp_player.py", self.url, video, folder / "cue")
        )
        self.start()


class Broker(Restartable):
    """mosquitto, which forgets everything when it is killed. `messages` gathers (topic, payload)."""

    def __init__(self, stack, folder):
        super().__init__(stack, folder)
        self.port, self.messages = free_port(), []
        self.config = {"host": "127.0.0.1", "port": self.port}
        self.start()

    def start(self):
        (self._folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nuser root\nlog_type information\n"
        )
        self._launch(program("mosquitto"), "-c", "mosquitto.conf", stderr=subprocess.STDOUT)
        read_until(self.process.stdout, " running")
        subscribed = threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.on_message = lambda _client, _data, message: self.messages.append(
            (message.topic, message.payload)
        )
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        self._stack.callback(client.loop_stop)
        self._stack.callback(client.disconnect)
        assert subscribed.wait(PATIENCE_S)

    def on(self, topic):
        return [payload for each, payload in list(self.messages) if each == topic]

    def json_on(self, topic):
        return list(map(json.loads, self.on(topic)))


class Webhook:
    """`posts` gathers the JSON that it is sent. Its port is closed between `kill` and `start`."""

    def __init__(self, stack, refuses_pictures=False):
        self.port, self.posts = free_port(), []
        self.url = f"json://127.0.0.1:{self.port}/s3cret-token"
        posts = self.posts

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                post = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                refused = refuses_pictures and post["attachments"]
                posts.extend([] if refused else [post])
                self.send_response(413 if refused else 200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._handler = Handler
        self.start()
        stack.callback(self.kill)

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), self._handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def kill(self):
        self._server.shutdown()
        self._server.server_close()
