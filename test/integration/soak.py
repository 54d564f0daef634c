"""Memory stays flat over 20,000 flows. That takes many minutes, so only `make soak` runs it."""

from concurrent.futures import ThreadPoolExecutor

from cluster.api import JOB_FLOW, VOLCANO_JOB
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.namespace import Namespace

ROUNDS = 40
FLOWS_PER_ROUND = 500
WARM_UP_ROUNDS = 5


def create_and_delete_flows(namespace: Namespace, prefix: str) -> None:
    def create(number: int) -> None:
        namespace.create(JOB_FLOW, f"{prefix}-{number}", spec={"flows": graph("a")})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, range(FLOWS_PER_ROUND)))
    until(lambda: all("state" in flow["status"] for flow in namespace.items(JOB_FLOW)), "every flow to start", 300)
    namespace.api.delete(namespace.path(JOB_FLOW))
    until(lambda: not namespace.items(VOLCANO_JOB), "the jobs to be collected", 300)


def test_memory_stays_flat(namespace, operator):
    namespace.job_log.close()
    namespace.define("a")
    sizes = []
    for number in range(ROUNDS):
        create_and_delete_flows(namespace, f"round-{number}")
        sizes.append(operator.memory_kib("VmRSS"))
        print(f"{(number + 1) * FLOWS_PER_ROUND} flows: {sizes[-1]} KiB")
    assert sizes[-1] <= 1.1 * max(sizes[:WARM_UP_ROUNDS])
