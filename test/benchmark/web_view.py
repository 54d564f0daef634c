"""The web view in Chromium, on a full cluster."""

import statistics
import time

from benchmark.rig import NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster.api import JOB_FLOW, Json
from cluster.waiting import until
from cluster.web_view import WebView
from integration.support.browser import Page, chromium
from integration.support.builders import graph

# Does something in each of 90 frames, and gives the times between them.
FRAMES = """
const [act, done] = [new Function("n", arguments[0]), arguments[1]];
const times = [];
const next = (now) => times.push(now) > 90 ? done(times.slice(1).map((time, n) => time - times[n]))
                                           : (act(times.length), requestAnimationFrame(next));
requestAnimationFrame(next);
"""
TYPE = """const box = document.querySelector(".toolbar input");
box.value = n % 2 ? "" : String(n); box.dispatchEvent(new Event("input"));"""
PAN = """document.querySelector(".graph").dispatchEvent(
  new KeyboardEvent("keydown", {key: n % 20 < 10 ? "ArrowRight" : "ArrowLeft"}));"""


def opening_ms(page: Page, view: WebView, place: str, sign: str) -> float:
    began = time.perf_counter()
    page.open(view, place)
    page.find(sign)
    return (time.perf_counter() - began) * 1000


def frame_ms(page: Page, action: str) -> float:
    return statistics.quantiles(page.driver.execute_async_script(FRAMES, action), n=20)[-1]


def ui(rig: Rig, size: int = 2000) -> Figures:
    """The flows are suspended, so no job is made. Frame times are the 95th percentile."""
    def submit(name: str, steps: list[Json]) -> None:
        rig.api.create(JOB_FLOW.path(NAMESPACE), JOB_FLOW.new(name, spec={"suspend": True, "flows": steps}))

    for number in range(size):
        submit(f"f{number}", graph("a b:a c:b d:b e:c,d"))
    submit("steps", graph(" ".join(f"s{n}" if n < 50 else f"s{n}:s{n - 50}" for n in range(5000))))
    submit("items", graph("work", work={"forEach": {"count": 100_000}}))
    rig.wait_until_quiet()
    view = WebView(rig.plane.admin_kubeconfig)
    try:
        with chromium() as page:
            page.set_look("light", 1400)
            figures = {"ms to open the list": opening_ms(page, view, "flows", "td.name"),
                       "ms a frame, typing a search": frame_ms(page, TYPE),
                       "ms to open 5,000 steps": opening_ms(page, view, f"flows/{NAMESPACE}/steps", ".node"),
                       "ms a frame, panning them": frame_ms(page, PAN)}
            page.click("Fit", ".zoom")
            figures["ms a frame, panning with all in view"] = frame_ms(page, PAN)
            figures["ms to open 100,000 items"] = opening_ms(page, view, f"flows/{NAMESPACE}/items?step=work", ".items")
            began = time.perf_counter()
            page.find(".toolbar input").send_keys("=99999")
            until(lambda: page.texts(".items a") == ["index=99999"], "the search")
            return {**figures, "ms to find one of them": (time.perf_counter() - began) * 1000,
                    "peak MiB of the plugin": view.process.memory_kib("VmHWM") / 1024}
    finally:
        view.process.kill()
