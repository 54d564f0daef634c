"""Measures the operator. docs/internals/performance.md says what each workload and figure is."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmark.cost import cost_of
from benchmark.fan_out import items, preview, unapproved, upheaval
from benchmark.files import artifact_requests, bucket_large, bucket_small, handover, helper_overhead
from benchmark.history import edits, failing_items, failing_schedule
from benchmark.locks import lock_line
from benchmark.pods import pod_chain, pod_hold, pod_items, pod_many
from benchmark.rig import NAMESPACE, Rig
from benchmark.schedules import schedules
from benchmark.tenants import Figures, flood, heavy, quota, stuck
from benchmark.trees import sub_flow, tree
from benchmark.web_view import ui
from cluster.api import VOLCANO_JOB, Json
from cluster.control_plane import ControlPlane
from cluster.webhook import RESOLVE_SERVICES_BY_NAME
from integration.support.audit import Audit
from integration.support.builders import graph, volcano_job


def chains(steps: int, side_by_side: int) -> list[Json]:
    return graph(" ".join(f"s{n}" if n < side_by_side else f"s{n}:s{n - side_by_side}" for n in range(steps)))


def fan(steps: int) -> list[Json]:
    middle = [f"s{n}" for n in range(1, steps - 1)]
    return graph(" ".join(["s0", *(f"{name}:s0" for name in middle), "end:" + ",".join(middle)]))


def define_templates(rig: Rig, steps: list[Json]) -> None:
    """One for each step, as Volcano's manifests have."""
    for step in steps:
        rig.define(step["name"])
    rig.wait_until_quiet()


def play_jobs(rig: Rig, steps: list[Json], flows: int, phases: Sequence[str], phase_seconds: float = 0) -> None:
    """Returns when every job has gone through the phases, and every flow has followed."""
    def play(job: str) -> None:
        for phase in phases:
            time.sleep(phase_seconds)
            rig.set_phase(job, phase)

    def submit_all() -> None:
        for number in range(flows):
            rig.submit(f"f{number}", steps)

    with ThreadPoolExecutor(11 if phase_seconds else 5) as pool:
        tasks = [pool.submit(submit_all), *(pool.submit(play, rig.next_job()) for _ in range(flows * len(steps)))]
    for done in tasks:
        done.result()
    for number in range(flows):
        rig.wait_for_phase(f"f{number}", "Succeed" if "Completed" in phases else "Running")


def cost_per_step(rig: Rig, steps: list[Json], flows: int = 1, phase_seconds: float = 0) -> Figures:
    define_templates(rig, steps)
    return cost_of(rig, flows * len(steps),
                   lambda: play_jobs(rig, steps, flows, ["Running", "Completed"], phase_seconds))


def chain(rig: Rig, size: int = 100) -> Figures:
    def complete_and_await_next(job: str, create_by_hand: str = "") -> tuple[str, float]:
        time.sleep(0.1)
        began = time.perf_counter()
        rig.set_phase(job, "Completed")
        if create_by_hand:
            rig.api.create(VOLCANO_JOB.path(NAMESPACE), VOLCANO_JOB.new(create_by_hand, **volcano_job()))
        return rig.next_job(), (time.perf_counter() - began) * 1000

    steps = chains(size, 1)
    define_templates(rig, steps)
    rig.api.create(VOLCANO_JOB.path(NAMESPACE), VOLCANO_JOB.new("by-hand-0", **volcano_job()))
    by_hand = rig.next_job()
    rig.submit("chain", steps)
    by_operator = rig.next_job()
    hops, floors = [], []
    for number in range(1, size):
        by_operator, hop = complete_and_await_next(by_operator)
        by_hand, floor = complete_and_await_next(by_hand, f"by-hand-{number}")
        hops.append(hop)
        floors.append(floor)
    return {"ms to the next job": statistics.median(hops), "ms by hand": statistics.median(floors)}


def many(rig: Rig, size: int = 200) -> Figures:
    return cost_per_step(rig, graph("a b:a c:b d:b e:c,d"), flows=size)


def wide(rig: Rig, size: int = 1000) -> Figures:
    return cost_per_step(rig, fan(size))


def lanes(rig: Rig, size: int = 1000) -> Figures:
    return cost_per_step(rig, chains(size, 10), phase_seconds=0.15)


def hold(rig: Rig, size: int = 5000) -> Figures:
    steps = chains(5, 5)
    define_templates(rig, steps)
    play_jobs(rig, steps, size // len(steps), ["Running"])
    rig.wait_until_quiet()
    peak = rig.operator.memory_kib("VmHWM")
    rig.operator.kill()
    audit = Audit(rig.plane)
    rig.start_operator()
    return {"peak MiB": peak / 1024, "writes after a restart": len(audit.writes()),
            "peak MiB after a restart": rig.operator.memory_kib("VmHWM") / 1024}


def overtake(rig: Rig, size: int = 5000) -> Figures:
    rig.submit("large", [{"name": f"s{n}", "template": "work"} for n in range(size)])
    for _ in range(size // 10):
        rig.next_job()
    began = time.perf_counter()
    rig.submit("small", graph("work"))
    passed = sum(1 for _ in iter(rig.next_job, "small-work"))
    return {"ms to the small flow's job": (time.perf_counter() - began) * 1000, "large flow's jobs meanwhile": passed}


WORKLOADS: dict[str, Callable[..., Figures]] = {
    workload.__name__: workload
    for workload in (chain, many, wide, lanes, hold, overtake, items, upheaval, preview, unapproved, schedules, ui,
                     quota, flood, stuck, heavy, handover, artifact_requests, bucket_large, bucket_small,
                     helper_overhead, lock_line, pod_chain, pod_items, pod_many, pod_hold, failing_items, edits,
                     failing_schedule, sub_flow, tree)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), metavar="NAME[=SIZE]")
    for wanted in parser.parse_args().workloads:
        name, *size = wanted.split("=", 1)
        if name not in WORKLOADS or not all(map(str.isdigit, size)):
            parser.error(f"{wanted} is not NAME or NAME=SIZE, with a name among {', '.join(WORKLOADS)}")
        with ControlPlane([RESOLVE_SERVICES_BY_NAME]) as plane:
            rig = Rig(plane, webhook=name == "preview")
            try:
                figures = WORKLOADS[name](rig, *map(int, size))
            finally:
                rig.operator.kill()
        print(wanted, *(f"  {value:8.2f}  {label}" for label, value in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
