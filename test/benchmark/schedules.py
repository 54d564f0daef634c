"""Many schedules that fall on the same second."""

import time
from collections import Counter

from benchmark.rig import NAMESPACE, Rig
from benchmark.tenants import Figures
from cluster.api import CRON_JOB_FLOW, JOB_FLOW
from cluster.operator_process import SYSTEM_NAMESPACE, operator_kubeconfig, spawn_operator
from cluster.waiting import until
from integration.support.audit import Audit


def schedules(rig: Rig, size: int = 1000) -> Figures:
    """The leader is killed once a third of the flows exist. Their steps are suspended, so no job is made."""
    def flows() -> int:
        listing = rig.api.get(f"{JOB_FLOW.path(NAMESPACE)}?limit=1")
        return len(listing["items"]) + int(listing["metadata"].get("remainingItemCount", 0))

    rig.operator.kill()
    flags = [f"--kubeconfig={operator_kubeconfig(rig.plane)}", "--leader-elect",
             f"--leader-elect-namespace={SYSTEM_NAMESPACE}"]
    leader = spawn_operator(rig.plane, flags)
    try:
        due = (int(time.time()) + 20 + size // 25) // 60 * 60 + 60
        spec = {"schedule": time.strftime("%M %H * * *", time.gmtime(due)),
                "flowTemplate": {"spec": {"suspend": True, "flows": [{"name": "work"}]}}}
        for number in range(size):
            rig.api.create(CRON_JOB_FLOW.path(NAMESPACE), CRON_JOB_FLOW.new(f"s{number}", spec=spec))
        rig.operator = spawn_operator(rig.plane, flags)
        rig.wait_until_quiet()
        idle = Audit(rig.plane)
        time.sleep(max(due - time.time() - 1, 0))
        idle_writes = [write for write in idle.writes() if "/leases" not in write]
        audit = Audit(rig.plane)
        until(lambda: flows() >= size // 3, "a third of the flows", 120)
    finally:
        leader.kill()
    until(lambda: flows() >= size, "all flows", 300)
    seconds = time.time() - due
    rig.wait_until_quiet()
    owners = Counter(flow["metadata"]["ownerReferences"][0]["name"] for flow in rig.api.items(JOB_FLOW.path(NAMESPACE)))
    creates = sum(write.startswith("create") and "/jobflows" in write for write in audit.writes())
    return {"schedules with exactly one flow": sum(count == 1 for count in owners.values()),
            "creates that were sent": creates, "seconds until all exist": seconds,
            "writes while idle": len(idle_writes), "peak MiB": rig.operator.memory_kib("VmHWM") / 1024}
