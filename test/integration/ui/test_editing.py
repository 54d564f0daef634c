"""The page's editor, in Chromium."""

import pytest
from selenium.webdriver.common.keys import Keys

from cluster.waiting import until
from integration.support.browser import place_of
from integration.support.builders import IMAGE, env_of, graph

pytestmark = [pytest.mark.release_only, pytest.mark.usefixtures("operator")]

# YAML reads each of these as something else, unless it is written with care.
AWKWARD = ["0o755", "010", "1_2", "3.10", "NO", "1:30", "", " a\n b \n\n", "a\r\nb", "\u0085\u2028", "é😀", "<<", "a\tb"]


def paste(page, after, text):
    """Puts the text at the end of the first line that holds `after`."""
    page.click_on(".cm-line", holding=after)
    page.press(Keys.END)
    page.driver.execute_script("""
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", arguments[0]);
        document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));""", text)


def value_of(page, parameter):
    return page.find(f"[name={parameter}]").get_property("value")


def apply(page, flow):
    """Returns the new spec."""
    page.click("Apply")
    page.find(".tabs a[aria-current=page]:first-child")
    return flow.get()["spec"]


def saved_draft(view, namespace):
    return view.call("draft", namespace=namespace.name, name="flow")[1].get("text", "")


def test_an_edit_is_previewed_and_keeps_someone_elses(page, view, namespace):
    flow = namespace.submit(graph("a b:a c:a", b={"env": {"RATE": "$(params.rate)"}}), params={"rate": "0.1"})
    flow.finish("a c")
    flow.run("b")
    page.open(view, place_of(flow, "view=edit"))
    page.find("[name=rate]").send_keys("5")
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


def test_changes_merge_by_field_and_a_conflict_shows_both_values(page, view, namespace):
    flow = namespace.submit(graph("a"), suspend=True, params={"first": "x", "second": "x", "third": "x"})
    page.open(view, place_of(flow, "view=edit"))
    paste(page, "name: a", "\n      env:\n        MINE: one")
    for parameter in ("first", "third"):
        page.find(f"[name={parameter}]").send_keys("-mine")
    flow.edit(graph("new a", a={"env": {"THEIRS": "two"}}), params={"second": "x-theirs", "third": "x-theirs"})
    page.click("Merge their change")
    page.wait_for("Yoursx-mine\n Theirs, as the flow is nowx-theirs", "dialog")
    assert page.texts("dialog legend") == ["spec.params.third"] and not page.find("dialog .danger").is_enabled()
    assert page.accessibility_faults() == []
    page.click_on("dialog label:last-child input")
    page.click("Merge", "dialog")
    spec = apply(page, flow)
    assert spec["flows"] == graph("new a", a={"env": {"MINE": "one", "THEIRS": "two"}})
    assert spec["params"] == {"first": "x-mine", "second": "x-theirs", "third": "x-theirs"}


def test_undo_takes_back_only_ones_own_typing(page, view, namespace):
    flow = namespace.submit(graph("a"), suspend=True, params={"mine": "x", "theirs": "x"})
    page.open(view, place_of(flow, "view=edit"))
    page.find("[name=mine]")
    flow.edit(params={"theirs": "early"})
    page.wait_for("early", ".editor")
    paste(page, "mine: x", "-typed")
    flow.edit(params={"theirs": "late"})
    page.click("Merge their change")
    page.wait_for("late", ".editor")
    assert value_of(page, "mine") == "x-typed"
    page.find(".cm-content").send_keys(Keys.CONTROL, "zzzz")
    until(lambda: value_of(page, "mine") == "x", "the typing to be undone")
    assert value_of(page, "theirs") == "late" and not page.find(".plan .buttons button").is_enabled()


def test_a_draft_outlasts_a_second_tab_a_restart_and_its_flow(page, start_view, namespace):
    flow, view = namespace.submit(graph("a"), suspend=True, params={"rate": "1"}), start_view()
    page.open(view, place_of(flow, "view=edit"))
    page.find("[name=rate]")
    with page.second_tab():
        page.open(view, place_of(flow, "view=edit"))
        page.find("[name=rate]").send_keys("5")
        until(lambda: '\\"15\\"' in saved_draft(view, namespace), "the draft to be saved")
    assert value_of(page, "rate") == "1"
    flow.edit(ttlSecondsAfterFinished=999)
    page.wait_for("999", ".editor")

    view.process.terminate()
    namespace.api.delete(flow.path)
    flow, view = namespace.submit(graph("a b"), suspend=True, params={"rate": "1"}), start_view()
    page.open(view, place_of(flow, "view=edit"))
    page.wait_for("deleted and made again")
    page.click("Merge their change")
    spec = apply(page, flow)
    assert spec["params"] == {"rate": "15"} and spec["flows"] == graph("a b")
    until(lambda: not saved_draft(view, namespace), "the draft to be removed")


def test_a_second_tab_that_discards_a_draft_leaves_the_first_its_own(page, view, namespace):
    flow = namespace.submit(graph("a"), suspend=True, params={"rate": "1"})
    page.open(view, place_of(flow, "view=edit"))
    page.find("[name=rate]").send_keys("5")
    until(lambda: '\\"15\\"' in saved_draft(view, namespace), "the draft to be saved")
    with page.second_tab():
        page.open(view, place_of(flow, "view=edit"))
        page.find("[name=rate]").send_keys("7")
        until(lambda: '\\"157\\"' in saved_draft(view, namespace), "the newer draft to be saved")
        page.click("Discard")
        until(lambda: '\\"15\\"' in saved_draft(view, namespace), "the first tab's draft to be the newest")


def test_an_edit_changes_only_what_was_typed(page, view, namespace):
    params = {"rate": 0.1, "version": 1, "sizes": ["s"], "seed": 2**63 - 1, "script": "one\ntwo\n", "texts": AWKWARD}
    steps = graph("a", a={"env": {"MODE": "0o755", "on": "y"}})
    flow = namespace.submit(steps, params=params)
    flow.finish("a")
    page.open(view, place_of(flow, "view=edit"))
    assert value_of(page, "seed") == str(params["seed"])
    page.find("[name=rate]").send_keys(Keys.BACKSPACE, "5", Keys.ENTER)
    page.find("[name=version]").send_keys(".10")
    page.find("[name=script]").send_keys("three", Keys.ENTER, "four")
    page.find("[name=texts]").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, Keys.ARROW_LEFT, ", 7")
    page.wait_for("0 steps affected", ".plan")
    page.find("[name=sizes]").send_keys(Keys.ARROW_LEFT, ', "m')
    page.wait_for("Nothing can be applied until sizes is a list", ".plan")
    page.press(Keys.TAB)
    assert not page.find(".plan .primary").is_enabled()
    page.find("[name=sizes]").send_keys(Keys.END, Keys.ARROW_LEFT, '"')
    spec = apply(page, flow)
    assert spec["flows"] == steps and spec["params"] == {
        **params, "rate": 0.5, "version": "1.10", "script": "one\ntwo\nthree\nfour", "sizes": ["s", "m"],
        "texts": [*AWKWARD, 7]}

    # A renamed step is sent whole, so each of its values must have been written with care.
    awkward = {"container": {"image": IMAGE, "args": AWKWARD}}
    flow.edit(graph("b", b=awkward), suspend=True)
    page.click("Edit")
    paste(page, "name: b", "2")
    page.wait_for("b2", ".plan")
    assert apply(page, flow)["flows"] == graph("b2", b2=awkward)


def test_the_preview_says_what_plan_says_and_points_at_lines(page, view, namespace):
    flow = namespace.submit(graph("a"), suspend=True)
    page.open(view, place_of(flow, "view=edit"))
    greedy = "{image: x, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}"
    paste(page, "name: a", f"\n    - name: lost\n    - name: greedy\n      container: {greedy}")
    page.wait_for("will be Blocked until these JobTemplates exist: lost", ".plan")
    page.wait_for("Line 9 spec.flows[2] step greedy would be Blocked", ".plan")
    page.find(".cm-content").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "  params: {version: 3.10")
    page.wait_for("Warning: spec.params YAML reads 3.10 as 3.1", ".plan")
    page.click("Apply")
    page.wait_for("must be less than or equal to cpu limit", "dialog")
    page.click("Cancel", "dialog")

    for text, error in (("suspend: false", "this key stands twice"), ("paralelism: 2", 'did you mean "parallelism"?')):
        page.click("Discard")
        lines = len(page.texts(".cm-line"))
        page.find(".cm-content").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, f"  {text}")
        page.wait_for(error, ".plan")
        assert page.texts(".plan .link") == [f"Line {lines}"] and not page.find(".plan .primary").is_enabled()
        page.find(".cm-lint-marker-error")


def test_a_flow_of_900_steps_has_its_parameter_form(page, view, namespace):
    steps = [{"name": f"s{n}", "container": {"image": IMAGE, "command": ["echo", f"{n} " * 30]}} for n in range(900)]
    flow = namespace.submit(steps, suspend=True, params={"rate": "1"})
    page.open(view, place_of(flow, "view=edit"))
    page.find("[name=rate]").send_keys("5")
    assert apply(page, flow)["params"] == {"rate": "15"}
