"""Drives headless Chromium with a real mouse and keyboard, over its DevTools pipe."""

import io
import json
import os
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --remote-debugging-pipe "
    "--disable-background-networking --disable-component-update"
)


@contextmanager
def chromium(profile):
    flags = [*FLAGS.split(), f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
    # Chromium reads commands from descriptor 3, and answers on 4.
    command = "sh", "-c", 'exec timeout 300 chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *flags
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Tab(process)  # Chromium ends when its pipe is closed


class Tab:
    def __init__(self, process):
        self.process, self.session, self.events, self.unread = process, {}, [], b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.resize(1300, 800)

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium has ended"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        command = dict(id=1, method=method, params=params, **self.session)
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        assert "result" in answer, answer
        return answer["result"]

    def received(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def resize(self, width, height):
        size = dict(width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=Path(path).absolute().as_uri())
        while not self.received("Page.loadEventFired"):
            self.receive()

    def problems(self):
        """Return the script's errors, what the page's policy blocked, and requests for files."""
        urls = [each["request"]["url"] for each in self.received("Network.requestWillBeSent")]
        requests = [url for url in urls[1:] if not url.startswith("data:")]
        return self.received("Runtime.exceptionThrown") + self.received("Log.entryAdded") + requests

    def evaluate(self, code):
        answer = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        """Return the text of each visible element that matches."""
        found = f"[...document.querySelectorAll({selector!r})]"
        return self.evaluate(f"{found}.filter(e => e.checkVisibility()).map(e => e.innerText)")

    def centre(self, selector):
        return self.evaluate(
            f"{{const e = document.querySelector({selector!r}); e.scrollIntoViewIfNeeded();"
            "const r = e.getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]}"
        )

    def mouse(self, kind, point, **params):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **params)
        self.evaluate("new Promise(requestAnimationFrame)")

    def click(self, target, drag_to=None):
        """Click a selector or a point, or drag from there."""
        point = self.centre(target) if isinstance(target, str) else target
        self.mouse("mousePressed", point, button="left", clickCount=1)
        if drag_to:
            self.mouse("mouseMoved", drag_to, button="left")
        self.mouse("mouseReleased", drag_to or point, button="left", clickCount=1)

    def enter(self, selector, text):
        self.evaluate(f"{{const e = document.querySelector({selector!r}); e.focus(); e.select()}}")
        self.call("Input.insertText", text=text)
        self.call("Input.dispatchKeyEvent", type="keyDown", key="Enter", text="\r")

    def screenshot(self):
        """Return the window's RGB pixels, once its SVG images have been decoded."""
        self.evaluate(
            "Promise.all([...document.querySelectorAll('image[href]')].map(e => e.decode()))"
        )
        png = b64decode(self.call("Page.captureScreenshot")["data"])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
