"""A ConfigMap that a step reads counts as its template does."""

import time

import pytest

from cluster.api import CONFIG_MAP, STEP_RESULT, Json
from cluster.waiting import until
from integration.files.steps import CACHE
from integration.support.audit import Audit
from integration.support.builders import graph
from integration.support.flow import QUIET_SECONDS
from integration.support.plugin import Plugin

READS: Json = {"template": "work", "container": {"envFrom": [{"configMapRef": {"name": "code"}}]}}
CACHED = {**READS, "cache": CACHE}


@pytest.fixture(autouse=True)
def template(namespace, operator):
    namespace.define("work")


def change(namespace, text):
    namespace.api.patch(namespace.path(CONFIG_MAP, "code"), {"data": {"main": text}})


def test_a_result_is_reused_only_with_the_code_that_made_it(namespace):
    first = namespace.submit(graph("a", a=CACHED), "first")
    assert "There is no ConfigMap code" in first.wait_for_step("a", reason="ConfigMapNotFound")["message"]
    namespace.create(CONFIG_MAP, "code", data={"main": "one"})
    first.finish("a")
    until(lambda: namespace.items(STEP_RESULT), "a result")

    change(namespace, "two")
    first.wait_for_step("a", templateChanged=True)
    second = namespace.submit(graph("a", a=CACHED), "second")
    second.run("a")
    change(namespace, "one")
    second.wait_for_step("a", templateChanged=True)
    second.finish("a")
    second.wait_for_step("a", state="Succeeded", templateChanged=True)

    namespace.submit(graph("a", a=CACHED), "third").wait_for_step("a", reason="Cached")
    time.sleep(QUIET_SECONDS)
    assert len(namespace.items(STEP_RESULT)) == 1


def test_a_change_needs_a_new_approval_and_reruns_a_flow_that_follows(namespace):
    namespace.create(CONFIG_MAP, "code", data={"main": "one"})
    gated = namespace.submit(graph("a", a={**READS, "approval": "Required"}), "gated")
    following = namespace.submit(graph("a b:a c", a=READS), "following", templatePolicy="Follow")
    following.finish("a b c")
    following.wait_for_phase("Succeed")
    token = gated.wait_for_step("a", reason="WaitingForApproval")["approval"]

    namespace.api.patch(namespace.path(CONFIG_MAP, "code"), {"metadata": {"labels": {"no": "change"}}})
    following.assert_ran("a b c")
    change(namespace, "two")
    following.finish("a b", 2)
    following.assert_ran("a b c a b")
    until(lambda: gated.steps()["a"]["approval"] != token, "a new token")
    namespace.api.patch(gated.path, {"metadata": {"annotations": {"flow.volcano.sh/approved": token}}})
    gated.assert_ran("")
    Plugin(namespace).run("approve", "gated")
    gated.assert_ran("a")


def test_config_maps_are_not_read_for_steps_that_do_not_depend_on_them(namespace):
    namespace.create(CONFIG_MAP, "code", data={"main": "one"})
    secret = {"template": "work", "container": {"envFrom": [{"secretRef": {"name": "code"}}]}, "cache": CACHE}
    audit = Audit(namespace.plane)
    flow = namespace.submit(graph("a b", a=READS, b=secret))
    flow.finish("a b")
    flow.wait_for_phase("Succeed")
    assert [request for request in audit.requests() if f"{namespace.name}/configmaps" in request
            or f"{namespace.name}/secrets" in request] == []
