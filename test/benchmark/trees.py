"""What sub-flows cost."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmark.fan_out import sweep
from benchmark.rig import NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster.api import JOB_FLOW_TEMPLATE, Json
from integration.support.audit import Audit
from integration.support.builders import graph


def _chain(size: int, fields: Json) -> list[Json]:
    return [{**step, **fields} for step in graph(" ".join(f"s{n}:s{n - 1}" if n else "s0" for n in range(size)))]


def sub_flow(rig: Rig, size: int = 60) -> Figures:
    """A chain in which every other step is a sub-flow of one step, against one of plain steps."""
    def run(name: str, steps: list[Json]) -> tuple[list[float], int]:
        audit, hops = Audit(rig.plane), []
        rig.submit(name, steps)
        job = rig.next_job()
        for _ in range(size - 1):
            time.sleep(0.1)
            began = time.perf_counter()
            rig.set_phase(job, "Completed")
            job = rig.next_job()
            hops.append((time.perf_counter() - began) * 1000)
        rig.set_phase(job, "Completed")
        rig.wait_for_phase(name, "Succeed")
        rig.wait_until_quiet()
        return hops, len(audit.status_codes())

    plain = _chain(size, {"template": "work"})
    nested = _chain(size, {"flow": {"spec": {"flows": graph("work")}}})
    plain_hops, plain_requests = run("plain", plain)
    mixed_hops, mixed_requests = run("mixed", [(plain if n % 2 else nested)[n] for n in range(size)])
    return {"ms from a child's job to its parent's next": statistics.median(mixed_hops[::2]),
            "ms into a child": statistics.median(mixed_hops[1::2]), "ms of a plain hop": statistics.median(plain_hops),
            "more requests for a sub-flow": (mixed_requests - plain_requests) / (size / 2)}


def tree(rig: Rig, size: int = 20_000) -> Figures:
    """Runs `size` items of 100 children with 10,000 each. All the children are live."""
    spec = sweep(10_000)
    spec["flows"][0]["forEach"]["parallelism"] = 2
    rig.api.create(JOB_FLOW_TEMPLATE.path(NAMESPACE), JOB_FLOW_TEMPLATE.new("sweep", spec=spec))
    began = time.perf_counter()
    rig.submit("tree", [{"name": "part", "forEach": {"count": 100, "parallelism": 100}, "flow": {"template": "sweep"}}])
    first = rig.next_job()
    started = time.perf_counter() - began
    with ThreadPoolExecutor(4) as pool:
        tasks = [pool.submit(rig.set_phase, rig.next_job() if done else first, "Completed") for done in range(size)]
    for task in tasks:
        task.result()
    return {"seconds to the first job": started, "items per second": size / (time.perf_counter() - began),
            "peak MiB": rig.operator.memory_kib("VmHWM") / 1024}
