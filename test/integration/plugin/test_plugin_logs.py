"""kubectl jobflow logs, through the API server to a fake kubelet."""

import pytest

from cluster.api import POD
from cluster.waiting import until
from integration.support.builders import QUICK_RETRY, graph
from integration.support.fake_kubelet import FakeKubelet
from integration.support.plugin import Plugin


@pytest.fixture
def kubelet(namespace):
    with FakeKubelet(namespace) as kubelet:
        yield kubelet


def test_logs_prints_the_containers_of_one_attempt(namespace, operator, kubelet):
    flow = namespace.submit(graph("a b:a"), retryPolicy=QUICK_RETRY)
    plugin = Plugin(namespace)
    flow.wait_for_states(a="Pending")
    assert "has no pods" in plugin.error("logs", "flow", "a")
    assert "has not run" in plugin.error("logs", "flow", "b")
    assert 'has no step "x"' in plugin.error("logs", "flow", "x")

    kubelet.run_pod(flow.job("a"), "first", main="failing\x1b[2J\n")
    namespace.api.patch(f"{namespace.path(POD, 'first')}/status", {"status": {"phase": "Failed"}})
    flow.fail("a")
    kubelet.run_pod(flow.job("a", 2), "second", main="one\ntwo\n", helper="ready")
    flow.wait_for_step("a", attempt=2)
    assert plugin.run("logs", "flow", "a").stdout == "[second/main] one\n[second/main] two\n[second/helper] ready\n"
    assert plugin.run("logs", "flow", "a", "-c", "main", "--tail=1").stdout == "two\n"
    assert plugin.run("logs", "flow", "a", "--attempt=1").stdout == "failing\x1b[2J\n"
    assert plugin.on_terminal("logs", "flow", "a", "--attempt=1") == "failing\\x1b[2J\r\n"


def test_follow_waits_for_the_step_takes_in_late_pods_and_ends_with_the_job(namespace, operator, kubelet):
    flow = namespace.submit(graph("a b:a"))
    with Plugin(namespace).started("logs", "flow", "b", "-f") as logs:
        until(lambda: "waiting for it to start" in logs.log(), "the plugin to wait")
        flow.finish("a")
        for pod in ("early", "late"):
            kubelet.run_pod(flow.job("b"), pod, main=f"{pod} speaks\n")
            until(lambda: f"{pod} speaks\n" in logs.log(), f"the log of {pod}")
        kubelet.exit_containers()
        flow.finish("b")
        assert logs.wait() == 0
        assert logs.log().count("bye\n") == 2
