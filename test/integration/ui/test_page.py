"""The page, in Chromium."""

import pytest
from selenium.webdriver.common.keys import Keys

from cluster.api import CRON_JOB_FLOW
from cluster.process_node.launch import why_no_sandbox
from cluster.process_node.node import ProcessNode
from cluster.waiting import until
from integration.support.builders import env_of, graph

pytestmark = [pytest.mark.release_only, pytest.mark.usefixtures("operator")]

MARKUP = "<img src=x onerror=alert(1)>"
USES_RATE = {"env": {"RATE": "$(params.rate)"}}


def place_of(flow, namespace, query=""):
    return f"flows/{namespace.name}/{flow.name}?{query}"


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
    page.click("Name")
    page.click("Name")
    until(lambda: page.texts("td.name a") == ["good", "bad"], "both, by name")
    page.find("input[type=search]").send_keys("goo")
    until(lambda: page.texts("td.name a") == ["good"], "the search to hold")
    assert "token" not in page.driver.current_url


def test_a_failure_is_explained_and_retried_by_keyboard(page, view, namespace):
    flow = namespace.submit(graph("a b:a"))
    flow.set_job_phase("a", "Failed", state={"phase": "Failed", "message": MARKUP})
    page.open(view, place_of(flow, namespace))
    page.wait_for("a\nFailed", ".graph")
    page.find("[aria-label='Go to a step']").send_keys(Keys.TAB)
    page.press(Keys.ARROW_LEFT, Keys.TAB)
    page.press(Keys.ENTER)
    page.wait_for(MARKUP, ".panel .notice")
    page.wait_for("flow-a", ".panel .entries")
    page.wait_for("StepFailed", ".panel")
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    page.wait_for("rerun", "dialog")
    flow.assert_ran("a")
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    flow.finish("a", 2)
    page.wait_for("b\nPending", ".graph")
    page.click("Timeline")
    until(lambda: [text.strip("◆") for text in page.texts(".critical th")] == ["a", "b"], "the critical path")
    assert len(page.texts(".lane")) == 3 and page.texts("img") == []


def test_approve_suspend_resume_stop_and_run_again(page, view, namespace):
    flow = namespace.submit(graph("a", a={"approval": "Required"}))
    page.open(view, place_of(flow, namespace, "step=a"))
    page.click("Approve")
    flow.run("a")
    page.click("Suspend")
    flow.wait_for_condition("Suspended")
    page.click("Resume")
    flow.wait_for_condition("Suspended", "False")
    page.click("Stop")
    page.wait_for("cancels 1 live job", "dialog")
    assert flow.is_untouched("a")
    page.click("Stop", "dialog")
    flow.wait_for_states(a="Cancelled")
    page.click("Run again")
    page.wait_for("/ flow-", "h1")


def test_an_edit_is_previewed_and_keeps_someone_elses(page, view, namespace):
    flow = namespace.submit(graph("a b:a c:a", b=USES_RATE), params={"rate": "0.1"})
    flow.finish("a c")
    flow.run("b")
    page.open(view, place_of(flow, namespace, "view=edit"))
    page.find("input[name=rate]").send_keys("5")
    page.wait_for("parameter rate changed", ".plan")
    page.find("[aria-label^='b: Rerun · cancels its job']")
    page.find("[aria-label^='c: Keep']")

    flow.edit(ttlSecondsAfterFinished=999)
    page.wait_for("Someone else has changed this flow")
    page.driver.refresh()
    page.click("Merge their change")
    page.click("Apply")
    page.click("Apply and cancel", "dialog")
    assert env_of(flow.job("b", 2))["RATE"] == "0.15"
    assert flow.get()["spec"]["ttlSecondsAfterFinished"] == 999


def test_an_edit_changes_only_what_was_typed_and_leaves_no_draft(page, view, namespace):
    params = {"rate": 0.1, "version": 1, "sizes": ["s"], "seed": 2**63 - 1}
    flow = namespace.submit(graph("a"), params=params)
    page.open(view, place_of(flow, namespace, "view=edit"))
    assert page.find("input[name=seed]").get_attribute("value") == str(params["seed"])
    page.find("input[name=rate]").send_keys(Keys.BACKSPACE, "5")
    page.find("input[name=version]").send_keys(".10")
    page.find("input[name=sizes]").send_keys(Keys.CONTROL, "a", Keys.NULL, "5")
    page.wait_for("Write a list as JSON")
    page.wait_for("0 steps affected", ".plan")
    page.click("Apply")
    until(lambda: flow.get()["metadata"]["generation"] == 2, "the edit")
    assert flow.get()["spec"]["params"] == {**params, "rate": 0.5, "version": "1.10"}
    page.find(".tabs a[aria-current=page]:first-child")
    assert page.driver.execute_script("return Object.keys(localStorage)") == ["token"]


def test_each_step_has_advice_that_names_it(page, view, namespace):
    flow = namespace.submit(graph("a b c d", **dict.fromkeys("abcd", {"approval": "Required"})))
    page.open(view, place_of(flow, namespace, "step=d"))
    page.wait_for("kubectl jobflow approve flow d", ".panel")


def test_the_timeline_and_a_steps_items_turn_their_pages_apart(page, view, namespace):
    names = " ".join(f"s{number}" for number in range(100))
    flow = namespace.submit(graph(f"{names} z", z={"forEach": {"count": 3}}))
    page.open(view, place_of(flow, namespace, "view=timeline"))
    page.click("Next")
    page.click("z", ".timeline")
    page.wait_for("index=2", ".items")
    page.wait_for("101–101 of 101", ".timeline")


def test_an_error_points_at_its_line(page, view, namespace):
    flow = namespace.submit(graph("a"))
    page.open(view, place_of(flow, namespace, "view=edit"))
    page.wait_for("updatePolicy", ".editor")
    lines = len(page.texts(".cm-line"))
    page.find(".cm-content").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "  paralelism: 2")
    page.wait_for(f'Line {lines} spec.paralelism Forbidden: unknown field; did you mean "parallelism"?', ".plan")
    page.find(".cm-lint-marker-error")
    assert not page.find(".plan .primary").is_enabled()


def test_items_open_into_a_table(page, view, namespace):
    flow = namespace.submit(graph("a", a={"forEach": {"count": 250, "parallelism": 2, "maxFailures": 5}}))
    flow.fail("a[1]")
    page.open(view, place_of(flow, namespace))
    page.wait_for("0/250, 1 failed", ".graph")
    page.click("a", ".graph")
    page.click("Next")
    page.wait_for("index=100", ".items")
    page.find("select[aria-label=State]").send_keys("Failed")
    until(lambda: page.texts(".items a") == ["index=1"], "only the failed item")
    page.click("index=1")
    page.click("Retry", ".panel")
    page.click("Retry", "dialog")
    flow.finish("a[0]")
    flow.job("a[1]", 2)


@pytest.mark.install("native")
@pytest.mark.skipif(bool(why_no_sandbox()), reason="the simulated node writes no logs")
def test_a_log_streams_and_can_be_searched(page, view, namespace):
    script = f"echo '{MARKUP}'; n=0; while true; do echo tick $n; n=$((n+1)); sleep 0.2; done"
    with ProcessNode(namespace.plane, namespace.name):
        flow = namespace.submit([{"name": "a", "container": {"image": "busybox", "command": ["sh", "-c", script]}}])
        page.open(view, place_of(flow, namespace, "step=a"))
        page.wait_for(MARKUP, ".log")
        later = f"tick {page.texts('.log')[0].count('tick') + 3}"
        page.wait_for(later, ".log")
        page.find("[aria-label='Search the log']").send_keys("ONERROR")
        until(lambda: page.texts(".log") == [f"{MARKUP}\n"] and page.texts("mark") == ["onerror"], "one match")


def test_each_trouble_says_what_happened_and_passes_by_itself(page, proxy, start_view, namespace):
    flow = namespace.submit(graph("a"))
    token = {"token": namespace.plane.kubectl("config", "view", "--raw", "-ojsonpath={..token}").stdout}
    view = start_view(kubeconfig=namespace.plane.write_kubeconfig(token, proxy.port))
    page.open(view, place_of(flow, namespace))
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
    page.open(again, place_of(flow, namespace, "view=edit"))
    page.find(".node")
    assert page.texts("button") == ["−", "+", "Fit"] and page.texts(".tabs a") == ["Graph", "Timeline"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 400)])
def test_every_view_is_accessible_and_fits_its_window(page, view, namespace, scheme, width):
    flow = namespace.submit(graph("a b:a c", b=USES_RATE, c={"forEach": {"count": 3}}), params={"rate": "1"})
    flow.fail("a")
    namespace.create(CRON_JOB_FLOW, "nightly", spec={"schedule": "@yearly", "flowTemplate": {"spec": {}}})
    page.set_look(scheme, width)
    page.open(view, "schedules")
    page.click("Run now")
    page.wait_for("/ nightly-", "h1")
    places = {"flows": "td.name", "schedules": ".runs a", place_of(flow, namespace, "step=a"): ".entries",
              place_of(flow, namespace, "step=c"): ".items", place_of(flow, namespace, "view=timeline"): ".lane",
              place_of(flow, namespace, "view=edit"): ".cm-line"}
    for place, sign in places.items():
        page.open(view, place)
        page.find(sign)
        assert page.accessibility_faults() == [], place
        assert page.driver.execute_script("return document.documentElement.scrollWidth") <= width, place
