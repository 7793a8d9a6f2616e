"""Start a server, ask it for the paths on standard input, and print its answers as JSON.

Run it in a network namespace of its own: the server must be able to reach nothing.
"""

import json
import os
import signal
import ssl
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection

PORT = 8788
START_SECONDS = 90
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname, TLS.verify_mode = False, ssl.CERT_NONE  # The test makes its own certificate.
CONNECTIONS = {
    "http": HTTPConnection("127.0.0.1", 80, timeout=30),
    "https": HTTPSConnection("127.0.0.1", 443, timeout=30, context=TLS),
}


def ask(path):
    """A whole URL is asked for on loopback too, at its scheme's own port, as Googlebot would."""
    if path.startswith("/"):
        with closing(HTTPConnection("127.0.0.1", PORT, timeout=30)) as connection:
            return answer(connection, path, {"Host": "example.uz"})
    scheme, _, host, rest = path.replace(":", "", 1).split("/", 3)
    headers = {"Host": host, "User-Agent": GOOGLEBOT, "X-Forwarded-Proto": scheme}
    return answer(CONNECTIONS[scheme], "/" + rest, headers)


def answer(connection, path, headers):
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    location = response.getheader("Location", "").encode("latin-1")
    return {
        "status": response.status,
        "location": location.decode(errors="surrogateescape"),
        "robots": response.getheader("X-Robots-Tag", ""),
        "body": response.read()[:200].decode(errors="replace"),
    }


def wait_for(server):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return ask("/")
        except OSError:
            time.sleep(0.1)
    sys.exit("The server did not start.")


def main():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    paths = json.load(sys.stdin)
    server = subprocess.Popen(
        sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr, start_new_session=True
    )
    try:
        wait_for(server)
        json.dump({path: ask(path) for path in paths}, sys.stdout)
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
