"""What a real kubelet says of a container that cannot start, is killed, or runs too long."""

from integration.support.builders import IMAGE, graph
from integration.support.plugin import Plugin


def test_a_container_past_its_memory_limit_is_named_with_its_last_words(namespace):
    script = "echo loading; exec dd if=/dev/zero of=/dev/null bs=200M count=1"
    greedy = {"image": IMAGE, "command": ["sh", "-c", script], "resources": {"limits": {"memory": "32Mi"}}}
    flow = namespace.submit(graph("a", a={"container": greedy}))
    assert "OOMKilled" in flow.wait_for_step("a", state="Failed", exitCode=137)["message"]
    shown = Plugin(namespace).run("get", "flow").stdout
    assert "  loading\n" in shown and "raise the memory" in shown


def test_an_image_or_a_volume_that_cannot_be_had_is_named(namespace):
    secret = {"container": {"image": IMAGE, "volumeMounts": [{"name": "key", "mountPath": "/key"}]},
              "pod": {"volumes": [{"name": "key", "secret": {"secretName": "absent"}}]}}
    large = {"container": {"image": IMAGE, "resources": {"requests": {"cpu": "1000"}}}}
    flow = namespace.submit(graph("image secret large", image={"container": {"image": "localhost:1/absent:1"}},
                                  secret=secret, large=large))
    assert "absent:1" in flow.wait_for_step("image", state="Pending", reason="ImagePullBackOff")["message"]
    assert '"absent" not found' in flow.wait_for_step("secret", reason="FailedMount")["message"]
    assert "Insufficient cpu" in flow.wait_for_step("large", reason="Unschedulable")["message"]


def test_a_container_that_runs_too_long_is_stopped_before_the_finally_step(namespace):
    slow = {"container": {"image": IMAGE, "command": ["sleep", "3600"]}, "timeout": "5s",
            "pod": {"terminationGracePeriodSeconds": 1}}
    tell = {"container": {"image": IMAGE, "command": ["echo", "$(flow.outcome): $(flow.failedSteps)"]}, "finally": True}
    flow = namespace.submit(graph("slow tell", slow=slow, tell=tell))
    flow.wait_for_step("slow", state="Failed", reason="TimedOut")
    flow.job("tell")
    assert flow.live_job("slow") is None
    flow.wait_for_phase("Failed")
    assert Plugin(namespace).run("logs", "flow", "tell").stdout == "Failed: slow\n"
