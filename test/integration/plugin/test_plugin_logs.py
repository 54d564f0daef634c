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


def test_logs_shows_the_helpers_containers_only_by_what_they_print(namespace, operator, kubelet):
    flow = namespace.submit(graph("quiet loud"))
    for step, complaint in (("quiet", ""), ("loud", "refused\n")):
        kubelet.run_pod(flow.job(step), step, main="works\n\njobflow-output n text\n", **{"jobflow-upload": complaint})
    flow.wait_for_states(quiet="Pending", loud="Pending")
    assert Plugin(namespace).run("logs", "flow", "quiet").stdout == "works\n"
    assert Plugin(namespace).run("logs", "flow", "loud").stdout == "works\n[loud/jobflow-upload] refused\n"


def test_logs_without_a_step_follows_them_all_until_the_flow_ends(namespace, operator, kubelet):
    flow = namespace.submit(graph("a b:a"))
    kubelet.run_pod(flow.job("a"), "first", main="one\n")
    with Plugin(namespace).started("logs", "flow", "-f") as logs:
        flow.finish("a")
        kubelet.run_pod(flow.job("b"), "second", main="two\n")
        until(lambda: "[b second/main] two\n" in logs.log(), "the log of b")
        kubelet.exit_containers()
        flow.finish("b")
        assert logs.wait() == 0
    assert Plugin(namespace).run("logs", "flow").stdout == "[a first/main] one\n[b second/main] two\n"


def test_get_shows_a_sidecar_that_outlives_its_work_and_the_end_of_a_failed_log(namespace, operator, kubelet):
    flow = namespace.submit(graph("a"))
    log = "".join(f"line {number}\n" for number in range(30)) + "5%\r99%\r\n\x1b[2Jboom"
    kubelet.run_pod(flow.job("a"), "pod", main=log, proxy="serving\n")
    status = f"{namespace.path(POD, 'pod')}/status"
    ended = {"name": "main", "state": {"terminated": {"exitCode": 42, "reason": "Error"}}}
    namespace.api.patch(status, {"status": {"containerStatuses": [ended, {"name": "proxy", "state": {"running": {}}}]}})
    flow.wait_for_states(a="Pending")
    rows = [line.split() for line in Plugin(namespace).run("get", "flow", "-o", "wide").stdout.splitlines()]
    assert ["a", "pod", "Running", namespace.name, "proxy", "main", "(Error)"] in rows

    namespace.api.patch(status, {"status": {"phase": "Failed"}})
    flow.fail("a")
    flow.wait_for_phase("Failed")
    shown = Plugin(namespace).run("get", "flow").stdout
    assert "exit code 42" in shown and "kubectl jobflow retry flow" in shown
    assert "(pod/main):\n  line 22\n" in shown and "  line 29\n  99%\n  \\x1b[2Jboom\n" in shown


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


def test_the_logs_of_a_flow_leave_out_the_old_run_of_a_step_that_is_now_skipped(namespace, operator, kubelet):
    only_if_full = [{"value": "$(params.mode)", "operator": "In", "values": ["full"]}]
    steps = graph("a b", b={"if": only_if_full, "env": {"MODE": "$(params.mode)"}})
    flow = namespace.submit(steps, params={"mode": "full"})
    for step in "ab":
        kubelet.run_pod(flow.job(step), step, main=f"from {step}\n")
    flow.finish("b")
    flow.wait_for_states(b="Succeeded")
    assert "from b" in Plugin(namespace).run("logs", "flow").stdout
    flow.edit(params={"mode": "quick"})
    flow.wait_for_states(b="Skipped")
    assert Plugin(namespace).run("logs", "flow").stdout == "[a a/main] from a\n"
