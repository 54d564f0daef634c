"""What one tenant's load costs another. docs/internals/performance.md says what each workload and figure is."""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmark.rig import NAMESPACE, Rig
from cluster.api import JOB_FLOW, POD, VOLCANO_JOB, Json
from cluster.waiting import until
from integration.support.audit import Audit
from integration.support.builders import graph, name_of, pod_template, task
from integration.support.namespace import Namespace

Figures = dict[str, float]


def side_by_side(steps: int) -> list[Json]:
    return [{"name": f"s{number}", "template": "work"} for number in range(steps)]


def crowd(rig: Rig, flows: int, steps: int, full: bool = False, padding: int = 0) -> Namespace:
    """Another namespace, whose flows the operator finds all at once as it starts."""
    rig.operator.kill()
    other = Namespace(rig.plane)
    other.job_log.close()
    other.define("work", tasks=[task(args=["x" * padding])])
    if full:
        other.allow_no_jobs()
    with ThreadPoolExecutor(4) as pool:
        bodies = (JOB_FLOW.new(f"f{number}", spec={"flows": side_by_side(steps)}) for number in range(flows))
        list(pool.map(lambda body: rig.api.create(other.path(JOB_FLOW), body), bodies))
    rig.spawn_operator()
    return other


def start_and_cancel(rig: Rig) -> Figures:
    began = time.perf_counter()
    rig.submit("small", graph("work"))
    job = VOLCANO_JOB.path(NAMESPACE, rig.next_job())
    started = time.perf_counter()
    rig.api.patch(JOB_FLOW.path(NAMESPACE, "small"), {"spec": {"flows": []}})
    until(lambda: not (found := rig.api.find(job)) or "deletionTimestamp" in found["metadata"], "the job's deletion")
    return {"ms to another namespace's job": (started - began) * 1000,
            "ms to cancel it": (time.perf_counter() - started) * 1000}


def quota(rig: Rig, size: int = 600) -> Figures:
    audit = Audit(rig.plane)
    other = crowd(rig, size, 10, full=True)
    time.sleep(3)
    figures = start_and_cancel(rig)
    time.sleep(27)
    refused = sum(code == 403 for code in audit.status_codes())
    blocked = sum("Blocked" in str(flow["status"].get("steps")) for flow in other.items(JOB_FLOW))
    return {**figures, "creates refused in the first 30 s": refused, "flows shown as Blocked by then": blocked}


def flood(rig: Rig, size: int = 9000) -> Figures:
    audit = Audit(rig.plane)
    crowd(rig, size, 1)
    began = time.perf_counter()
    until(lambda: any("/status" in write for write in audit.writes()), "a status")
    return {"ms from the start to the first status": (time.perf_counter() - began) * 1000, **start_and_cancel(rig)}


def stuck(rig: Rig, size: int = 5000) -> Figures:
    def add_pod(job: Json) -> None:
        labels = {"volcano.sh/job-name": name_of(job)}
        rig.api.create(other.path(POD), POD.new(name_of(job), metadata={"labels": labels}, **pod_template()))
        refusal = {"type": "PodScheduled", "status": "False", "message": "0/3 nodes are available"}
        rig.api.patch(f"{other.path(POD, name_of(job))}/status", {"status": {"conditions": [refusal]}})

    def all_say_why() -> bool:
        time.sleep(1)
        steps = rig.api.get(other.path(JOB_FLOW, "f0"))["status"]["steps"]
        return all(step.get("reason") == "Unschedulable" for step in steps)

    other = crowd(rig, 1, size)
    rig.wait_until_quiet()
    rig.operator.kill()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_pod, other.items(VOLCANO_JOB)))
    audit, began = Audit(rig.plane), time.perf_counter()
    rig.spawn_operator()
    until(all_say_why, "every step to say why it waits")
    seconds = time.perf_counter() - began
    time.sleep(30)
    return {"s from the start until all say why": seconds, "requests until 30 s later": len(audit.requests()),
            "peak MiB": rig.operator.memory_kib("VmHWM") / 1024, **start_and_cancel(rig)}


def heavy(rig: Rig, size: int = 100) -> Figures:
    idle = rig.operator.memory_kib("VmHWM")
    crowd(rig, size, 12, padding=300_000)
    time.sleep(10)
    return {"MiB above an idle operator": (rig.operator.memory_kib("VmHWM") - idle) / 1024, **start_and_cancel(rig)}
