"""Many steps that wait for one lock."""

import statistics
import time

from benchmark.rig import QUIET_SECONDS, Rig
from benchmark.tenants import Figures
from integration.support.audit import Audit

STEPS_IN_A_FLOW = 10
HOPS = 30


def lock_line(rig: Rig, size: int = 1000) -> Figures:
    """Releases of the lock take turns with the hops of a chain that has none."""
    def complete_and_await_next(job: str) -> tuple[str, float]:
        time.sleep(0.3)
        began = time.perf_counter()
        rig.set_phase(job, "Completed")
        following = rig.next_job()
        return following, (rig.created_at[following] - began) * 1000

    hops = min(size, HOPS)
    rig.submit("chain", [{"name": f"s{n}", "template": "work", "dependsOn": {"targets": [f"s{n - 1}"] if n else []}}
                         for n in range(hops + 1)])
    in_chain = rig.next_job()
    steps = [{"name": f"s{n}", "template": "work", "locks": [{"name": "one"}]} for n in range(size + 1)]
    for first in range(0, len(steps), STEPS_IN_A_FLOW):
        rig.submit(f"locked-{first}", steps[first:first + STEPS_IN_A_FLOW])
    holder = rig.next_job()
    rig.wait_until_quiet()
    idle = Audit(rig.plane)
    time.sleep(4 * QUIET_SECONDS)
    idle_writes = len(idle.writes())

    releases, plain = [], []
    for _ in range(hops):
        holder, release = complete_and_await_next(holder)
        in_chain, hop = complete_and_await_next(in_chain)
        releases.append(release)
        plain.append(hop)
    if rig.jobs_not_taken():
        raise RuntimeError("the lock has let in more than one step")
    release, hop = statistics.median(releases), statistics.median(plain)
    return {"writes while idle": idle_writes, "ms from a release to the next job": release, "ms for a plain hop": hop,
            "times a plain hop": release / hop, "peak MiB": rig.operator.memory_kib("VmHWM") / 1024}
