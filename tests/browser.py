#!/usr/bin/env python3
"""Drives a page in headless Chromium, through the DevTools protocol on a pipe.

    browser.py PAGE <STEPS

Each step is a line: the name of a method of Browser, and its argument. What a step gives is printed.
Fails if the page logs an error, throws, or asks for anything but itself. $CHROMIUM names the browser.
"""
import base64
import fcntl
import json
import os
import select
import subprocess
import sys
import tempfile
from pathlib import Path

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--remote-debugging-pipe",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
PATIENCE_SECONDS = 60
PAINTED = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))"


class Browser:
    def __init__(self, page):
        self.url = Path(page).resolve().as_uri()
        self.errors, self.unread, self.sent, self.session = [], b"", 0, {}

    def __enter__(self):
        commands, self.to_browser = os.pipe()
        self.from_browser, replies = os.pipe()

        def pass_pipes():
            for fd, copy in zip((3, 4), [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, replies)]):
                os.dup2(copy, fd)

        self.home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.child = subprocess.Popen(
            [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *["--no-sandbox"] * (os.geteuid() == 0),
             f"--user-data-dir={self.home.name}", "about:blank"], preexec_fn=pass_pipes, close_fds=False,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.size("1400 900")
        return self

    def __exit__(self, *failure):
        os.close(self.to_browser)
        self.child.wait(PATIENCE_SECONDS)
        self.home.cleanup()
        if self.errors:
            raise SystemExit("the page has errors:\n" + "\n".join(self.errors))

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.from_browser], [], [], PATIENCE_SECONDS)[0]
            more = ready and os.read(self.from_browser, 1 << 20)
            if not more:
                raise SystemExit("Chromium does not answer")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        method = message.get("method")
        if method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded") or (
                method == "Network.requestWillBeSent" and message["params"]["request"]["url"] != self.url):
            self.errors.append(json.dumps(message["params"]))
        return message

    def call(self, method, **params):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": params, **self.session}
        os.write(self.to_browser, json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.sent:
            pass
        if "error" in reply:
            raise SystemExit(f"{method}: {reply['error']}")
        return reply["result"]

    def eval(self, script):
        result = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in result:
            raise SystemExit(f"{script}: {result['result'].get('description')}")
        return result["result"].get("value")

    def open(self, fragment=""):
        """Loads the page afresh, as a pasted link does."""
        for url in "about:blank", self.url + fragment:
            self.call("Page.navigate", url=url)
            while self.eval("document.readyState + location.protocol") != f"complete{url.split(':')[0]}:":
                pass
        self.eval(PAINTED)

    def text(self, selector):
        """The text of all that match, with | between them."""
        return self.eval(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent).join('|')")

    def click(self, what):
        """Clicks the middle of SELECTOR, or of the first of them that has a text: SELECTOR = TEXT."""
        selector, _, text = what.partition(" = ")
        x, y = self.eval(f"""{{
            const element = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => e.textContent.includes({json.dumps(text)}));
            element.scrollIntoView({{block: "nearest"}});
            const box = element.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2] }}""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.eval(PAINTED)

    def key(self, name):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=name, text=name if len(name) == 1 else "")
        self.call("Input.dispatchKeyEvent", type="keyUp", key=name)
        self.eval(PAINTED)

    def type(self, text):
        for character in text:
            self.key(character)

    def size(self, pixels):
        width, height = map(int, pixels.split())
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.eval(PAINTED)

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


if __name__ == "__main__":
    with Browser(sys.argv[1]) as browser:
        for step in filter(str.strip, sys.stdin):
            name, *argument = step.strip().split(" ", 1)
            if (given := getattr(browser, name)(*argument)) is not None:
                print(given)
