"""What a piece of work costs the operator, the API server and etcd."""

import time
from collections.abc import Callable

from benchmark.rig import Rig
from benchmark.tenants import Figures
from integration.support.audit import Audit


def cost_of(rig: Rig, total: int, work: Callable[[], None]) -> Figures:
    def meters() -> list[float]:
        return [rig.operator.cpu_seconds(), rig.plane.apiserver.cpu_seconds(), rig.plane.etcd_bytes_received()]

    audit, before, began = Audit(rig.plane), meters(), time.monotonic()
    work()
    seconds = time.monotonic() - began
    rig.wait_until_quiet()
    operator_cpu, server_cpu, etcd_bytes = (now - then for now, then in zip(meters(), before))
    codes = audit.status_codes()
    return {"steps per second": total / seconds,
            "requests per step": len(codes) / total,
            "refused requests per step": sum(code >= 400 for code in codes) / total,
            "KiB sent to etcd per step": etcd_bytes / 1024 / total,
            "CPU ms per step": operator_cpu * 1000 / total,
            "CPU, % of the API server's": 100 * operator_cpu / server_cpu,
            "peak MiB": rig.operator.memory_kib("VmHWM") / 1024}
