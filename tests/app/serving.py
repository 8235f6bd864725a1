"""The real app in a process of its own, and a user in front of it."""

import http.client
import json
import re
import shlex
import subprocess
import sys
import time
from urllib.parse import quote, urlencode, urlsplit

import psutil


class Server:
    def __init__(self, folder, port=0, opens_browser=False):
        self.folder = folder
        command = [sys.executable, "-m", "outroll", "app", "--dir", folder]
        command += ["--no-browser"] * (not opens_browser)
        self.process = subprocess.Popen(
            [*command, *(() if port is None else ("--port", str(port)))],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.link = self.process.stdout.readline().strip()
        self.port = urlsplit(self.link).port
        self.address, self.cookie = f"http://127.0.0.1:{self.port}", ""
        welcome = self.request("GET", self.link.removeprefix(self.address))
        self.cookie = welcome.headers["set-cookie"].partition(";")[0]

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, {"cookie": self.cookie} | given)
        response = connection.getresponse()
        response.body = response.read()
        response.text = response.body.decode(errors="replace")
        connection.close()
        return response

    def get(self, path):
        response = self.request("GET", path)
        assert response.status == 200, response.text
        return response

    def post(self, path, **fields):
        return self.request("POST", path, urlencode(fields, doseq=True), accept="text/html")

    def upload(self, file, to="/tables", name=None):
        """The draft's address."""
        response = self.request("POST", f"{to}?name={quote(name or file.name)}", file.read_bytes())
        assert response.status == 201, response.text
        return response.text

    def run(self, draft, **fields):
        assert self.post(f"{draft}/settings", start="", **fields).status == 303
        wait_until(lambda: json.loads(self.get(f"{draft}/progress").text)["is_over"])
        return draft

    def runs(self):
        """Everything in the folder of runs, hidden or not."""
        return sorted((self.folder / "runs").iterdir())

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [c for c in children if is_running(c) and "spawn_main" in " ".join(c.cmdline())]

    def stop(self):
        """What it wrote to standard error."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[1]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def run_command(line, folder, *more):
    """What a command line that the app shows prints."""
    program, *arguments = shlex.split(line)
    command = [sys.executable, "-m", program, *arguments, *more]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


class User:
    """Finds things as a person does, by their words."""

    def __init__(self, context, server):
        self.context, self.server, self.complaints, self.clicks = context, server, [], 0
        self.page = page = context.new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._note_policy)
        page.on("request", self._note_outside)
        page.goto(server.link)

    def _note_policy(self, message):
        if re.search("Content.Security.Policy", message.text):
            self.complaints.append(message.text)

    def _note_outside(self, request):
        if not request.url.startswith((self.server.address, "data:", "blob:", "about:")):
            self.complaints.append(request.url)

    def _once_loaded(self, found):
        """It may be on a screen that is yet to come, and shows before that screen's scripts run."""
        found.first.wait_for()
        self.page.wait_for_load_state()
        return found

    def drop(self, file):
        self._once_loaded(self.page.locator(".drop"))
        self.page.evaluate(
            """([name, bytes]) => {
              const dataTransfer = new DataTransfer();
              const content = Uint8Array.from(bytes, (char) => char.charCodeAt(0));
              dataTransfer.items.add(new File([content], name));
              document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
            }""",
            [file.name, file.read_bytes().decode("latin-1")],
        )

    def press(self, words, then=None):
        """`then` is a selector to wait for."""
        self.clicks += 1
        name = re.compile(f"^{re.escape(words)}")
        found = self.page.get_by_role("button", name=name)
        self._once_loaded(found.or_(self.page.get_by_role("link", name=name))).first.click()
        if then:
            self._once_loaded(self.page.locator(then))

    def control(self, label):
        return self._once_loaded(self.page.get_by_label(label, exact=True))

    def choose(self, label, value):
        self.control(label).select_option(value)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("[aria-busy=true]", state="detached")

    def train_quickly(self):
        self.page.wait_for_selector("#more")
        self.page.evaluate("document.querySelector('#more').open = true")
        self.choose("Effort", "quick")
        self.press("Train and judge")

    def text(self, selector="main"):
        return " ".join(self.page.locator(selector).inner_text().replace("\u2060", "").split())

    def sees(self, words):
        self._once_loaded(self.page.get_by_text(words))

    def report(self):
        frame = self.page.frame_locator("iframe")
        frame.locator("body[data-ready]").wait_for()
        return frame

    def page_text(self):
        """Of the page in the frame, whether it has scripts or not."""
        frame = self.page.frame_locator("iframe")
        frame.locator("footer").wait_for(state="attached")
        return frame.locator("body").text_content()

    def fetch(self, words):
        """What the link with those words downloads."""
        return self.server.get(self.page.locator("a", has_text=words).get_attribute("href")).body

    @property
    def run(self):
        return re.search(r"/runs/[\w-]+", self.page.url)[0]

    def command(self):
        self.page.goto(f"{self.server.address}{self.run}/details")
        return self.page.locator("#command").text_content()

    def check_screen(self):
        """Every control has a name, the screen has one heading, and it names no flag."""
        self.page.wait_for_load_state()
        nameless = self.page.evaluate("""() =>
          [...document.querySelectorAll("input, select, button, a, iframe, progress")]
            .filter((one) => one.checkVisibility())
            .filter((one) => !(one.labels?.length || one.ariaLabel || one.title
              || one.hasAttribute("aria-labelledby")
              || (one.matches("a, button") && one.innerText)))
            .map((one) => one.outerHTML)""")
        assert nameless == []
        assert self.page.locator("h1").count() == 1
        if not self.page.locator("#command").count():
            assert not re.search(r"--[a-z]", self.text("body"))
