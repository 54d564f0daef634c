"""kubectl jobflow list, and the flags that every command takes."""

from cluster.api import JOB_FLOW
from cluster.operator_process import operator_kubeconfig
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.plugin import Plugin


def test_list_tells_apart_what_the_phase_does_not(namespace, operator):
    namespace.submit(graph("a"), "running", metadata={"labels": {"team": "vision"}}).run("a")
    namespace.submit(graph("a"), "failed").fail("a")
    namespace.submit(graph("a", a={"template": "missing"}), "blocked")
    namespace.submit(graph("a"), "suspended", suspend=True)
    namespace.submit(graph("a"), "stopped", stop=True)
    namespace.submit(graph("a", a={"approval": "Required"}), "waitingforapproval")
    namespace.submit(graph("a:a"), "invalid")
    plugin = Plugin(namespace)
    until(lambda: all(flow["status"].lower() == flow["name"] for flow in plugin.json("list")["flows"]), "each status")

    def names(*flags: str) -> list[str]:
        return [line.rpartition("/")[2] for line in plugin.run("list", "-o", "name", *flags).stdout.split()]

    assert names("-l", "team=vision") == ["running"]
    assert names("--phase", "failed") == ["failed", "stopped"]
    assert names("--phase", "Blocked") == ["blocked"]
    assert "--phase" in plugin.error("list", "--phase", "Done")
    rows = [line.split() for line in plugin.run("list", "-A", "-o", "wide").stdout.splitlines()]
    assert rows[0] == ["NAMESPACE", "NAME", "STATUS", "PROGRESS", "STARTED", "DURATION", "STEPS"]
    assert any(row[:3] == [namespace.name, "blocked", "Blocked"] and "TemplateNotFound:" in row for row in rows)
    selected = namespace.api.items(f"{namespace.path(JOB_FLOW)}?fieldSelector=status.state.phase=Failed")
    assert [flow["metadata"]["name"] for flow in selected] == ["failed", "stopped"]


def test_a_command_acts_as_another_user(namespace):
    plugin = Plugin(namespace)
    assert 'User "nobody" cannot list' in plugin.error("list", "--as=nobody")
    assert "No flows found" in plugin.run("list", "--as=nobody", "--as-group=system:masters").stderr
    assert "control characters" in plugin.error("list", "--as=a\r\nImpersonate-Group: system:masters")


def test_a_request_takes_no_longer_than_its_timeout(namespace, proxy):
    proxy.hold_replies("jobflows")
    plugin = Plugin(namespace, operator_kubeconfig(namespace.plane, proxy.port))
    assert "no answer" in plugin.error("get", "flow", "--request-timeout=1")
    assert "no duration" in plugin.error("get", "flow", "--request-timeout=soon")
