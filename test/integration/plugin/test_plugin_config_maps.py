"""What kubectl jobflow plan says of the ConfigMaps that steps read."""

import json

from cluster.api import CONFIG_MAP, STEP_RESULT, Resource
from cluster.waiting import until
from integration.support.builders import graph, task
from integration.support.plugin import Plugin, flow_file

RBAC = "rbac.authorization.k8s.io"


def test_a_config_map_among_the_files_reruns_steps_or_leaves_them_behind(namespace, operator):
    def plan(*files, flags=()):
        done = Plugin(namespace).run("plan", "-f", "-", "-o", "json", *flags, stdin="\n---\n".join(files))
        return {f"{flow['name']}.{step['name']}": (step["action"], "templateChanged" in step, "cached" in step)
                for flow in json.loads(done.stdout)["flows"] for step in flow["steps"]}, done.stderr

    def code(text):
        return json.dumps(CONFIG_MAP.new("code", data={"TEXT": text}))

    reader = task()
    reader["template"]["spec"]["containers"][0]["envFrom"] = [{"configMapRef": {"name": "code"}}]
    namespace.define("reader", tasks=[reader])
    namespace.create(CONFIG_MAP, "code", data={"TEXT": "one"})
    cached = {"template": "reader", "cache": {"maxAge": "1h"}}
    pinned = namespace.submit(graph("plain cached other", plain={"template": "reader"}, cached=cached), "pin")
    following = namespace.submit(graph("reader"), "follow", templatePolicy="Follow")
    for flow, steps in ((pinned, "plain cached other"), (following, "reader")):
        flow.finish(steps)
        flow.wait_for_phase("Succeed")
    until(lambda: namespace.items(STEP_RESULT), "the result")

    new = flow_file(graph("cached", cached=cached), "new")
    assert plan(new)[0] == plan(new, code("one"))[0] == {"new.cached": ("add", False, True)}
    assert plan(new, code("two"))[0] == {
        "new.cached": ("add", False, False), "follow.reader": ("rerun", False, False),
        "pin.plain": ("keep", True, False), "pin.cached": ("keep", True, False), "pin.other": ("keep", False, False)}
    assert "older JobTemplate or ConfigMap: " in Plugin(namespace).run("plan", "-f", "-", stdin=code("two")).stdout

    namespace.create(Resource(f"{RBAC}/v1", "RoleBinding"), "viewer", subjects=[{"kind": "User", "name": "viewer"}],
                     roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": "jobflow-view"})
    namespace.wait_for_right("viewer", "list", "jobflows")
    assert plan(code("two"), flags=["--as=viewer"])[1].count("a change of ConfigMaps") == 1
