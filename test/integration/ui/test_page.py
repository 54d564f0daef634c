"""The page, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from selenium.webdriver.common.keys import Keys

from cluster.api import CRON_JOB_FLOW
from cluster.process_node.launch import why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.waiting import until
from integration.support.browser import place_of
from integration.support.builders import QUICK_RETRY, graph, waits
from integration.support.flow import job_path

pytestmark = [pytest.mark.release_only, pytest.mark.usefixtures("operator")]

MARKUP = "<img src=x onerror=alert(1)>"
USES_RATE = {"env": {"RATE": "$(params.rate)"}}


def test_the_list_is_live_and_its_filters_outlast_a_reload_and_the_back_button(page, view, namespace):
    page.open(view)
    page.wait_for("No flows yet")
    good, bad = (namespace.submit(graph("a"), name) for name in ("good", "bad"))
    good.finish("a")
    bad.fail("a")
    page.click("Needs attention 1")
    page.driver.refresh()
    until(lambda: page.texts("td.name a") == ["bad"], "only the failed flow")
    page.driver.back()
    until(lambda: len(page.texts("td.name a")) == 2, "the filter to be gone")
    page.click("Name")
    page.find("th.name[aria-sort=ascending]")
    page.click("Name")
    until(lambda: page.texts("td.name a") == ["good", "bad"], "both, by name")
    page.find("input[type=search]").send_keys("goo")
    until(lambda: page.texts("td.name a") == ["good"], "the search to hold")
    assert "token" not in page.driver.current_url


def test_a_search_and_a_filter_find_what_the_status_alone_does_not_say(page, view, namespace):
    namespace.submit(graph("a"), "calm")
    namespace.submit(graph("a", a={"approval": "Required"}), "gated")
    namespace.submit(graph("a", a={"forEach": {"count": 3, "maxFailures": 1}}), "sweep").fail("a[1]")
    page.open(view, "flows?sort=Name")
    page.click("Needs attention 2")
    page.wait_for("a: 1 item failed", ".headline")
    for word, found in (("failed", "sweep"), ("approval", "gated")):
        page.find("input[type=search]").send_keys(Keys.CONTROL, "a", Keys.NULL, word)
        until(lambda: page.texts("td.name a") == [found], f"only {found}")


def test_the_graph_follows_the_work_until_it_is_moved_and_shows_whole_names(page, view, namespace):
    names = [f"prepare-the-shard-{number:02}-of-customers" for number in range(1, 16)]
    flow = namespace.submit(graph(" ".join([names[0], *map(":".join, zip(names[1:], names))])))
    page.open(view, place_of(flow))
    page.find(".node.busy")
    assert page.texts(".node .title") == names
    assert page.driver.execute_script("""return [...document.querySelectorAll(".node")].every((node) =>
        node.querySelector(".title").getBBox().width + 38 < node.querySelector(".box").getBBox().width)""")
    flow.finish(" ".join(names[:12]))
    flow.fail(names[12])
    page.wait_for(f"Failed: {names[12]}", ".flow-header")
    until(lambda: page.shows_whole(".node.bad"), "the failed step to be in view")
    page.find(".graph > svg").send_keys(Keys.ARROW_LEFT * 20)
    until(lambda: not page.shows_whole(".node.bad"), "the view to move")
    namespace.kubectl("jobflow", "retry", "flow")
    page.find(".node.busy")
    assert not page.shows_whole(".node.busy")


def end_after(flow, step, seconds, phase="Completed", attempt=1):
    """Ends the job as if it had taken that long."""
    created = datetime.fromisoformat(flow.job(step, attempt)["metadata"]["creationTimestamp"])
    ended = (created + timedelta(seconds=seconds)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    flow.set_job_phase(step, phase, attempt, state={"phase": phase, "lastTransitionTime": ended})


def test_the_timeline_follows_what_steps_waited_for_and_mislabels_no_time(page, view, namespace):
    flow = namespace.submit(graph("quick slow join:quick,slow unused:join last", join=waits(strategy="Any"),
                                  unused=waits(when="Failed"), last={"finally": True}))
    for step, seconds in (("quick", 10), ("slow", 100), ("join", 200), ("last", 300)):
        end_after(flow, step, seconds)
    flow.wait_for_phase("Succeed")
    page.open(view, place_of(flow, "view=timeline"))
    until(lambda: page.texts(".critical th a") == ["quick", "join", "last"], "the critical path")
    colours = page.driver.execute_script("""return [".key.good", ".lane .good", ".key.busy"].map((selector) =>
        getComputedStyle(document.querySelector(selector)).getPropertyValue("--tone"))""")
    assert colours[0] == colours[1] != colours[2]
    assert [text.strip() for text in page.texts(".meaning:has(.good), .meaning:has(.busy)")] == ["Running", "Succeeded"]

    flow = namespace.submit(graph("a sweep", a={"retryPolicy": QUICK_RETRY}, sweep={"forEach": {"count": 30}}),
                            "other", failurePolicy={"action": "Continue"})
    flow.fail("a")
    flow.run("a", 2)
    flow.finish("a", 2)
    flow.wait_for_states(a="Succeeded")
    for attempt in (1, 2):
        namespace.api.delete(job_path(flow.job("a", attempt)))
    for index in range(30):
        end_after(flow, f"sweep[{index}]", index * 10, "Failed" if index == 2 else "Completed")
    flow.wait_for_phase("Failed")
    page.open(view, place_of(flow, "view=timeline"))
    until(lambda: page.texts(".item a") == [f"index={n}" for n in (2, *range(29, 10, -1))], "the items that matter")
    page.wait_for("10 other items", ".timeline")
    assert page.find(".lane").get_attribute("aria-label").startswith("a, up to attempt 2: waited or ran")


def test_a_failure_is_explained_and_retried_by_keyboard(page, view, namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.set_job_phase("a", "Failed", state={"phase": "Failed", "message": MARKUP})
    page.open(view, place_of(flow))
    page.wait_for("a\nFailed", ".graph")
    page.find("[aria-label='Go to a step']").send_keys(Keys.TAB)
    page.press(Keys.ARROW_LEFT, Keys.TAB)
    page.press(Keys.ENTER)
    page.wait_for(MARKUP, ".panel .notice")
    page.wait_for("flow-a", ".panel .entries")
    page.wait_for("StepFailed", ".panel")
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    page.wait_for("Rerun", "dialog")
    flow.assert_ran("a")
    page.press(Keys.TAB, Keys.ENTER)
    flow.finish("a", 2)
    page.wait_for("b\nPending", ".graph")
    page.click("Timeline")
    until(lambda: [text.strip("◆") for text in page.texts(".critical th")] == ["a", "b"], "the critical path")
    assert len(page.texts(".lane")) == 3 and page.texts("img") == []


def test_each_step_has_advice_that_names_it(page, view, namespace):
    flow = namespace.submit(graph("a b c d", **dict.fromkeys("abcd", {"approval": "Required"})))
    page.open(view, place_of(flow, "step=d"))
    page.wait_for("kubectl jobflow approve flow d", ".panel")


def test_the_timeline_and_a_steps_items_turn_their_pages_apart(page, view, namespace):
    steps = [{"name": f"s{number}", "template": "z"} for number in range(100)]
    flow = namespace.submit(steps + graph("z", z={"forEach": {"count": 3}}))
    page.open(view, place_of(flow, "view=timeline"))
    page.click("Next")
    page.click("z", ".timeline")
    page.wait_for("index=2", ".items")
    page.wait_for("101–101 of 101", ".timeline")


def test_items_open_into_a_table(page, view, namespace):
    flow = namespace.submit(graph("a", a={"forEach": {"count": 250, "parallelism": 2, "maxFailures": 5}}))
    flow.fail("a[1]")
    page.open(view, place_of(flow))
    page.wait_for("0/250, 1 failed", ".graph")
    page.click("a", ".graph")
    flow.run("a[0]")
    page.wait_for("index=0Running", ".items")
    page.click("Next")
    page.wait_for("index=100", ".items")
    page.find("select[aria-label=State]").send_keys("Failed")
    until(lambda: page.texts(".items a") == ["index=1"], "only the failed item")
    page.click("index=1")
    page.wait_for("[index=1]", ".panel h2")
    page.wait_for("ItemFailed", ".events")
    page.click("Retry", ".panel")
    page.click("Retry", "dialog")
    flow.wait_for_status(observedGeneration=2)
    flow.finish("a[0]")
    flow.job("a[1]", 2)


@pytest.mark.install("native")
@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no logs")
def test_a_log_streams_and_can_be_searched(page, view, namespace):
    script = f"echo '{MARKUP}'; n=0; while true; do echo tick $n; n=$((n+1)); sleep 0.2; done"
    with ProcessNode(namespace.plane, namespace.name):
        flow = namespace.submit([{"name": "a", "container": {"image": "busybox", "command": ["sh", "-c", script]}}])
        page.open(view, place_of(flow, "step=a"))
        page.wait_for(MARKUP, ".log")
        later = f"tick {page.texts('.log')[0].count('tick') + 3}"
        page.wait_for(later, ".log")
        page.find("[aria-label='Search the log']").send_keys("ONERROR")
        until(lambda: page.texts(".log") == [f"{MARKUP}\n"] and page.texts("mark") == ["onerror"], "one match")


def test_each_trouble_says_what_happened_and_passes_by_itself(page, proxy, view_by_proxy, start_view, namespace):
    flow, view = namespace.submit(graph("a")), view_by_proxy
    page.open(view, place_of(flow))
    page.find(".node")
    for status, words in ((503, "The cluster does not answer"), (403, "Forbidden")):
        proxy.refuse("/jobflows", [status])
        proxy.cut()
        page.wait_for(words)
        proxy.heal()
        until(lambda: page.texts(".notice") == [], "the page to recover")
    namespace.api.delete(flow.path)
    page.wait_for("This flow has been deleted")
    assert page.texts("button") == ["−", "+", "Fit"]
    view.process.terminate()
    page.wait_for("Disconnected")
    again = start_view(f"--port={view.port}", "--read-only")
    page.wait_for("Not signed in")
    namespace.submit(graph("a"))
    page.open(again, place_of(flow, "view=edit"))
    page.find(".node")
    assert page.texts("button") == ["−", "+", "Fit"]
    assert page.texts(".tabs a") == ["Graph", "Timeline", "History"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_is_accessible_and_fits_its_window(page, view, namespace, scheme, width):
    flow = namespace.submit(graph("a b:a c", b=USES_RATE, c={"forEach": {"count": 3}}), params={"rate": "1"})
    flow.fail("a")
    namespace.create(CRON_JOB_FLOW, "nightly-report-for-finance",
                     spec={"schedule": "0 9 1 1 *", "timeZone": "Asia/Kolkata", "flowTemplate": {"spec": {}}})
    page.set_look(scheme, width)
    page.open(view, "schedules")
    page.wait_for("-01-01 09:00 Asia/Kolkata", "td.next")
    page.click("Run now")
    page.wait_for("/ nightly-", "h1")
    places = {"flows": "td.name", "schedules": ".runs a", place_of(flow, "step=a"): ".entries",
              place_of(flow, "step=c"): ".items", place_of(flow, "view=timeline"): ".lane",
              place_of(flow, "view=edit"): ".cm-line"}
    for place, sign in places.items():
        page.go(place)
        page.find(sign)
        assert page.accessibility_faults() == [], place
        assert page.driver.execute_script("return document.documentElement.scrollWidth") <= width, place
