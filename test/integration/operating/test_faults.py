"""Crashes and a misbehaving network or server. Whatever happens, every step runs exactly once."""

import json
import os
import random
import re
import time

import pytest

from cluster.api import CONFIG_MAP, JOB_FLOW, JOB_TEMPLATE, STEP_RESULT, VOLCANO_JOB, Api, Resource
from cluster.operator_process import OPERATOR_NAME, SYSTEM_NAMESPACE, operator_kubeconfig, service_account_token
from cluster.paths import MANIFESTS
from cluster.waiting import until
from integration.support.builders import CHANGED, graph
from integration.support.flow import Flow, job_path, volcano_status

CHAIN = "a b:a c:b"
JOB_CREATES = r"^POST .*/jobs"
STATUS_WRITES = r"^PATCH .*/jobflows/.*/status"
JOB_WATCHES = r"^GET /apis/batch.volcano.sh/.*watch="
FLOW_WATCHES = r"^GET .*/jobflows\?.*watch="
SECRET = Resource("v1", "Secret")


def finish_chain(flow: Flow, remaining: str = "a b c") -> None:
    flow.finish(remaining)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b c")


def test_a_connection_that_goes_silent_is_noticed_within_a_minute(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN))
    flow.wait_for_states(a="Pending")
    proxy.silence()
    before = len(proxy.requests)
    flow.finish("a")

    def reopened(watch: str) -> bool:
        return any(re.search(watch, request) for request in proxy.requests[before:])

    until(lambda: reopened(JOB_WATCHES) and reopened(FLOW_WATCHES), "new watches", seconds=60)
    finish_chain(flow, "b c")


def test_kills_at_random_instants(namespace, operators):
    steps = [f"s{number}" for number in range(10)]
    flow = namespace.submit(graph(" ".join(["s0", *map("{}:{}".format, steps[1:], steps)])))
    for step in steps:
        operator = operators.start()
        flow.finish(step)
        time.sleep(random.uniform(0, 0.05))
        operators.kill(operator)
    operators.start()
    flow.wait_for_phase("Succeed")
    assert flow.started() == steps


def test_a_job_that_a_crash_left_unrecorded_is_judged_by_its_own_definition(namespace, proxy, operators):
    proxy.refuse(STATUS_WRITES, [503])
    first = operators.start(port=proxy.port)
    flow = namespace.submit(graph("kept changed"))
    flow.finish("kept changed")
    operators.kill(first)
    flow.edit(graph("kept changed", changed=CHANGED))
    operators.start()
    flow.finish("changed", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("kept changed changed")


def test_no_job_is_deleted_before_the_record_holds_it(namespace, proxy, operators):
    refusals = proxy.refuse(STATUS_WRITES, [503])
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN), jobRetainPolicy="delete")
    flow.finish("a b c")
    seen = refusals.struck
    until(lambda: refusals.struck > seen, "another try at the status")
    flow.assert_ran("a b c")
    assert all(flow.is_untouched(step) for step in "abc")
    proxy.heal()
    flow.wait_until_deleted("c")
    flow.assert_ran("a b c")


def test_a_job_deleted_while_the_operator_is_down(namespace, operators):
    first = operators.start()
    flow = namespace.submit(graph("done busy"))
    flow.finish("done")
    flow.run("busy")
    flow.wait_for_states(done="Succeeded", busy="Running")
    operators.kill(first)
    namespace.api.delete(namespace.path(VOLCANO_JOB))
    operators.start()
    flow.wait_for_step("busy", state="Failed", reason="JobDeleted")
    assert flow.steps()["done"]["state"] == "Succeeded"
    flow.assert_ran("done busy")


@pytest.mark.parametrize("requests", [JOB_CREATES, STATUS_WRITES], ids=["creates", "status"])
def test_replies_lost_after_the_write_took_effect(namespace, proxy, operators, requests):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN))
    flow.job("a")
    for step in "ab":
        loss = proxy.lose_replies(requests, times=1)
        flow.finish(step)
        until(lambda: loss.struck, "a reply to be lost")
    finish_chain(flow, "c")


def test_the_reply_to_a_cancellation_is_lost(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("a b:a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    loss = proxy.lose_replies(r"^DELETE .*/jobs/", times=1)
    flow.edit(graph("a b:a", a=CHANGED))
    flow.finish("a", attempt=2)
    flow.finish("b")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a a b")
    assert loss.struck == 1


def test_sigterm_ends_an_operator_that_cannot_store_its_status(namespace, proxy, operators):
    refusals = proxy.refuse(STATUS_WRITES, [503])
    first = operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN))
    flow.finish("a")
    flow.job("b")
    until(lambda: refusals.struck, "a try at the status")
    assert first.terminate() == 0
    assert "unwritten" in first.log()
    operators.start()
    finish_chain(flow, "b c")


def test_a_status_that_can_never_fit_is_reported_and_not_sent_again(namespace, proxy, operators):
    fault = proxy.refuse(STATUS_WRITES, [413])
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("a"))
    until(lambda: [event for event in flow.events() if event["reason"] == "StatusTooLarge"], "the Event")
    refused = fault.struck
    flow.finish("a")
    time.sleep(2)
    assert fault.struck == refused


def test_a_failed_read_of_a_job_that_no_watch_shows_is_made_again(namespace, proxy, operators):
    def listed():
        return namespace.api.get(namespace.path(JOB_TEMPLATE, "a")).get("status", {}).get("jobDependsOnList")

    operators.start(port=proxy.port)
    flow, job = namespace.submit(graph("a")), namespace.path(VOLCANO_JOB, "flow-a")
    until(listed, "the template to list the job")
    namespace.api.patch(job, {"metadata": {"labels": {"volcano.sh/createdByJobFlow": None}}})
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    # Until the next read is due, which only news of the flow then brings about.
    time.sleep(6)
    fault = proxy.refuse(r"^GET .*/jobs/flow-a", [500], times=1)
    namespace.api.delete(job)
    namespace.api.patch(flow.path, {"metadata": {"labels": {"news": "yes"}}})
    until(lambda: not listed(), "the template to drop the job")
    assert fault.struck == 1


def test_a_burst_of_429_and_500(namespace, proxy, operators):
    bursts = [proxy.refuse(requests, [429, 500], times=4) for requests in ("^GET", JOB_CREATES, STATUS_WRITES)]
    operators.start(port=proxy.port)
    finish_chain(namespace.submit(graph(CHAIN)))
    assert [burst.struck for burst in bursts] == [4, 4, 4]


def test_a_job_cache_that_lags_is_no_proof_that_a_job_is_gone(namespace, proxy, operators):
    operators.start_ready(port=proxy.port)
    proxy.hold_replies(JOB_WATCHES)
    flow = namespace.submit(graph(CHAIN))
    flow.wait_for_states(a="Pending")
    flow.edit(parallelism=5)
    flow.wait_for_states(a="Pending")
    flow.assert_ran("a")
    proxy.heal()
    finish_chain(flow)


def test_a_flow_cache_that_lags_behind_the_operators_own_writes(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN), jobRetainPolicy="delete")
    flow.job("a")
    proxy.hold_replies(FLOW_WATCHES)
    flow.finish("a")
    time.sleep(2)
    proxy.heal()
    finish_chain(flow, "b c")


@pytest.mark.private_plane
def test_the_api_server_restarts_and_need_not_be_up_first(namespace, operators):
    plane = namespace.plane
    flow = namespace.submit(graph(CHAIN))
    kubeconfig = operator_kubeconfig(plane)
    plane.apiserver.kill()
    operator = operators.start(kubeconfig=kubeconfig)
    until(operator.log, "the operator to say what it waits for")
    plane.start_apiserver()
    flow.finish("a")
    flow.job("b")
    plane.apiserver.kill()
    plane.start_apiserver()
    finish_chain(flow, "b c")


@pytest.mark.private_plane("--watch-cache=false")
def test_etcd_is_compacted_under_a_broken_watch(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN))
    doomed = namespace.submit(graph("a"), "doomed")
    doomed.run("a")
    doomed.wait_for_states(a="Running")
    flow.wait_for_states(a="Pending")

    # 429 is the refusal after which a watch resumes where it was, rather than listing again.
    proxy.refuse("", [429])
    proxy.cut()
    flow.finish("a")
    namespace.api.delete(namespace.path(VOLCANO_JOB, "doomed-a"))
    namespace.create(CONFIG_MAP, "newer-than-the-deletion")
    namespace.plane.compact_etcd()
    proxy.heal()

    finish_chain(flow, "b c")
    doomed.wait_for_step("a", state="Failed", reason="JobDeleted")
    assert proxy.expired_watches


def test_a_rotated_token(namespace, proxy, operators, tmp_path):
    plane, token_file = namespace.plane, tmp_path / "token"
    # A token that is bound to a Secret stops working when the Secret goes.
    anchor = plane.api.create(SECRET.path(SYSTEM_NAMESPACE), SECRET.new(namespace.name))["metadata"]["name"]
    old_token = plane.kubectl("create", "token", OPERATOR_NAME, f"--namespace={SYSTEM_NAMESPACE}",
                              "--bound-object-kind=Secret", f"--bound-object-name={anchor}").stdout.strip()
    token_file.write_text(old_token)
    operators.start(kubeconfig=plane.write_kubeconfig({"tokenFile": str(token_file)}, proxy.port))
    flow = namespace.submit(graph(CHAIN))
    flow.wait_for_states(a="Pending")

    (tmp_path / "next").write_text(f"{service_account_token(plane)}\n")
    os.replace(tmp_path / "next", token_file)
    plane.api.delete(SECRET.path(SYSTEM_NAMESPACE, anchor))
    with_old_token = Api(plane.port, plane.cert_file, old_token)
    until(lambda: not with_old_token.answers(flow.path), "the old token to stop working")
    proxy.cut()
    flow.finish("a")
    flow.job("b", seconds=90)
    finish_chain(flow, "b c")


@pytest.mark.private_plane
def test_a_stored_flow_that_cannot_be_decoded_harms_no_other(namespace, operators):
    spec_schema = "/spec/versions/0/schema/openAPIV3Schema/properties/spec"
    anything = [{"op": "replace", "path": spec_schema,
                 "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}]
    namespace.plane.kubectl("patch", "crd/jobflows.flow.volcano.sh", "--type=json", f"--patch={json.dumps(anything)}")
    garbled = JOB_FLOW.new("garbled", spec={"flows": [{"name": 7, "dependsOn": {"targets": "a"}}], "suspend": "maybe"})
    until(lambda: namespace.kubectl("create", "--filename=-", stdin=json.dumps(garbled), check=False).returncode == 0,
          "the looser schema to take effect")
    namespace.plane.install(MANIFESTS / "volcano" / "crds")

    operators.start()
    finish_chain(namespace.submit(graph(CHAIN)))
    assert "spec.flows[0].name" in namespace.flow("garbled").wait_for_condition("Planned", "False")["message"]
    namespace.flow("garbled").assert_ran("")


def test_a_404_from_a_proxy_is_no_proof_that_anything_is_gone(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph(CHAIN))
    flow.wait_for_states(a="Pending")
    fault = proxy.refuse("", [404])
    proxy.cut()
    until(lambda: fault.struck > 10, "the operator to meet the fault")
    proxy.heal()
    finish_chain(flow)


def test_a_step_says_when_the_pods_of_its_last_job_cannot_be_listed(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("a"))
    flow.fail("a")
    flow.wait_for_phase("Failed")
    proxy.refuse(rf"^GET /api/v1/namespaces/{namespace.name}/pods", [403])
    flow.edit(graph("a", a=CHANGED))
    until(lambda: "Cannot see whether" in flow.steps().get("a", {}).get("message", ""), "the step to say why it waits")
    flow.assert_ran("a")
    proxy.heal()
    flow.job("a", 2)


def test_a_broken_watch_of_config_maps_gives_no_result_of_old_code(namespace, proxy, operators):
    operators.start(port=proxy.port)
    namespace.define("work")
    namespace.create(CONFIG_MAP, "code", data={"main": "old"})
    reads = {"template": "work", "container": {"envFrom": [{"configMapRef": {"name": "code"}}]}}
    steps = graph("a", a={**reads, "cache": {"maxAge": "1h"}})
    namespace.submit(steps, "first").finish("a")
    until(lambda: namespace.items(STEP_RESULT), "a result")
    refusal = proxy.refuse(r"^GET .*/configmaps\?", [403])
    proxy.cut()
    until(lambda: refusal.struck, "the watch to be refused")
    namespace.api.patch(namespace.path(CONFIG_MAP, "code"), {"data": {"main": "new"}})
    second = namespace.submit(steps, "second")
    second.wait_for_step("a", reason="ConfigMapNotFound")
    proxy.heal()
    second.job("a")


def test_a_sweep_that_ran_two_spellings_of_a_number_as_one_item_is_not_reopened(namespace, operators):
    operator = operators.start()
    flow = namespace.submit(graph("list each last:each", list={"outputs": ["v"]},
                                  each={"forEach": {"items": "$(steps.list.outputs.v)"}}))
    namespace.give_outputs(flow.job("list"), "v=[3.1, 3.1, 3.1]")
    flow.finish("list")
    namespace.api.patch(f"{job_path(flow.job('each'))}/status", volcano_status("Completed"))
    flow.finish("last")
    flow.wait_for_phase("Succeed")
    operators.kill(operator)
    # As release 0.2.0 has stored it.
    stored = json.dumps(flow.status()["record"])
    assert "3.1]" in stored
    namespace.api.patch(f"{flow.path}/status", {"status": {"record": json.loads(stored.replace("3.1]", "3.10]"))}})
    operators.start()
    namespace.submit(graph("a"), "other").job("a")
    flow.assert_ran("list each last")
    flow.edit(parallelism=5)
    flow.job("each", 2)
