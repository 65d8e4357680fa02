"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""
import base64
import fcntl
import json
import os
import subprocess
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe"]
FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Browser:
    def __enter__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        (commands, writer), (reader, replies) = os.pipe(), os.pipe()

        def place_pipes():
            for number, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10)
                                          for end in (commands, replies)], 3):
                os.dup2(end, number)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it will not start as root
        self.process = subprocess.Popen(
            [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *sandbox,
             f"--user-data-dir={self.profile.name}", "about:blank"],
            preexec_fn=place_pipes, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.writer, self.reader = open(writer, "wb"), open(reader, "rb", buffering=0)
        self.unread, self.events, self.serial, self.session = b"", [], 0, {}
        page = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=page, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *failure):
        self.writer.close()  # which ends it
        self.process.wait(30)
        self.reader.close()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.reader.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        self.serial += 1
        self.writer.write(json.dumps(dict(self.session, id=self.serial, method=method,
                                          params=parameters)).encode() + b"\0")
        self.writer.flush()
        while (reply := self.receive()).get("id") != self.serial:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, path, scheme="light", width=1500, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events = []
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.evaluate(FRAMES)

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def click(self, selector, containing="", across=0.5):
        """Press the mouse on the first match that holds the text, `across` of the way along it."""
        element = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find(e => e.textContent.includes({json.dumps(containing)}))"""
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}}); {FRAMES}")
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1,
                      x=box["x"] + across * box["width"], y=box["y"] + box["height"] / 2)
        self.evaluate(FRAMES)

    def type(self, text, key):
        self.call("Input.insertText", text=text)
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
        self.evaluate(FRAMES)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
