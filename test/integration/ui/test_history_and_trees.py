"""History, sub-flows and locks, in Chromium."""

import pytest

from cluster.api import JOB_FLOW, POD
from cluster.waiting import until
from integration.support.browser import place_of
from integration.support.builders import graph

pytestmark = [pytest.mark.release_only, pytest.mark.usefixtures("operator")]


def test_an_edit_is_undone_and_a_saved_log_stays_text_after_the_flow_has_expired(page, view, namespace, kubelet):
    flow = namespace.submit(graph("a", a={"env": {"RATE": "$(params.rate)"}}), params={"rate": "1"},
                            ttlSecondsAfterFinished=0)
    flow.job("a")
    flow.edit(params={"rate": "2"})
    flow.job("a", 2)
    page.open(view, place_of(flow, "view=history"))
    page.wait_for('"1" → "2"', ".history")
    assert page.accessibility_faults() == []
    page.click("Go back to revision 1", ".history")
    page.wait_for("cancels running work", "dialog")
    page.click("Go back to revision 1", "dialog")

    kubelet.run_pod(flow.job("a", 3), "pod", main="<b>bad</b> row\n")
    assert flow.get()["spec"]["params"] == {"rate": "1"}
    flow.fail("a", 3)
    until(lambda: not namespace.items(JOB_FLOW), "the flow to expire")
    namespace.api.delete(namespace.path(POD, "pod"), gracePeriodSeconds=0)
    page.open(view, f"flows/{namespace.name}/flow?step=a")
    page.wait_for("This is from its history")
    page.wait_for("<b>bad</b> row", ".saved pre")
    assert page.accessibility_faults() == []


def test_a_sub_flow_opens_with_a_path_back_and_a_step_names_who_holds_its_lock(page, view, namespace):
    locked = graph("deploy", deploy={"locks": [{"name": "prod"}]})
    namespace.submit(locked, "first").job("deploy")
    flow = namespace.submit([{"name": "outer", "flow": {"spec": {"flows": locked}}}])
    page.open(view, place_of(flow, "step=outer"))
    page.click("Open sub-flow", ".panel")
    page.wait_for("This is a sub-flow")
    page.click("deploy", ".graph")
    page.wait_for("Held by first/deploy", ".locks")
    page.wait_for("Waiting: flow-outer/deploy", ".locks")
    assert page.accessibility_faults() == []
    page.click_on("h1 a[href$='flow?step=outer']")
    page.wait_for("Open sub-flow", ".panel")
