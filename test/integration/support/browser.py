"""Debian's Chromium, used as a person would: by what the page says."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from selenium import webdriver
from selenium.common.exceptions import (ElementClickInterceptedException, NoSuchElementException,
                                        StaleElementReferenceException)
from selenium.webdriver.chrome.service import Service

from cluster.paths import ROOT
from cluster.waiting import PATIENCE, until
from cluster.web_view import WebView
from integration.support.flow import Flow

AXE = ROOT / "lib" / "page" / "node_modules" / "axe-core" / "axe.min.js"
CONTROLS = ":is(a, button:enabled:not([aria-disabled=true]))"
# One round trip, however many elements there are. It also notes whether the next click reaches the one that it finds.
AIM = """
    const [selector, start, part] = arguments;
    const nameOf = (each) => each.getAttribute("aria-label") || (each.innerText ?? each.textContent);
    const target = [...document.querySelectorAll(selector)].find((each) => each.checkVisibility() &&
      each.textContent.includes(part) && nameOf(each).trim().replace(/\\s+/g, " ").startsWith(start));
    window.wasHit = false;
    addEventListener("click", window.noteHit ??= (event) => {
      window.wasHit ||= event.composedPath().includes(window.aimedAt) && window.aimedAt.ariaDisabled !== "true";
    }, true);
    return window.aimedAt = target;"""
Result = TypeVar("Result")


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def open(self, view: WebView, place: str = "") -> None:
        self.driver.get("about:blank")
        self.driver.get(f"{view.address}#/{place}")

    def go(self, place: str) -> None:
        """As a link does, without loading the page again."""
        self.driver.execute_script("location.hash = arguments[0]", f"#/{place}")

    @contextmanager
    def second_tab(self) -> Iterator[None]:
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        try:
            yield
        finally:
            self.driver.close()
            self.driver.switch_to.window(first)

    def _until(self, attempt: Callable[[], Result], what: str) -> Result:
        """The page is live, so an element can go at any moment."""
        def attempted() -> Any:
            try:
                return attempt()
            except (ElementClickInterceptedException, NoSuchElementException, StaleElementReferenceException):
                return None

        return until(attempted, what)

    def find(self, selector: str) -> Any:
        return self._until(lambda: self.driver.find_element("css selector", selector), selector)

    def texts(self, selector: str) -> list[str]:
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def wait_for(self, text: str, inside: str = "body") -> None:
        until(lambda: text in " ".join(self.texts(inside)), f"{inside} to say {text!r}")

    def click(self, text: str, inside: str = "body") -> None:
        """A button or link whose name starts with the text, once it is enabled."""
        self.click_on(f"{inside} {CONTROLS}", named=text)

    def click_on(self, selector: str, named: str = "", holding: str = "") -> None:
        """Tries again if the element has moved or been disabled between the aim and the click."""
        def clicked() -> bool:
            if target := self.driver.execute_script(AIM, selector, named, holding):
                target.click()
            return bool(target) and self.driver.execute_script("return wasHit")

        self._until(clicked, f"a click on {selector} {named or holding!r}")

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def double_click(self, text: str) -> None:
        """Slowly, so that the second click lands on whatever stands in the button's place by then."""
        self.wait_for(text, "button:not([aria-disabled=true])")
        self.driver.execute_async_script("""
            const [text, done] = arguments;
            const button = [...document.querySelectorAll("button")].find((each) => each.textContent === text);
            const {x, y, width, height} = button.getBoundingClientRect();
            button.click();
            setTimeout(() => done(document.elementFromPoint(x + width - 9, y + height / 2).click()), 400);""", text)

    def lose_next_reply(self, route: str) -> None:
        """The call reaches the plugin, but the page sees a broken connection."""
        self.driver.execute_script("""
            const [path, usual] = [`/api/${arguments[0]}`, window.fetch];
            window.fetch = async (...call) => {
              const reply = await usual(...call);
              if (call[0] !== path) return reply;
              window.fetch = usual;
              throw new TypeError("the connection broke");
            };""", route)

    def shows_whole(self, selector: str) -> bool:
        """Whether the element is in the window, without scrolling."""
        return self.driver.execute_script("""
            const box = document.querySelector(arguments[0])?.getBoundingClientRect();
            return box && box.x >= 0 && box.y >= 0 && box.right <= innerWidth && box.bottom <= innerHeight;
            """, selector)

    def set_look(self, scheme: str, width: int, height: int = 900) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                    {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def accessibility_faults(self) -> list[str]:
        if not self.driver.execute_script("return 'axe' in window"):
            self.driver.execute_cdp_cmd("Runtime.evaluate", {"expression": f"{AXE.read_text()}\n;0"})
        found = self.driver.execute_script(
            "return axe.run({preload: false, resultTypes: ['violations']}).then((all) => all.violations)")
        return [f"{rule['id']}: {node['html'][:150]} {node['failureSummary']}" for rule in found
                for node in rule["nodes"]]

    def script_errors(self) -> list[str]:
        """Since the last call. A refused request is no error of the page."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]


def place_of(flow: Flow, query: str = "") -> str:
    return f"flows/{flow.get()['metadata']['namespace']}/{flow.name}?{query}"


@contextmanager
def chromium(*more_flags: str) -> Iterator[Page]:
    options = webdriver.ChromeOptions()
    # Its sandbox cannot start as root, as in CI.
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking",
                 *more_flags):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
    try:
        driver.set_script_timeout(PATIENCE)
        yield Page(driver)
    finally:
        driver.quit()
