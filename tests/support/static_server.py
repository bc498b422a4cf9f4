"""Serve a directory as GitHub Pages does: under a path prefix, compressed and cacheable."""

import gzip
import threading
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PATH_PREFIX = "/our-class"


class StaticServer(ThreadingHTTPServer):
    """Serves `directory` at `url`. A test may reassign `directory` to simulate a deployment."""

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), _RequestHandler)
        self.directory = directory
        self.bytes_sent = 0
        self.origin = f"http://localhost:{self.server_port}/"
        self.url = f"http://localhost:{self.server_port}{PATH_PREFIX}/"


@contextmanager
def serve_directory(directory):
    """Yield a `StaticServer` for `directory` that runs in a background thread."""
    with StaticServer(directory) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _RequestHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.directory = str(self.server.directory)
        path = Path(self.translate_path(self.path.removeprefix(PATH_PREFIX)))
        if path.is_dir():
            path /= "index.html"
        if not self.path.startswith(PATH_PREFIX) or not path.is_file():
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        body = _compress_file(path, path.stat().st_mtime)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Cache-Control", "max-age=600")
        self.end_headers()
        self.wfile.write(body)
        self.server.bytes_sent += len(body)

    def log_message(self, *_):
        pass


@cache
def _compress_file(path, modification_time):
    """Return the gzipped content of `path`. `modification_time` is only part of the cache key."""
    return gzip.compress(path.read_bytes(), compresslevel=5)
