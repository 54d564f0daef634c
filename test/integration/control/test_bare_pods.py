"""Steps that run as bare pods, and Jobs whose one pod decides their result."""

import signal
import time

import pytest

from cluster.api import POD, Json
from cluster.waiting import until
from integration.support.builders import IMAGE, QUICK_RETRY, env_of, name_of, pod_template
from integration.support.job_pods import container
from integration.support.pods import pod_of

pytestmark = pytest.mark.install("native")

CONTINUE: Json = {"action": "Continue"}
RETRY_IF_DISRUPTED: Json = {"action": "RetryUncounted", "onReasons": ["Disrupted"]}
WITH_GPU: Json = {"image": IMAGE, "resources": {"limits": {"example.com/gpu": "1"}}}
READY = [{"type": "Ready", "status": "True"}]
EVICTED = [{"type": "DisruptionTarget", "status": "True", "reason": "EvictionByEvictionAPI"}]


def step(name, **fields):
    return {"name": name, "container": {"image": IMAGE, "command": ["true"]}, **fields}


def pods_of(namespace, name):
    return namespace.api.items(f"{namespace.path(POD)}?labelSelector=flow.volcano.sh/step={name}")


def new_pod(namespace, name, *known):
    return until(lambda: [pod for pod in pods_of(namespace, name) if name_of(pod) not in map(name_of, known)],
                 f"a new pod of {name}")[0]


def report(namespace, pod, **status):
    namespace.api.patch(f"{namespace.path(POD, pod)}/status", {"status": status})


def end(namespace, pod, code=0, message="", reason="Error", **status):
    report(namespace, pod, phase="Failed" if code else "Succeeded", **status,
           **container("terminated", exitCode=code, message=message, reason=reason if code else "Completed"))


def value_given_to(pod):
    return {entry["name"]: entry.get("value") for entry in pod["spec"]["containers"][0]["env"]}["X"]


def test_a_bare_pod_gives_what_a_job_gives_and_run_as_reruns_nothing(namespace, operator):
    steps = [step("make", outputs=["x"]), step("use", env={"X": "$(steps.make.outputs.x)"}),
             step("killed"), step("flaky", retryPolicy=QUICK_RETRY),
             step("evicted", retryPolicy={**QUICK_RETRY, "limit": 0}), step("slow", timeout="1s"),
             step("usual", runAs="Job")]
    flow = namespace.submit(steps, runAs="Pod", failurePolicy={**CONTINUE, "rules": [RETRY_IF_DISRUPTED]},
                            metadata={"labels": {"kueue.x-k8s.io/queue-name": "gpus"}})
    first = {name: new_pod(namespace, name) for name in ("make", "killed", "flaky", "evicted", "slow", "usual")}
    assert first["make"]["metadata"]["ownerReferences"][0]["uid"] == flow.uid
    assert first["make"]["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "gpus"
    end(namespace, name_of(first["make"]), message="x=$(a) b")
    end(namespace, name_of(first["killed"]), 137, reason="OOMKilled")
    end(namespace, name_of(first["flaky"]), 3)
    end(namespace, name_of(first["evicted"]), 143, conditions=EVICTED)
    end(namespace, name_of(first["usual"]))
    report(namespace, name_of(first["slow"]), phase="Running", conditions=READY, **container("running"))

    use = new_pod(namespace, "use")
    assert value_given_to(use) == "$$(a) b"
    for pod in (use, new_pod(namespace, "flaky", first["flaky"]), new_pod(namespace, "evicted", first["evicted"])):
        end(namespace, name_of(pod))
    assert "OOMKilled" in flow.wait_for_step("killed", state="Failed", exitCode=137)["message"]
    flow.wait_for_step("slow", state="Failed", reason="TimedOut")
    flow.wait_for_states(make="Succeeded", use="Succeeded", flaky="Succeeded", evicted="Succeeded", usual="Succeeded")
    until(lambda: not any(pod["metadata"].get("finalizers") for pod in namespace.items(POD)), "every pod to be let go")

    flow.edit(runAs="Job")
    flow.wait_for_phase("Failed")
    flow.assert_ran("usual")


def test_the_end_of_a_pod_that_is_deleted_while_the_operator_is_down_is_not_lost(namespace, operators):
    operator = operators.start()
    flow = namespace.submit([step("make", outputs=["x"]), step("use", env={"X": "$(steps.make.outputs.x)"}),
                             step("bad")], runAs="Pod", failurePolicy=CONTINUE)
    make, bad = name_of(new_pod(namespace, "make")), name_of(new_pod(namespace, "bad"))
    operators.kill(operator)
    end(namespace, make, message="x=kept")
    end(namespace, bad, 9)
    namespace.api.delete(namespace.path(POD))

    operators.start()
    use = new_pod(namespace, "use")
    assert value_given_to(use) == "kept"
    flow.wait_for_step("bad", state="Failed", exitCode=9)
    until(lambda: list(map(name_of, namespace.items(POD))) == [name_of(use)], "the deleted pods to go")
    namespace.api.delete(flow.path, propagationPolicy="Foreground")
    until(lambda: not namespace.items(POD) and not namespace.api.find(flow.path), "the flow and its live pod to go")


def test_the_next_step_starts_on_a_pods_success_and_a_crash_then_repeats_nothing(namespace, operators):
    operator = operators.start()
    flow = namespace.submit([step("make", outputs=["x"]), step("use", env={"X": "$(steps.make.outputs.x)"}),
                             step("drained"), step("after", dependsOn={"targets": ["drained"]})])
    make, drained = pod_of(namespace, flow.job("make")), pod_of(namespace, flow.job("drained"))
    # From here on no Job's own status can tell of its pod.
    namespace.plane.controller_manager.send(signal.SIGSTOP)
    try:
        report(namespace, drained, phase="Running", conditions=EVICTED, **container("running"))
        namespace.api.delete(namespace.path(POD, drained))
        end(namespace, drained)
        end(namespace, make, message="x=early")
        assert env_of(flow.job("use"))["X"] == "early"

        operators.kill(operator)
        operators.start_ready()
        flow.wait_for_step("make", state="Succeeded", outputs={"x": "early"})
        flow.assert_ran("make use drained")
        assert flow.is_untouched("make")
    finally:
        namespace.plane.controller_manager.send(signal.SIGCONT)


def test_a_step_that_restarts_in_place_stays_a_job(namespace, operator):
    flow = namespace.submit([step("again", pod={"restartPolicy": "OnFailure"})], runAs="Pod")
    assert flow.job("again")["kind"] == "Job"


def test_a_step_that_waits_for_a_running_pod_waits_until_it_is_ready(namespace, operator):
    flow = namespace.submit([step("server"), step("client", dependsOn={"targets": ["server"], "when": "Running"}),
                             step("other")], runAs="Pod")
    server = name_of(new_pod(namespace, "server"))
    report(namespace, server, phase="Running", **container("running"))
    end(namespace, name_of(new_pod(namespace, "other")))
    flow.wait_for_states(server="Pending", client="Waiting", other="Succeeded")
    report(namespace, server, conditions=READY)
    new_pod(namespace, "client")


def test_a_pod_over_its_quota_speaks_for_no_other_step_and_reaches_its_pending_timeout(namespace, operator):
    namespace.allow_none("requests.example.com/gpu", POD, spec={"containers": [{"name": "main", **WITH_GPU}]})
    large = namespace.submit([step("large", container=WITH_GPU)], "large", runAs="Pod")
    assert "exceeded quota" in large.wait_for_step("large", state="Blocked", reason="CreateRefused")["message"]
    # This one times out at once, and so keeps the first thing that it waited for.
    small = namespace.submit([step("small", pendingTimeout="1ms")], "small", runAs="Pod")
    assert "quota" not in small.wait_for_step("small", reason="PendingTimedOut")["message"]

    rule = {"action": "Retry", "onReasons": ["FailedCreate"]}
    large.edit([step("large", container=WITH_GPU, pendingTimeout="1s", retryPolicy={**QUICK_RETRY, "limit": 1})],
               failurePolicy={"rules": [rule, {"action": "Fail"}]})
    failed = large.wait_for_step("large", state="Failed", reason="PendingTimedOut", attempt=2)
    assert "FailedCreate" in failed["message"] and "exceeded quota" in failed["message"]


def test_items_that_were_refused_once_do_not_time_out_while_they_wait_for_a_slot(namespace, operator):
    namespace.allow_none("pods", POD, **pod_template())
    flow = namespace.submit([step("shard", forEach={"count": 2, "parallelism": 1}, pendingTimeout="10s")], runAs="Pod")
    flow.wait_for_step("shard", reason="CreateRefused")
    namespace.allow_jobs()
    first = new_pod(namespace, "shard")
    report(namespace, name_of(first), phase="Running", conditions=READY, **container("running"))
    clock = namespace.submit([step("clock", pendingTimeout="10s")], "clock", runAs="Pod")
    clock.wait_for_step("clock", reason="PendingTimedOut")
    end(namespace, name_of(first))
    end(namespace, name_of(new_pod(namespace, "shard", first)))
    flow.wait_for_phase("Succeed")


def test_a_wait_for_a_lock_does_not_count_toward_the_pending_timeout_of_a_refused_pod(namespace, operator):
    locks = [{"name": "db"}]
    namespace.allow_none("requests.example.com/gpu", POD, spec={"containers": [{"name": "main", **WITH_GPU}]})
    flow = namespace.submit([step("large", container=WITH_GPU, locks=locks, pendingTimeout="6s")], runAs="Pod")
    flow.wait_for_step("large", reason="CreateRefused")
    namespace.submit([step("holder", locks=locks)], "other", runAs="Pod")
    flow.wait_for_step("large", reason="WaitingForLock")
    released = time.monotonic()
    end(namespace, name_of(new_pod(namespace, "holder")))
    flow.wait_for_step("large", state="Failed", reason="PendingTimedOut")
    assert time.monotonic() - released >= 6


def test_a_large_fan_out_of_jobs_earns_one_event_once_its_list_is_known(namespace, operator):
    for_each = {"count": "$(steps.count.outputs.n)", "parallelism": 1}
    flow = namespace.submit([step("count", outputs=["n"]), step("pods", forEach=for_each),
                             step("jobs", forEach=for_each, runAs="Job")], runAs="Pod")
    end(namespace, name_of(new_pod(namespace, "count")), message="n=1800")
    first = new_pod(namespace, "jobs")
    end(namespace, name_of(first))
    new_pod(namespace, "jobs", first)
    until(lambda: any(event["reason"] == "SlowFanOut" for event in flow.events()), "the warning")
    flow.edit(stop=True)
    until(lambda: any(event["reason"] == "Replanned" for event in flow.events()), "a later Event")
    (warning,) = [event["note"] for event in flow.events() if event["reason"] == "SlowFanOut"]
    assert warning.startswith("step jobs: 1800 Jobs take 10 minutes") and "runAs: Pod" in warning
