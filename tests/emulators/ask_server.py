"""Start a server, ask it for the paths on standard input, and print its answers as JSON.

Run it in a network namespace of its own: the server must be able to reach nothing.
"""

import json
import os
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection

PORT = 8788
START_SECONDS = 90


def ask(path):
    connection = HTTPConnection("127.0.0.1", PORT, timeout=30)
    try:
        connection.request("GET", path, headers={"Host": "example.uz"})
        response = connection.getresponse()
        return {
            "status": response.status,
            "location": response.getheader("Location", ""),
            "robots": response.getheader("X-Robots-Tag", ""),
            "body": response.read(200).decode(errors="replace"),
        }
    finally:
        connection.close()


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
