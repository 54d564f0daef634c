"""`container` steps from end to end, under Kubernetes' own Job controller and a kubelet that takes no time."""

import queue
import statistics
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from benchmark.cost import cost_of
from benchmark.rig import LONGEST_SECONDS, NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster.api import BATCH_JOB, CALL_ERRORS, JOB_FLOW, POD, Json
from integration.support.builders import IMAGE, batch_job, graph, name_of, pod_template
from integration.support.job_pods import container

WAYS = ("Job", "Pod")


class InstantKubelet:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._created: queue.SimpleQueue[str] = queue.SimpleQueue()
        rig.plane.start_controller_manager(default_limits=True)
        threading.Thread(target=self._watch_pods, daemon=True).start()

    def _watch_pods(self) -> None:
        version = "0"
        with suppress(*CALL_ERRORS):
            while True:
                for event in self._rig.api.watch(POD.path(NAMESPACE), version, seconds=50):
                    version = event["object"]["metadata"]["resourceVersion"]
                    if event["type"] == "ADDED":
                        self._created.put(name_of(event["object"]))

    def next_pod(self) -> str:
        return self._created.get(timeout=LONGEST_SECONDS)

    def _report(self, pod: str, phase: str, containers: Json) -> None:
        self._rig.api.patch(f"{POD.path(NAMESPACE, pod)}/status", {"status": {"phase": phase, **containers}})

    def start(self, pod: str) -> None:
        self._report(pod, "Running", {**container("running"), "conditions": [{"type": "Ready", "status": "True"}]})

    def succeed(self, pod: str) -> None:
        self._report(pod, "Succeeded", container("terminated", exitCode=0, message="value=1"))

    def run_next(self, count: int, succeed: bool = True) -> None:
        def run(pod: str) -> None:
            self.start(pod)
            if succeed:
                self.succeed(pod)

        with ThreadPoolExecutor(4) as pool:
            tasks = [pool.submit(run, self.next_pod()) for _ in range(count)]
        for task in tasks:
            task.result()


def _submit(rig: Rig, name: str, steps: list[Json], run_as: str) -> None:
    flows = [{**step, "container": {"image": IMAGE, "command": ["true"]}} for step in steps]
    rig.api.create(JOB_FLOW.path(NAMESPACE), JOB_FLOW.new(name, spec={"flows": flows, "runAs": run_as}))


def _median_hop(kubelet: InstantKubelet, size: int, make_next: Callable[[int], object] = lambda number: None) -> float:
    """From a pod's success to the next pod, in ms. Each pod runs for a second, so the Job controller is at rest."""
    pod, hops = kubelet.next_pod(), []
    for number in range(1, size):
        kubelet.start(pod)
        time.sleep(1)
        began = time.perf_counter()
        kubelet.succeed(pod)
        make_next(number)
        pod = kubelet.next_pod()
        hops.append((time.perf_counter() - began) * 1000)
    return statistics.median(hops)


def pod_chain(rig: Rig, size: int = 12) -> Figures:
    kubelet, figures = InstantKubelet(rig), {}
    plain = graph(" ".join(f"s{n}:s{n - 1}" if n else "s0" for n in range(size)))
    passing = [{**step, "outputs": ["value"], "env": {"VALUE": f"$(steps.s{n - 1}.outputs.value)" if n else ""}}
               for n, step in enumerate(plain)]
    by_hand = {"Job": (BATCH_JOB, batch_job()), "Pod": (POD, pod_template())}
    for way in WAYS:
        def create(number: int, way: str = way) -> None:
            resource, body = by_hand[way]
            rig.api.create(resource.path(NAMESPACE), resource.new(f"by-hand-{number}", **body))

        for name, steps in (("plain", plain), ("output", passing)):
            _submit(rig, f"{name}-{way.lower()}", steps, way)
            figures[f"ms to the next pod, {way}, {name}"] = _median_hop(kubelet, size)
        create(0)
        figures[f"ms by hand, {way}"] = _median_hop(kubelet, size, create)
    return figures


def _cost_each_way(rig: Rig, steps: list[Json], flows: int, pods: int) -> Figures:
    def work(way: str) -> None:
        names = [f"{way.lower()}-{number}" for number in range(flows)]
        with ThreadPoolExecutor(1) as submitter:
            submitted = submitter.map(lambda name: _submit(rig, name, steps, way), names)
            kubelet.run_next(pods)
            list(submitted)
        for name in names:
            rig.wait_for_phase(name, "Succeed")

    kubelet = InstantKubelet(rig)
    # Pods go first, since the Job controller is still writing long after the last flow has ended.
    return {f"{label}, {way}": value for way in reversed(WAYS)
            for label, value in cost_of(rig, pods, lambda: work(way)).items()}


def pod_items(rig: Rig, size: int = 500) -> Figures:
    return _cost_each_way(rig, graph("work", work={"forEach": {"count": size}}), 1, size)


def pod_many(rig: Rig, size: int = 100) -> Figures:
    return _cost_each_way(rig, graph("a b:a c:b d:b e:c,d"), size, 5 * size)


def pod_hold(rig: Rig, size: int = 5000) -> Figures:
    kubelet = InstantKubelet(rig)
    for number in range(size // 5):
        _submit(rig, f"f{number}", graph("a b c d e"), "Pod")
        kubelet.run_next(5, succeed=False)
    rig.wait_until_quiet()
    return {"peak MiB": rig.operator.memory_kib("VmHWM") / 1024}
