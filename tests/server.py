"""A real HTTP server on loopback."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """A route is a body, a tuple of status, headers and body, or a function of the handler."""

    request_queue_size = 64

    def __init__(self, tls=None, keep_alive=False):
        super().__init__(("127.0.0.1", 0), _KeepingHandler if keep_alive else _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.routes, self.requests, self.headers, self.connections = {}, [], [], []
        self.default = (404, {}, "")
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        self.server.connections.append(self.connection)
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers.append(self.headers)
        route = self.server.routes.get(self.path, self.server.default)
        with suppress(OSError):
            route = route(self) if callable(route) else route
            if route is not None:
                status, headers, body = route if isinstance(route, tuple) else (200, {}, route)
                body = body.encode() if isinstance(body, str) else body
                self.begin(status, {"Content-Length": len(body)} | headers)
                self.wfile.write(body)

    def do_CONNECT(self):
        self.do_GET()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class _KeepingHandler(_Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
