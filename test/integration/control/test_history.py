"""What the operator keeps of edits, of attempts that did not succeed, and of flows that it has deleted."""

import base64
import itertools
import json
import re
import threading
import time
from datetime import datetime
from operator import itemgetter

from cluster.api import HISTORY_ENTRY
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import CHANGED, graph, name_of
from integration.support.fake_kubelet import FakeKubelet
from integration.support.plugin import flow_file


def entries(namespace, kind, flow):
    return [entry["spec"][kind] for entry in namespace.items(HISTORY_ENTRY)
            if kind in entry["spec"] and entry["spec"]["flowUID"] == flow.uid]


def saved_log(namespace, flow, step):
    found = until(lambda: [each for each in entries(namespace, "attempt", flow) if each["step"] == step],
                  f"the history of {step}")
    return base64.b64decode(found[0].get("log", "")).decode(errors="replace")


def test_the_end_of_a_log_is_saved_and_a_kubelet_that_hangs_costs_only_its_log(namespace, operator, monkeypatch):
    released, answer = threading.Event(), FakeKubelet._answer
    monkeypatch.setattr(FakeKubelet, "_answer", lambda self, request: released.wait(60) if "/hangs/" in request.path
                        else answer(self, request))
    names = "failed cancelled endless hangs"
    flow = namespace.submit(graph(names), failurePolicy={"action": "Continue"})
    logs = {"failed": "".join(f"{line}\n" for line in range(300)), "cancelled": "last words\n",
            "endless": "x" * 100_000 + "end", "hangs": "never read\n"}
    with FakeKubelet(namespace) as kubelet:
        for step, log in logs.items():
            kubelet.run_pod(flow.job(step), step, main=log)
        flow.run(names)
        flow.wait_for_states(**dict.fromkeys(logs, "Running"))
        for step in ("failed", "endless"):
            kubelet.report(step, "Failed", main=1)
            flow.fail(step)
        flow.edit(graph(names, cancelled=CHANGED, hangs=CHANGED))
        flow.wait_until_deleted("hangs")
        assert saved_log(namespace, flow, "failed").split() == list(map(str, range(100, 300)))
        assert saved_log(namespace, flow, "cancelled") == "last words\n"
        assert saved_log(namespace, flow, "endless") == logs["endless"][-16 * 1024:]
        released.set()
        assert saved_log(namespace, flow, "hangs") == ""


def test_many_pods_on_a_kubelet_that_hangs_do_not_cost_the_logs_of_others(namespace, operator, monkeypatch):
    released, answer, asked = threading.Event(), FakeKubelet._answer, itertools.count()
    slots = 8
    monkeypatch.setattr(FakeKubelet, "_answer", lambda self, request: released.wait(60) if next(asked) < slots
                        else answer(self, request))
    names = [f"s{number}" for number in range(slots + 1)]
    flow = namespace.submit(graph(" ".join(names)), failurePolicy={"action": "Continue"})
    with FakeKubelet(namespace) as kubelet:
        for step in names:
            kubelet.run_pod(flow.job(step), step, main="words\n")
            kubelet.report(step, "Failed", main=1)
        for step in names:
            flow.fail(step)
        # The reads that hang end only after ten seconds.
        assert until(lambda: entries(namespace, "attempt", flow), "the first log")[0].get("log")
        released.set()


def test_the_log_is_that_of_the_pod_that_failed_among_many_or_of_an_init_container_that_hangs(namespace, operator):
    flow = namespace.submit(graph("wide stuck"), failurePolicy={"action": "Continue"})
    with FakeKubelet(namespace) as kubelet:
        for number in range(10, 35):
            kubelet.run_pod(flow.job("wide"), f"wide-{number}", main=f"pod {number}\n")
        for number in (32, 33):
            kubelet.report(f"wide-{number}", "Failed", main=1)
        flow.fail("wide")
        (blamed,) = re.findall(r"pod wide-(3[23]) ", flow.wait_for_step("wide", state="Failed")["message"])
        assert saved_log(namespace, flow, "wide") == f"pod {blamed}\n"

        kubelet.run_pod(flow.job("stuck"), "stuck", init="waiting for the database\n", main="")
        kubelet.report("stuck", "Pending", init=None)
        flow.fail("stuck")
        assert saved_log(namespace, flow, "stuck") == "waiting for the database\n"


def managers(namespace, flow, revisions):
    until(lambda: len(entries(namespace, "edit", flow)) == revisions, "every revision")
    return [each.get("manager") for each in sorted(entries(namespace, "edit", flow), key=itemgetter("generation"))]


def test_each_of_quick_edits_is_put_down_to_its_writer_and_a_removal_to_nobody(namespace, operator):
    flow = namespace.submit(graph("a"), suspend=True, params={"old": "1"})
    until(flow.status, "the operator to see the flow")
    # The server lists the managers of one second by name, which is the reverse of this order.
    edits = {"tekton": {"params": {"new": "1"}}, "helm": {"params": {"old": "2"}}, "flux": {"timeout": "1h"},
             "argo": {"params": {"new": None}}}
    for manager, spec in edits.items():
        namespace.api.patch(f"{flow.path}?fieldManager={manager}", {"spec": spec})
    assert managers(namespace, flow, 5) == ["unknown", "tekton", "helm", "flux", None]


def test_a_server_side_apply_that_drops_a_field_is_put_down_to_its_writer(namespace, operator):
    namespace.define("a")
    apply = ("apply", "--server-side", "--field-manager=flux", "-f", "-")
    namespace.kubectl(*apply, stdin=flow_file(graph("a"), suspend=True))
    flow = namespace.flow("flow")
    until(flow.status, "the operator to see the flow")
    created = datetime.fromisoformat(flow.get()["metadata"]["creationTimestamp"])
    until(lambda: time.time() > created.timestamp() + 1, "the next second")
    namespace.kubectl(*apply, stdin=flow_file(graph("a")))
    assert managers(namespace, flow, 2) == ["flux", "flux"]


def test_no_edit_is_missed_where_a_read_of_the_flow_overtakes_its_watch(namespace, proxy, operators):
    operators.start(port=proxy.port)
    flow = namespace.submit(graph("a b:a"), params={"n": "1"})
    flow.wait_for_states(a="Pending", b="Waiting")
    proxy.hold_replies(r"^GET .*/jobflows\?")
    for number in (2, 3):
        namespace.api.patch(f"{flow.path}?fieldManager=writer-{number}", {"spec": {"params": {"n": str(number)}}})
    # The status write meets a conflict, after which the operator reads the flow.
    flow.finish("a")
    until(flow.status, "the operator to see the last edit")
    proxy.heal()
    assert managers(namespace, flow, 3) == ["unknown", "writer-2", "writer-3"]
    assert max(entries(namespace, "edit", flow), key=itemgetter("generation"))["summary"].startswith("applied")


def test_edits_are_kept_up_to_a_bound_and_go_with_a_flow_that_a_person_deletes(namespace, operator):
    audit = Audit(namespace.plane)
    untouched = namespace.submit(graph("a"), name="untouched")
    untouched.finish("a")
    untouched.wait_for_phase("Succeed")
    assert not [write for write in audit.writes() if f"{namespace.name}/historyentries" in write]

    flow = namespace.submit(graph("a"), suspend=True, params={"n": "1"})
    for generation in range(2, 106):
        until(flow.status, "the operator to see the edit")
        flow.edit(params={"n": str(generation)})
    until(lambda: sorted(each["generation"] for each in entries(namespace, "edit", flow)) == list(range(6, 106)),
          "the last 100 edits")
    namespace.api.delete(flow.path)
    until(lambda: not namespace.items(HISTORY_ENTRY), "the history to go")


def test_keep_for_decides_what_a_flow_leaves_when_its_ttl_deletes_it(namespace, operator):
    def run(name, phase, **spec):
        flow = namespace.submit(graph("a"), name=name, ttlSecondsAfterFinished=0, **spec)
        flow.set_job_phase("a", phase)
        return flow

    flows = [run("failed", "Failed"), run("passed", "Completed"), run("wanted", "Completed", history={"keepFor": "1h"}),
             run("unwanted", "Failed", history={"keepFor": "0s"}), run("brief", "Failed", history={"keepFor": "1s"})]
    until(lambda: not any(namespace.api.find(flow.path) for flow in flows), "the flows to expire")
    until(lambda: {entry["spec"]["flow"] for entry in namespace.items(HISTORY_ENTRY)} == {"failed", "wanted"},
          "the history of two flows alone")
    kept = json.loads(entries(namespace, "deleted", flows[0])[0]["object"])
    assert name_of(kept) == "failed" and kept["status"]["steps"][0]["state"] == "Failed"
    assert [each["step"] for each in entries(namespace, "attempt", flows[0])] == ["a"]


def test_an_edit_that_is_refused_and_later_taken_does_not_stay_refused(namespace, operator):
    def summaries():
        return [each["summary"] for each in entries(namespace, "edit", flow) if each["generation"] == 2]

    flow = namespace.submit(graph("busy"), updatePolicy="Reject")
    flow.run("busy")
    flow.wait_for_states(busy="Running")
    flow.edit(graph("next"))
    assert until(summaries, "the edit to be saved")[0].startswith("refused: ")
    flow.finish("busy")
    until(lambda: [text for text in summaries() if not text.startswith("refused: ")], "the edit to be saved as taken")


def test_a_missing_right_to_logs_costs_only_the_log(namespace, proxy, operators):
    operators.start(port=proxy.port)
    refusal = proxy.refuse(r"^GET .*/pods/.*/log\?", [403])
    flow = namespace.submit(graph("a"))
    with FakeKubelet(namespace) as kubelet:
        kubelet.run_pod(flow.job("a"), "a", main="never read\n")
        kubelet.report("a", "Failed", main=1)
        flow.fail("a")
        assert saved_log(namespace, flow, "a") == "" and refusal.struck > 0
    flow.wait_for_phase("Failed")
