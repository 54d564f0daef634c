"""A step's logs, Events and causes, in Chromium."""

import pytest
from selenium.webdriver.common.keys import Keys

from cluster.waiting import until
from integration.support.browser import place_of
from integration.support.builders import graph, job_set, volcano_job
from integration.support.flow import job_path
from integration.support.job_pods import JobPod
from integration.support.plugin import Plugin

pytestmark = [pytest.mark.release_only, pytest.mark.usefixtures("operator")]


def test_the_log_that_opens_is_the_main_one_and_then_the_one_that_failed(page, view, namespace, kubelet):
    flow = namespace.submit(graph("volcano set", volcano={"job": volcano_job()}, set={"job": job_set()}),
                            failurePolicy={"action": "Continue"})
    for step in ("volcano", "set"):
        for index in range(3):
            kubelet.run_pod(flow.job(step), f"{step}-{index}", init="fetched\n", main=f"{step} {index} works\n",
                            helper=f"{step} {index} helps\n")
    page.open(view, place_of(flow, "step=volcano"))
    page.wait_for("volcano 0 works", ".log")

    for step in ("volcano", "set"):
        kubelet.report(f"{step}-0", "Succeeded", init=0, main=0, helper=0)
        kubelet.report(f"{step}-1", "Failed", init=0, main=0, helper=7)
    flow.fail("volcano")
    namespace.api.patch(f"{job_path(flow.job('set'))}/status",
                        {"status": {"conditions": [{"type": "Failed", "status": "True"}]}})
    for step in ("volcano", "set"):
        page.click(step, ".graph")
        page.wait_for("exit code 7", ".panel")
        page.wait_for(f"{step} 1 helps", ".log")
    flow.wait_for_states(volcano="Failed", set="Failed")
    assert "Last lines of set (set-1/helper)" in Plugin(namespace).run("get", "flow").stdout


def test_a_long_log_says_that_it_is_cut_and_its_end_is_in_view(page, view, namespace, kubelet):
    flow = namespace.submit(graph("a b"))
    for step, lines in (("a", 15_000), ("b", 10_000)):
        kubelet.run_pod(flow.job(step), step, main="".join(f"line {number}\n" for number in range(lines)))
    kubelet.report("a", "Failed", main=1)
    flow.fail("a")
    page.open(view, place_of(flow, "step=b"))
    page.wait_for("line 9999", ".log")
    assert "cut" not in page.texts(".logs small")[0]
    page.click("a", ".graph")
    page.wait_for("line 14999", ".log")
    page.wait_for("This log is cut", ".logs")
    for width, height in ((1280, 800), (360, 740)):
        page.set_look("light", width, height)
        until(lambda: page.shows_whole(".logs") and page.driver.execute_script(
            "const [log] = arguments; return log.scrollHeight - log.scrollTop - log.clientHeight < 2",
            page.find(".log")),
            f"the last line to be in view, at a width of {width}")
    page.find("[aria-label='Search the log']").send_keys("line 14000")
    page.wait_for("1 matching line", ".logs")
    page.press(Keys.ESCAPE)
    page.wait_for("10,000 lines", ".logs")


def test_a_step_has_only_its_own_events_and_says_why_it_cannot_be_scheduled(page, view, namespace):
    steps = graph("train train-eval")
    deleted = namespace.submit(steps)
    deleted.fail("train")
    until(lambda: any(event["reason"] == "StepFailed" for event in deleted.events()), "the first flow's Event")
    namespace.api.delete(deleted.path)
    # An old job would block the step of its name, and that is an Event too.
    for step in steps:
        deleted.wait_until_deleted(step["name"])
    flow = namespace.submit(steps)
    unschedulable = {"type": "PodScheduled", "status": "False", "message": "0/3 nodes have a GPU"}
    JobPod(namespace, flow.job("train")).report(conditions=[unschedulable])
    flow.fail("train-eval")
    page.open(view, place_of(flow, "step=train-eval"))
    page.wait_for("StepFailed", ".events")
    page.click_on(".graph a[href$='=train']")
    page.wait_for("0/3 nodes have a GPU", ".panel .notice")
    page.wait_for("Ask for less in container.resources", ".panel .notice")
    until(lambda: page.texts(".events b") == ["Unschedulable"], "its one Event")


def test_a_step_shows_its_artifacts_its_files_and_its_script(page, view, namespace):
    used = {"script": "cat <in>", "inputs": {"/in": "$(steps.made.artifacts.model)"}, "outputFiles": {"a": "/tmp/a"}}
    flow = namespace.submit(graph("made used", made={"artifacts": {"model": "/out"}}, used=used))
    flow.finish("made")
    page.open(view, place_of(flow, "step=made"))
    page.wait_for(flow.wait_for_step("made", state="Succeeded")["artifacts"]["model"], ".outputs")
    assert "outputs" not in [title.lower() for title in page.texts(".panel h3")]
    page.open(view, place_of(flow, "step=used"))
    for text in ("cat <in>", "$(steps.made.artifacts.model)", "/tmp/a"):
        page.wait_for(text, ".panel")
