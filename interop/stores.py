"""Real object store servers on loopback, and a proxy that makes their requests fail."""

import http.client
import json
import os
import random
import socket
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
from pyarrow import fs

CACHE = Path(__file__).resolve().parents[1] / ".cache" / "interop"
HOST = "127.0.0.1"
BUCKET = "lake"
KEY, SECRET = "interop-key-id", "interop-secret-key"
READER_KEY, READER_SECRET = "reader-key-id", "reader-secret-key"


@dataclass
class Store:
    """A server with one bucket. `files` is pyarrow's client, which names objects BUCKET/KEY."""

    scheme: str
    port: int
    files: fs.FileSystem

    def uri(self, key: str) -> str:
        return f"{self.scheme}://{BUCKET}/{key}"

    def put(self, key: str, data: bytes) -> None:
        with self.files.open_output_stream(f"{BUCKET}/{key}", compression=None) as stream:
            stream.write(data)

    def upload(self, folder: Path, key: str) -> None:
        for path in folder.rglob("*"):
            if path.is_file():
                self.put(f"{key}/{path.relative_to(folder)}", path.read_bytes())

    def env(self, port: int | None = None, **more: str) -> dict[str, str]:
        """The whole environment of a client, which knows no real account or service."""
        address = f"{HOST}:{port or self.port}"
        return {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
            "STORAGE_EMULATOR_HOST": address,
        } | more


def contents(files: fs.FileSystem, folder: str) -> dict[str, bytes]:
    """Reads every file below a folder."""
    found = files.get_file_info(fs.FileSelector(folder, recursive=True, allow_not_found=True))
    return {
        info.path[len(folder) + 1 :]: files.open_input_stream(info.path, compression=None).read()
        for info in found
        if info.is_file
    }


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


@contextmanager
def serving(command: list[str], home: Path, port: int, probe: Callable[[], None]) -> Iterator[None]:
    """Runs a server from the moment that probe works, and checks that only loopback reaches it."""
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            command, cwd=home, env={"HOME": str(home)}, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 120
        while True:
            assert server.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            with suppress(OSError):
                socket.create_connection((HOST, port)).close()
                probe()
                break
            time.sleep(0.2)
        sockets = psutil.Process(server.pid).net_connections("inet")
        assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {HOST}, sockets
        yield
    finally:
        server.kill()
        server.wait()


@contextmanager
def seaweedfs(home: Path) -> Iterator[Store]:
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": actions}
        for key, secret, actions in [
            (KEY, SECRET, ["Admin", "Read", "List", "Write"]),
            (READER_KEY, READER_SECRET, ["Read", "List"]),
        ]
    ]
    (home / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ["s3", "master", "volume", "filer"]
    names = [f"{part}.port{kind}" for part in parts for kind in ["", ".grpc"]]
    ports = free_ports(len(names))
    command = [
        *[str(CACHE / "seaweedfs" / "bin" / "weed"), "server", "-dir=.", "-s3"],
        *[f"-ip={HOST}", f"-ip.bind={HOST}", f"-s3.ip.bind={HOST}", "-master.telemetry=false"],
        *["-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.iam=false"],
        *["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"],
        *["-volume.max=64", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=0"],
        *[f"-{name}={port}" for name, port in zip(names, ports, strict=True)],
    ]
    client = fs.S3FileSystem(
        access_key=KEY,
        secret_key=SECRET,
        region="us-east-1",
        endpoint_override=f"http://{HOST}:{ports[0]}",
        allow_bucket_creation=True,
    )
    store = Store("s3", ports[0], client)

    def probe() -> None:
        client.create_dir(BUCKET)
        store.put("probe", b"up")

    try:
        with serving(command, home, store.port, probe):
            yield store
    finally:  # No flag moves these sockets.
        for part, port in zip(parts, ports[1::2], strict=True):
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)


@contextmanager
def fake_gcs_server(home: Path) -> Iterator[Store]:
    (port,) = free_ports(1)
    (home / "data" / BUCKET).mkdir(parents=True)
    command = [
        *[str(CACHE / "fake-gcs-server"), "-scheme=http", f"-host={HOST}", f"-port={port}"],
        *["-backend=memory", "-data=data", "-log-level=error"],
    ]
    client = fs.GcsFileSystem(anonymous=True, scheme="http", endpoint_override=f"{HOST}:{port}")
    store = Store("gs", port, client)
    with serving(command, home, port, lambda: store.put("probe", b"up")):
        yield store


class Proxy(ThreadingHTTPServer):
    """Passes requests on to a store, and spoils those for which `choose` names a trouble.

    A trouble is a status to answer with, "drop" (the request is lost), "mute" (it is carried out
    and the response is lost) or "cut" (half of the response arrives).
    """

    request_queue_size = 128

    def __init__(self, store: Store) -> None:
        super().__init__((HOST, 0), Relay)
        self.store = store
        self.choose: Callable[[BaseHTTPRequestHandler], int | str | None] = lambda _: None
        self.seen: Counter[int | str | None] = Counter()

    def env(self, **more: str) -> dict[str, str]:
        return self.store.env(self.server_port, **more)

    def spoil_at_random(self, share: float) -> None:
        draw = random.Random(1)
        troubles: list[int | str] = [500, 503, 429, "drop", "mute", "cut"]
        self.choose = lambda _: draw.choice(troubles) if draw.random() < share else None

    def handle_error(self, *_: object) -> None:
        """Clients that hang up are expected."""


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        del self.headers["Transfer-Encoding"]
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def relay(self) -> None:
        body, trouble = self.body(), self.server.choose(self)
        self.server.seen[trouble] += 1
        self.close_connection = trouble is not None
        if isinstance(trouble, int):
            self.send_error(trouble)
        if trouble not in (None, "mute", "cut"):
            return
        store = http.client.HTTPConnection(HOST, self.server.store.port)
        store.request(self.command, self.path, body or None, dict(self.headers))
        response = store.getresponse()
        data = response.read()
        store.close()
        if trouble == "mute":
            return
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        if response.getheader("Content-Length") is None:
            self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: len(data) // 2] if trouble == "cut" else data)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_: object) -> None:
        """Keeps quiet."""


@contextmanager
def proxying(store: Store) -> Iterator[Proxy]:
    with Proxy(store) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
