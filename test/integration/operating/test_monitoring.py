"""The shipped alerts and dashboard, against promtool and the metrics that the operator really has."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from cluster import binaries
from cluster.api import LEASE
from cluster.operator_process import SYSTEM_NAMESPACE
from cluster.paths import CHART
from cluster.ports import reserve_port
from cluster.waiting import until
from integration.support.builders import graph
from integration.support.operators import http_get

MONITORING = CHART / "files" / "monitoring"
QUERIES = [target["expr"] for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]
           for target in panel["targets"]]


@pytest.mark.release_only
@pytest.mark.skipif(not binaries.is_installed("promtool"), reason="no promtool")
def test_each_alert_fires_when_it_should_and_each_panel_parses(tmp_path):
    rules = [{"record": f"r{n}", "expr": query.replace("$__rate_interval", "5m")} for n, query in enumerate(QUERIES)]
    (tmp_path / "panels.yaml").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    subprocess.run([binaries.find("promtool"), "check", "rules", MONITORING / "alerts.yaml", tmp_path / "panels.yaml"],
                   check=True)
    subprocess.run([binaries.find("promtool"), "test", "rules", Path(__file__).with_name("alerts-test.yaml")],
                   check=True)


def test_metrics_tell_namespaces_apart_and_all_that_is_queried_exists(namespace, operators):
    port = reserve_port()
    operator = operators.start("--bind-address=127.0.0.1", f"--metrics-port={port}", "--leader-elect",
                               f"--leader-elect-namespace={SYSTEM_NAMESPACE}")
    flow = namespace.submit(graph("a"))
    flow.run("a")
    flow.wait_for_states(a="Running")
    flow.fail("a")
    own = f'namespace="{namespace.name}"'
    expected = {f'jobflow_namespace_flows{{{own},phase="Failed"}} 1', f"jobflow_failed_attempts_total{{{own}}} 1",
                f"jobflow_step_wait_seconds_count{{{own}}} 1", f"jobflow_step_run_seconds_count{{{own}}} 1"}
    until(lambda: expected <= set(http_get(port, "/metrics")[1].splitlines()), "the flow to be counted")
    served = set(re.findall(r"^\w+", http_get(port, "/metrics")[1], re.MULTILINE))
    queries = " ".join(QUERIES) + (MONITORING / "alerts.yaml").read_text()
    assert set(re.findall(r"\b(?:jobflow|rest_client|process|leader_election)_\w+", queries)) <= served
    # Other tests expect no Lease on the shared plane.
    assert operator.terminate() == 0
    namespace.api.delete(LEASE.path(SYSTEM_NAMESPACE))
