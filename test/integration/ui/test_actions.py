"""The page's buttons, in Chromium: each acts once, on what was shown, and says what became of it."""

import pytest

from cluster.api import CRON_JOB_FLOW, JOB_FLOW
from cluster.waiting import until
from integration.support.browser import place_of
from integration.support.builders import graph

pytestmark = pytest.mark.release_only


def generation_of(flow):
    return flow.get()["metadata"]["generation"]


def wait_for_rest(page):
    until(lambda: not page.texts("[aria-disabled=true], dialog"), "the buttons to be ready")


def catch_up(page, view, flow):
    """A button acts only on the generation that the page has, which can be some seconds old."""
    metadata = flow.get()["metadata"]
    until(lambda: view.call("flow", namespace=metadata["namespace"], name=flow.name)[1].get("generation")
          == metadata["generation"], "the plugin to see the edit")
    page.driver.refresh()


def test_each_action_acts_once_on_a_slow_double_click(page, view, namespace, operator):
    flow = namespace.submit(graph("a", a={"approval": "Required"}))
    page.open(view, place_of(flow, "step=a"))
    page.click("Approve")
    flow.run("a")
    page.wait_for("a\nRunning", ".graph")
    page.double_click("Suspend")
    page.wait_for("Resume", ".flow-header")
    wait_for_rest(page)
    assert generation_of(flow) == 2
    page.click("Resume")
    page.wait_for("Suspend", ".flow-header button")
    page.click("Stop")
    page.wait_for("cancels 1 live job", "dialog")
    assert flow.is_untouched("a")
    page.click("Stop", "dialog")
    flow.wait_for_states(a="Cancelled")
    page.wait_for("Stopped", ".flow-header")
    page.double_click("Run again")
    page.wait_for("/ flow-", "h1")
    wait_for_rest(page)
    assert len(namespace.items(JOB_FLOW)) == 2


def test_a_retry_and_a_stop_hold_only_for_what_their_dialogs_showed(page, view, namespace, operator):
    flow = namespace.submit(graph("a b c", c={"forEach": {"count": 3}}), failurePolicy={"action": "Continue"})
    flow.fail("a")
    page.open(view, place_of(flow, "step=c"))
    page.click("Retry failed", ".flow-header")
    page.wait_for("Rerun a", "dialog")
    flow.fail("b")
    flow.wait_for_states(b="Failed")
    page.click("Retry failed", "dialog")
    flow.job("a", 2)
    assert [step.get("rerun") for step in flow.get()["spec"]["flows"]] == [1, None, None]

    flow.fail("c[0]")
    page.wait_for("1 failed", ".panel")
    page.click("Retry failed items")
    page.wait_for("1 item rerun", "dialog")
    flow.fail("c[1]")
    page.wait_for("2 failed", ".panel")
    page.click("Retry failed items", "dialog")
    page.wait_for("Nothing was changed", "dialog")
    page.click("Close", "dialog")

    page.click("Stop")
    flow.edit(parallelism=9)
    page.wait_for("Last edit")
    page.click("Stop", "dialog")
    page.wait_for("Someone has changed flow since you saw it", "dialog")
    assert generation_of(flow) == 3


def test_the_page_finds_out_what_happened_when_a_reply_is_lost(page, proxy, view_by_proxy, namespace, operator):
    flow = namespace.submit(graph("a"), params={"rate": "1"})
    flow.fail("a")
    page.open(view_by_proxy, place_of(flow, "view=edit"))
    writes = r"^(PATCH|POST) .*/jobflows(?!.*dryRun)"
    for typed, lose in (("2", lambda: proxy.lose_replies(writes, 1)), ("3", lambda: page.lose_next_reply("edit"))):
        page.click("Edit")
        page.find("[name=rate]").send_keys(typed)
        lose()
        page.click("Apply")
        page.find(".tabs a[aria-current=page]:first-child")
        wait_for_rest(page)
        catch_up(page, view_by_proxy, flow)
    assert flow.get()["spec"]["params"] == {"rate": "123"}

    proxy.refuse(writes, [503], times=1)
    page.click("Run again")
    page.wait_for("Nothing was changed", "dialog")
    page.click("Close", "dialog")
    lost = proxy.lose_replies(writes, 2)
    page.click("Retry failed")
    page.click("Retry failed", "dialog")
    flow.job("a", 2)
    wait_for_rest(page)
    catch_up(page, view_by_proxy, flow)
    page.click("Run again")
    page.wait_for("/ flow-", "h1")
    assert lost.struck == 2 and len(namespace.items(JOB_FLOW)) == 2 and generation_of(flow) == 4


def test_actions_say_what_they_did_while_the_api_server_or_the_operator_is_down(page, proxy, view_by_proxy, namespace,
                                                                                operators):
    operator = operators.start()
    flow = namespace.submit(graph("a b", b={"approval": "Required"}), failurePolicy={"action": "Continue"})
    flow.fail("a")
    page.open(view_by_proxy, place_of(flow, "step=b"))
    page.wait_for("Retry failed")
    operators.kill(operator)

    proxy.refuse("", [503])
    page.click("Suspend")
    page.wait_for("Nothing was changed", "dialog")
    page.click("Close", "dialog")
    proxy.heal()
    page.click("Approve")
    page.wait_for("Approved. The operator has yet to see that.", ".panel")
    page.click("Retry failed")
    page.click("Retry failed", "dialog")
    page.wait_for("has yet to see this spec", ".flow-header")
    wait_for_rest(page)

    # The server goes down between the write and its reply.
    proxy.hold_replies("^PATCH")
    page.click("Suspend")
    until(lambda: flow.get()["spec"]["suspend"], "the write to land")
    proxy.refuse("", [503])
    proxy.cut()
    page.wait_for("Finding out what happened", "dialog")
    proxy.heal()
    page.click("Resume")
    operators.start()
    flow.assert_ran("a a b")


def test_a_user_who_may_only_read_is_offered_no_action(page, start_view, namespace, operator):
    user = f"reader-{namespace.name}"
    flow = namespace.submit(graph("a b", b={"approval": "Required"}), failurePolicy={"action": "Continue"})
    flow.fail("a")
    namespace.create(CRON_JOB_FLOW, "nightly", spec={"schedule": "@yearly", "flowTemplate": {"spec": {}}})
    namespace.kubectl("create", "rolebinding", user, "--clusterrole=jobflow-view", f"--user={user}")
    namespace.wait_for_right(user, "list", "jobflows")
    view = start_view(f"--as={user}")
    assert view.call("rights", namespace=namespace.name, name="flow") == (200, {})
    for place, sign, buttons in ((place_of(flow, "step=b"), ".panel .notice.idle", ["−", "+", "Fit"]),
                                 ("schedules", "td.next time", [])):
        page.open(view, place)
        page.find(sign)
        until(lambda: page.driver.execute_script("return performance.getEntriesByName(origin + '/api/rights').length"),
              "the page to have asked for its rights")
        assert page.texts("button") == buttons and "Edit" not in page.texts(".tabs a")
