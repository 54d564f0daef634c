"""The node itself: it does what the demo's node imitates, and it is sealed in."""

from contextlib import closing

from cluster.pod_listener import PodListener
from integration.support.kubelet_contract import KubeletContract, container, create_pod
from integration.support.pods import log_of, wait_for_pod_phase
from node.vm.machine import API_SERVER_ADDRESS, API_SERVER_PORT, HOST_ADDRESS


class TestRealKubelet(KubeletContract):
    pass


def test_the_guest_reaches_the_api_server_but_no_other_port_of_the_host(namespace):
    with closing(PodListener("127.0.0.1")) as listener:
        targets = (f"{API_SERVER_ADDRESS} {API_SERVER_PORT}", f"{HOST_ADDRESS} {listener.port}")
        script = "; ".join(f"nc -w 5 {target} -e true 2>/dev/null && echo open || echo shut" for target in targets)
        create_pod(namespace, container("main", script), hostNetwork=True)
        wait_for_pod_phase(namespace, "pod", "Succeeded")
    assert log_of(namespace, "pod").split() == ["open", "shut"]
