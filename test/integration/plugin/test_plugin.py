"""kubectl jobflow: get, graph, suspend, resume and lint, and the habits that all commands share."""

import json

import pytest

from cluster.api import JOB_FLOW, JOB_TEMPLATE, Json
from cluster.operator_process import service_account_token
from cluster.paths import EXAMPLES
from cluster.ports import reserve_port
from cluster.waiting import until
from integration.support.builders import graph, waits
from integration.support.plugin import Plugin, flow_file


def test_get_and_graph_show_the_steps_in_dependency_order(namespace, operator):
    flow = namespace.submit(graph("c:b b:a a"))
    flow.finish("a")
    flow.run("b")
    flow.wait_for_states(b="Running")
    plugin = Plugin(namespace)

    text = namespace.kubectl("jobflow", "get", "jobflow/flow").stdout
    rows = [line.split() for line in text.splitlines()[-3:]]
    assert [row[1:3] for row in rows] == [["a", "Succeeded"], ["b", "Running"], ["c", "Waiting"]]
    assert "1/3" in text and "Waits for b" in text
    assert [(step["name"], step["attempt"], step.get("job")) for step in plugin.json("get", "flow")["steps"]] == [
        ("a", 1, "flow-a"), ("b", 1, "flow-b"), ("c", 0, None)]
    assert '  s1("b<br>Running"):::running\n' in plugin.run("graph", "flow").stdout
    assert "  s1 -> s2;\n" in plugin.run("graph", "flow", "-o", "dot").stdout


def test_colour_appears_only_on_a_terminal_and_never_with_no_color(namespace):
    namespace.submit(graph("a"))
    plugin = Plugin(namespace)
    assert "\x1b[1m" in plugin.on_terminal("get", "flow")
    assert "\x1b" not in plugin.on_terminal("get", "flow", NO_COLOR="1")
    assert "\x1b" not in plugin.run("get", "flow").stdout


def test_a_jobs_message_cannot_steer_the_terminal(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.set_job_phase("a", "Failed", state={"phase": "Failed", "message": "oops\x1b[2J"})
    flow.wait_for_phase("Failed")
    shown = Plugin(namespace).on_terminal("get", "flow")
    assert "oops" in shown and "\x1b[2J" not in shown


@pytest.mark.parametrize("phase, state, status", [("Completed", "Succeeded", 0), ("Failed", "Failed", 1)])
def test_watch_follows_a_flow_and_exits_with_its_outcome(namespace, operator, phase, state, status):
    flow = namespace.submit(graph("a"))
    plugin = Plugin(namespace)
    with plugin.started("get", "flow", "--watch", "--log-url=https://logs.test/$(job)") as watch:
        until(watch.log, "the first view")
        flow.set_job_phase("a", phase)
        assert watch.wait() == status
        assert f" a {state} after " in watch.log() and "https://logs.test/flow-a" in watch.log()
    plugin.run("get", "flow", "--watch", status=status)


def test_watch_does_not_call_an_invalid_edit_of_a_finished_flow_a_success(namespace, operator):
    flow = namespace.submit(graph("a"))
    flow.finish("a")
    flow.wait_for_phase("Succeed")
    flow.edit(graph("a b:missing"))
    assert 'Not found: "missing"' in Plugin(namespace).run("get", "flow", "--watch", status=1).stdout


def test_watch_gives_up_at_its_timeout_and_when_the_flow_is_deleted(namespace):
    flow = namespace.submit(graph("a"))
    plugin = Plugin(namespace)
    shown = plugin.on_terminal("get", "flow", "--watch", "--timeout=100ms")
    assert "\x1b[H" in shown and "has not ended in time" in shown
    with plugin.started("get", "flow", "--watch") as watch:
        until(watch.log, "the first view")
        namespace.api.delete(flow.path)
        assert watch.wait() == 1
        assert 'jobflow "flow" was deleted' in watch.log()


def test_suspend_holds_a_flow_through_an_apply_until_resume(namespace, operator):
    file = flow_file(graph("a b:a"))
    namespace.define_missing(graph("a b"))
    namespace.kubectl("apply", "-f", "-", stdin=file)
    flow, plugin = namespace.flow("flow"), Plugin(namespace)
    flow.job("a")
    assert plugin.run("suspend", "flow").stdout == "jobflow.flow.volcano.sh/flow suspended\n"
    managers = [entry["manager"] for entry in flow.get()["metadata"]["managedFields"]
                if "f:suspend" in entry["fieldsV1"].get("f:spec", {})]
    assert managers == ["jobflow"], "Flux undoes the writes of managers named kubectl*"
    assert "already suspended" in plugin.run("suspend", "flow").stdout
    namespace.kubectl("apply", "-f", "-", stdin=file)
    flow.wait_for_condition("Suspended")
    flow.finish("a")
    flow.wait_for_step("b", reason="FlowSuspended")
    assert plugin.run("resume", "flow").stdout == "jobflow.flow.volcano.sh/flow resumed\n"
    flow.assert_ran("a b")


@pytest.mark.install("stock")
def test_on_the_stock_crd_reading_works_and_writing_says_why_it_cannot(namespace, operator):
    flow = namespace.submit(graph("a b:a"))
    flow.fail("a")
    plugin = Plugin(namespace)
    plugin.run("get", "flow", "--watch", status=1)
    assert [step["state"] for step in plugin.json("get", "flow")["steps"]] == ["Failed", "Skipped"]
    plan = plugin.json("plan", "-f", "-", stdin=flow_file(graph("a b:a c")))
    assert [step["action"] for step in plan["flows"][0]["steps"]] == ["keep", "keep", "add"]
    too_large = flow_file(graph(" ".join(f"s{number}" for number in range(2000))))
    assert "must fit in an annotation" in plugin.error("plan", "-f", "-", stdin=too_large)
    assert "stock JobFlow CRD" in plugin.error("retry", "flow")
    assert "stock JobFlow CRD" in plugin.error("suspend", "flow")


def test_kubernetes_edit_role_is_enough(namespace, operator):
    namespace.kubectl("create", "serviceaccount", "user")
    namespace.kubectl("create", "rolebinding", "user", "--clusterrole=edit", f"--serviceaccount={namespace.name}:user")
    token = service_account_token(namespace.plane, namespace.name, "user")
    plugin = Plugin(namespace, namespace.plane.write_kubeconfig({"token": token}))
    flow = namespace.submit(graph("a"))
    flow.wait_for_states(a="Pending")
    until(lambda: plugin.run("get", "flow", status=None).returncode == 0, "the role to take effect")

    # That role knows nothing of Volcano's Jobs.
    done = plugin.run("plan", "-f", "-", stdin=flow_file(graph("a", a={"rerun": 1})))
    assert "cancels job flow-a" in done.stdout and "status alone" in done.stderr
    plugin.run("retry", "flow", "a")
    flow.assert_ran("a a")


def test_a_flow_of_a_thousand_steps_fits_on_a_screen(namespace, operator):
    namespace.define("shared")
    steps = graph("s0 " + " ".join(f"s{n + 1}:s{n}" for n in range(999)))
    for step in steps:
        step["template"] = "shared"
    namespace.create(JOB_FLOW, "flow", spec={"flows": steps})
    flow, plugin = namespace.flow("flow"), Plugin(namespace)
    flow.finish("s0")
    flow.wait_for_states(s1="Pending")
    lines = plugin.run("get", "flow").stdout.splitlines()
    assert len(lines) == 50 and "--all lists them" in lines[-1]
    assert len(plugin.json("get", "flow")["steps"]) == 1000
    steps[0]["rerun"] = 1
    assert "not listed: 998 to keep" in plugin.run("plan", "-f", "-", stdin=flow_file(steps)).stdout


def test_lint_and_graph_read_files_with_no_cluster(namespace, tmp_path):
    plugin = Plugin(namespace, kubeconfig=tmp_path / "absent")
    assert "are valid" in plugin.run("lint", "-f", str(EXAMPLES)).stdout
    assert 's0("prepare")' in plugin.run("graph", "training", "-f", str(EXAMPLES)).stdout
    assert "name one of the flows" in plugin.error("graph", "-f", str(EXAMPLES))

    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "flow.json").write_text(flow_file(graph("a:b")))
    (error,) = plugin.json("lint", "-R", "-f", str(tmp_path), status=1)["errors"]
    assert error == {"file": f"{tmp_path}/inner/flow.json", "line": 13, "object": "JobFlow flow",
                     "field": "spec.flows[0].dependsOn.targets[0]", "message": 'Not found: "b"'}
    assert "a -> b -> a" in plugin.error("lint", "-f", "-", stdin=flow_file(graph("a:b b:a")))


def test_errors_name_their_cause_on_standard_error(namespace):
    plugin, plane = Plugin(namespace), namespace.plane
    done = plugin.run("get", "absent", status=1)
    assert (done.stdout, done.stderr) == ("", f'error: jobflow "absent" not found in namespace "{namespace.name}"\n')
    assert 'unknown command "gte"' in plugin.error("gte", "flow")
    assert 'unknown flag "--wach"' in plugin.error("get", "flow", "--wach")
    assert '"yaml" is not one of' in plugin.error("get", "flow", "-o=yaml")
    assert "elsewhere" in plugin.error("get", "flow", "--context=elsewhere")
    assert "logged in" in Plugin(namespace, plane.write_kubeconfig({"token": "wrong"})).error("get", "flow")
    unreachable = plane.write_kubeconfig({"token": "unused"}, reserve_port())
    assert "no answer from" in Plugin(namespace, unreachable).error("get", "flow")


def test_a_proxys_404_is_not_taken_for_a_missing_flow_job_or_crd(namespace, proxy):
    namespace.submit(graph("a"))
    admin = json.loads(namespace.plane.admin_kubeconfig.read_text())["users"][0]["user"]
    plugin = Plugin(namespace, namespace.plane.write_kubeconfig(admin, proxy.port))
    for requests in ("^GET .*/jobflows/flow", "^GET .*/jobs", ""):
        proxy.refuse(requests, [404])
        message = plugin.error("plan", "-f", "-", stdin=flow_file(graph("a")))
        assert message == f"error: HTTP 404 from https://127.0.0.1:{proxy.port}\n"
        proxy.heal()


@pytest.mark.install("no-crds")
def test_missing_crds_are_named(namespace):
    assert "install the JobFlow and JobTemplate CRDs" in Plugin(namespace).error("get", "flow")


def probed(**probe: list[Json]) -> Json:
    return JOB_FLOW.new("flow", spec={"flows": graph("a b:a", b=waits(probe=probe))})


@pytest.mark.parametrize("resource, field", [
    (JOB_FLOW.new("", spec={}), "metadata.name"),
    (JOB_FLOW.new("flow", spec={"jobRetainPolicy": ""}), "spec.jobRetainPolicy"),
    (JOB_FLOW.new("flow", spec={"failurePolicy": {"rules": [{"name": "", "action": "Fail"}]}}), "rules[0].name"),
    (probed(taskStatusList=[{"taskName": "x" * 254}]), "taskName"),
    (probed(httpGetList=[{"httpHeader": {"name": "A"}}]), "httpHeader.value"),
    (JOB_TEMPLATE.new("t", spec={"tasks": [{"topologyPolicy": ""}]}), "topologyPolicy"),
    (JOB_TEMPLATE.new("t", spec={"schedulerName": "x" * 64}), "spec.schedulerName"),
    (JOB_TEMPLATE.new("t", spec={"volumes": [{"mountPath": "", "volumeClaim": {}}]}), "mountPath"),
    (JOB_TEMPLATE.new("t", spec={"tasks": [{"dependsOn": {"iteration": 1}}]}), "iteration"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_lint_refuses_what_the_api_server_refuses(namespace, resource, field):
    file = json.dumps(resource)
    assert field in namespace.kubectl("create", "--dry-run=server", "-f", "-", stdin=file, check=False).stderr
    assert field in Plugin(namespace).error("lint", "-f", "-", stdin=file)
