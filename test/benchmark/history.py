"""The workloads that make the most history. Each log is as long as one that is saved can be."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

from benchmark.rig import LONGEST_SECONDS, NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster.api import CRON_JOB_FLOW, HISTORY_ENTRY, JOB_FLOW, POD, VOLCANO_JOB
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.fake_kubelet import FakeKubelet
from integration.support.namespace import Namespace

LOG = ("x" * 99 + "\n") * 200


def _kubelet(rig: Rig) -> FakeKubelet:
    return FakeKubelet(Namespace(rig.plane, NAMESPACE))


def _fail_with_log(rig: Rig, kubelet: FakeKubelet, job: str) -> None:
    kubelet.run_pod(VOLCANO_JOB.new(job), job, main=LOG)
    kubelet.report(job, "Failed", main=1)
    rig.set_phase(job, "Failed")


def _figures(rig: Rig) -> Figures:
    rig.wait_until_quiet()
    entries = rig.api.items(HISTORY_ENTRY.path(NAMESPACE))
    return {"entries": len(entries), "MiB of history": sum(len(json.dumps(entry)) for entry in entries) / (1 << 20),
            "peak MiB": rig.operator.memory_kib("VmHWM") / 1024}


def failing_items(rig: Rig, size: int = 10_000) -> Figures:
    """Pods that have been read are deleted: a server that lists from etcd would scan them all for each failure."""
    pods_kept = 200
    step = {"name": "work", "forEach": {"count": size, "parallelism": 100}}
    spec = {"flows": [step], "failurePolicy": {"action": "Continue"}}
    with _kubelet(rig) as kubelet:
        rig.api.create(JOB_FLOW.path(NAMESPACE), JOB_FLOW.new("sweep", spec=spec))
        jobs, tasks = [], []
        with ThreadPoolExecutor(4) as pool:
            for number in range(size):
                jobs.append(rig.next_job())
                tasks.append(pool.submit(_fail_with_log, rig, kubelet, jobs[number]))
                if number >= pods_kept:
                    tasks.append(pool.submit(rig.api.delete, POD.path(NAMESPACE, jobs[number - pods_kept])))
        for task in tasks:
            task.result()
        rig.wait_for_phase("sweep", "Failed")
        return _figures(rig)


def edits(rig: Rig, size: int = 1000) -> Figures:
    """Of a spec of 100 KiB."""
    path = JOB_FLOW.path(NAMESPACE, "edited")
    spec = {"flows": graph("work"), "suspend": True, "params": {f"p{n}": "x" * 1000 for n in range(100)}}
    rig.api.create(JOB_FLOW.path(NAMESPACE), JOB_FLOW.new("edited", spec=spec))
    for generation in range(1, size + 1):
        until(lambda: rig.api.get(path).get("status", {}).get("observedGeneration") == generation,
              "the operator to see the edit", LONGEST_SECONDS)
        rig.api.patch(path, {"spec": {"params": {"edit": str(generation)}}})
    return _figures(rig)


def failing_schedule(rig: Rig, size: int = 1500) -> Figures:
    """A schedule has a flow a minute at most. So 60 of them fail together, and a TTL stands in for the others."""
    template = {"spec": {"flows": graph("work")}}
    scheduled = 60
    with _kubelet(rig) as kubelet:
        for number in range(scheduled):
            rig.api.create(CRON_JOB_FLOW.path(NAMESPACE),
                           CRON_JOB_FLOW.new(f"s{number}", spec={"schedule": "* * * * *", "flowTemplate": template}))
        began = time.monotonic()
        for number in range(size):
            rig.api.create(JOB_FLOW.path(NAMESPACE),
                           JOB_FLOW.new(f"f{number}", spec={**template["spec"], "ttlSecondsAfterFinished": 0}))
            _fail_with_log(rig, kubelet, rig.next_job())
            while rig.jobs_not_taken():
                _fail_with_log(rig, kubelet, rig.next_job())
        rate = size / (time.monotonic() - began)
        rig.api.delete(CRON_JOB_FLOW.path(NAMESPACE))
        return {"failed flows per second": rate, **_figures(rig)}
