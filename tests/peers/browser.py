"""Headless Chromium, as far as the tests of the report need it."""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

# The page has no use for a network, so the browser gets none.
FLAGS = [
    *("--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
]
FAULTS = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
A4_INCHES = {"paperWidth": 8.27, "paperHeight": 11.69}


class Browser:
    """Speaks the DevTools protocol over the two pipes that Chromium takes as files 3 and 4."""

    def __init__(self, profile: Path) -> None:
        program = shutil.which("chromium") or sys.exit("install Debian's package chromium")
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *FLAGS]
        command.append(f"--user-data-dir={profile}")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            self.unread += os.read(self.process.stdout.fileno(), 1 << 22) or sys.exit("it ended")
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def resize(self, width: int) -> None:
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def emulate(self, media: str = "screen", **preferences: str) -> None:
        """Sets a reader's preferences, such as `color_scheme="dark"`, and clears the others."""
        features = [
            {"name": "prefers-" + name.replace("_", "-"), "value": value}
            for name, value in preferences.items()
        ]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)

    def open(self, page: Path) -> list[str]:
        """Returns its scripts, its console messages, and its requests for anything outside it."""
        self.events.clear()
        address = page.resolve().as_uri()
        self.call("Page.navigate", url=address)
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()
        faults: list[str] = ["it has a script"] * self.value("document.scripts.length")
        faults += [str(event) for event in self.events if event.get("method") in FAULTS]
        asked = (
            event for event in self.events if event.get("method") == "Network.requestWillBeSent"
        )
        urls = (event["params"]["request"]["url"] for event in asked)
        return faults + [url for url in urls if not url.startswith(("data:", address))]

    def photograph(self, path: Path) -> None:
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True)
        path.write_bytes(base64.b64decode(shot["data"]))

    def print_to(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.printToPDF", **A4_INCHES)["data"]))

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
