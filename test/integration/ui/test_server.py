"""The web view's server, which holds the user's credentials."""

import json
import os
import secrets
from contextlib import closing

import pytest

from cluster.api import NAMESPACE, POD
from cluster.waiting import until
from cluster.web_view import WebView
from integration.support.builders import IMAGE, graph, pod_template
from integration.support.namespace import Namespace
from integration.support.plugin import flow_file


def shown(view, namespace):
    return until(lambda: view.call("flow", namespace=namespace.name, name="flow")[1].get("uid"), "the flow to show")


def test_it_answers_only_its_own_page_with_the_token(view):
    def status(path="/api/lists", method="POST", **headers):
        return view.request(method, path, "{}", **{"Authorization": f"Bearer {view.token}", **headers})[0]

    assert status() == status(Host="localhost:9000", Origin="http://localhost:9000") == 200
    assert status(Authorization="") == status(Authorization=f"Bearer {view.token[:-1]}") == 401
    assert status(Host="rebound.example") == status("/", "GET", Host=f"localhost.example:{view.port}") == 403
    assert status(Origin="http://127.0.0.1:1") == status(Origin="null") == 403
    assert status("/api/v1/secrets") == status("/apis", "GET") == status("/../etc/passwd", "GET") == 404
    assert view.call("flow", namespace="../secrets", name="a")[0] == view.call("act", namespace="a",
                                                                               name="..")[0] == 400
    assert view.call("lists", misspelt=True)[0] == 400
    assert view.request("POST", "/api/lists", "{", Authorization=f"Bearer {view.token}")[0] == 422


def test_no_reply_holds_a_credential_or_lets_the_page_load_from_elsewhere(view, namespace):
    credential = json.loads(namespace.plane.admin_kubeconfig.read_text())["users"][0]["user"]["token"]
    for path in ("/", "/app.js", "/app.css"):
        status, headers, text = view.request("GET", path)
        assert status == 200 and view.token not in text
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in headers["Content-Security-Policy"]
    assert credential not in json.dumps([view.call("session"), view.call("lists")]) + view.process.log()


def test_the_browser_gets_a_ticket_that_works_once(namespace, tmp_path):
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\ncd {tmp_path} && echo "$1" > part && mv part opened')
    (tmp_path / "xdg-open").chmod(0o755)
    view = WebView(namespace.plane.admin_kubeconfig, [], {"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    try:
        until((tmp_path / "opened").exists, "the browser to be opened")
        ticket = {"Authorization": "Bearer " + (tmp_path / "opened").read_text().strip().rpartition("=")[2]}
        assert view.request("POST", "/api/lists", "{}", **ticket)[0] == 401
        assert json.loads(view.request("POST", "/api/session", "{}", **ticket)[2])["token"] == view.token
        assert view.request("POST", "/api/session", "{}", **ticket)[0] == 401
    finally:
        view.process.kill()


def test_read_only_refuses_every_change(start_view, namespace):
    flow, view = namespace.submit(graph("a")), start_view("--read-only")
    named = {"namespace": namespace.name, "name": "flow", "uid": shown(view, namespace), "generation": 1}
    assert view.call("act", action="stop", **named)[0] == view.call("edit", text=flow_file([]), **named)[0] == 403
    assert flow.get()["metadata"]["generation"] == 1


def test_an_edit_or_approval_holds_only_for_what_was_shown(view, namespace, operator):
    flow = namespace.submit(graph("a", a={"approval": "Required"}))
    named = {"namespace": namespace.name, "name": "flow", "uid": shown(view, namespace), "generation": 1}
    token = flow.wait_for_step("a", reason="WaitingForApproval")["approval"]
    flow.edit(env={"OTHER": "work"})
    flow.wait_for_step("a", reason="WaitingForApproval")
    assert view.call("edit", base=flow_file([]), text=flow_file([]), **named)[0] == 409
    assert view.call("act", action="suspend", **named)[0] == 409
    named["generation"] = 2
    assert "other work" in view.call("act", action="approve", step="a", shown=token, **named)[1]["error"]
    assert view.call("act", action="stop", **{**named, "uid": "another"})[0] == 409
    flow.assert_ran("")


def test_an_edit_cancels_no_job_that_its_preview_did_not_show(view, namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.job("a")
    edit = {"namespace": namespace.name, "name": "flow", "uid": shown(view, namespace), "generation": 1,
            "base": flow_file(graph("a")), "text": flow_file(graph("a", a={"env": {"NEW": "work"}}))}
    assert "step a has started since the preview" in view.call("edit", **edit)[1]["error"]
    assert view.call("edit", steps=["a"], **edit) == (200, {"errors": []})


def test_two_drafts_of_a_flow_are_kept_apart_where_only_their_owner_can_read_them(view, namespace):
    named = {"namespace": namespace.name, "name": "flow"}
    view.call("saveDraft", id="first", text="one", **named)
    view.call("saveDraft", id="second", text="two", **named)
    view.call("saveDraft", id="third", text="three", replaces=["second"], **named)
    view.call("saveDraft", replaces=["third"], **named)
    assert view.call("draft", **named)[1] == {"text": "one"}
    assert view.call("saveDraft", id="../first", text="one", **named)[0] == 400
    assert (view.state / "kubectl-jobflow" / "drafts").stat().st_mode & 0o077 == 0


def test_it_gives_no_log_of_a_pod_that_is_no_flows(view, namespace):
    namespace.create(POD, "stranger", **pod_template())
    assert view.call("log", namespace=namespace.name, name="stranger", container="main")[0] == 403


@pytest.fixture
def early_namespace(plane):
    """The plugin tries only the first 200 namespaces, and earlier tests may have left more than that."""
    name = f"early-{secrets.token_hex(4)}"
    plane.api.create(NAMESPACE.path(), NAMESPACE.new(name))
    with closing(Namespace(plane, name)) as namespace:
        yield namespace


@pytest.mark.parametrize("may_list_namespaces", [True, False])
def test_it_finds_the_namespaces_that_the_user_may_read(early_namespace, may_list_namespaces):
    namespace = early_namespace
    user = f"reader-{namespace.name}"
    namespace.submit(graph("a"))
    namespace.kubectl("create", "rolebinding", user, "--clusterrole=jobflow-view", f"--user={user}")
    if may_list_namespaces:
        namespace.kubectl("create", "clusterrole", user, "--verb=list", "--resource=namespaces")
        namespace.kubectl("create", "clusterrolebinding", user, f"--clusterrole={user}", f"--user={user}")
    for right in ["jobflows", "namespaces"][:1 + may_list_namespaces]:
        namespace.wait_for_right(user, "list", right)
    view = WebView(namespace.plane.admin_kubeconfig, ["--no-browser", f"--as={user}"])
    try:
        until(lambda: view.call("flow", namespace="default", name="flow")[0] == 403, "default to be forbidden")
        if not may_list_namespaces:
            assert view.call("lists")[1]["flows"] == []
            shown(view, namespace)
        until(lambda: [flow["namespace"] for flow in view.call("lists")[1]["flows"]] == [namespace.name], "its flow")
    finally:
        view.process.kill()


@pytest.mark.parametrize(("before", "after"), [("Job", "Pod"), ("Pod", "Job")])
def test_an_attempt_still_shows_after_an_edit_of_run_as(view, namespace, operator, before, after):
    flow = namespace.submit([{"name": "a", "container": {"image": IMAGE}}], runAs=before)
    job = flow.wait_for_step("a", attempt=1)["job"]
    flow.edit(runAs=after)
    named = {"namespace": namespace.name, "name": "flow"}
    until(lambda: view.call("flow", **named)[1].get("generation") == 2, "the edit to show")
    assert [each["job"] for each in view.call("step", step="a", **named)[1]["attempts"]] == [job]
