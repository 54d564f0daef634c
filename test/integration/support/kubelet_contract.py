"""What a kubelet does with a container. The real one and the demo's node pass the same tests, so they cannot drift."""

from typing import Any

from cluster.api import CONFIG_MAP, POD, Json
from cluster.waiting import until
from integration.support.builders import IMAGE, pod_template
from integration.support.namespace import Namespace
from integration.support.pods import log_of, wait_for_container, wait_for_log, wait_for_pod_phase


def container(name: str, script: str, **fields: Any) -> Json:
    return {"name": name, "image": IMAGE, "command": ["sh", "-c", script], **fields}


def create_pod(namespace: Namespace, *containers: Json, **spec: Any) -> None:
    namespace.create(POD, "pod", spec={"restartPolicy": "Never", "containers": containers, **spec})


class KubeletContract:
    """A subclass gives `namespace` a node."""

    def test_containers_end_with_their_exit_codes_and_termination_messages(self, namespace: Namespace) -> None:
        create_pod(
            namespace,
            container("brief", "echo a=1 >/dev/termination-log"),
            container("failing", "printf why >/tmp/end; exit 3", terminationMessagePath="/tmp/end"),
            container("logging", "echo last words; exit 1", terminationMessagePolicy="FallbackToLogsOnError"))
        ends = {status["name"]: status["state"]["terminated"]
                for status in wait_for_pod_phase(namespace, "pod", "Failed")["containerStatuses"]}
        assert {name: (end["exitCode"], end["reason"], end["message"]) for name, end in ends.items()} == {
            "brief": (0, "Completed", "a=1\n"), "failing": (3, "Error", "why"), "logging": (1, "Error", "last words\n")}

    def test_a_long_termination_message_keeps_its_end(self, namespace: Namespace) -> None:
        create_pod(namespace, container("main", "seq 2000 >/dev/termination-log"))
        written = "".join(f"{number}\n" for number in range(1, 2001))
        assert wait_for_container(namespace, "pod", "terminated")["message"] == written[-4096:]

    def test_a_missing_program_is_a_start_error(self, namespace: Namespace) -> None:
        namespace.create(POD, "pod", **pod_template(command=["no-such-program"]))
        end = wait_for_container(namespace, "pod", "terminated")
        assert (end["exitCode"], end["reason"]) == (128, "StartError")
        assert "no-such-program" in end["message"]

    def test_variables_are_expanded_once_and_in_order(self, namespace: Namespace) -> None:
        namespace.create(CONFIG_MAP, "settings", data={"KEY": "$(A)"})
        env = [{"name": "A", "value": "a"}, {"name": "B", "value": "$(A) $(C) $$(A) $$$(A) $$ $A $(A"},
               {"name": "C", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
               {"name": "D", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "KEY"}}}]
        create_pod(namespace, container("main", 'printf "%s\\n" "$B" "$HOSTNAME" "$ALL_KEY" "$@"', env=env,
                                        envFrom=[{"prefix": "ALL_", "configMapRef": {"name": "settings"}}],
                                        args=["sh", "$(C)", "$(D)", "$$(C)", "$(UNSET)", "$(x $$"]))
        wait_for_pod_phase(namespace, "pod", "Succeeded")
        assert log_of(namespace, "pod").splitlines() == [
            "a $(C) $(A) $a $ $A $(A", "pod", "$(A)", "pod", "$(A)", "$(C)", "$(UNSET)", "$(x $"]

    def test_a_container_waits_for_its_config_map(self, namespace: Namespace) -> None:
        create_pod(namespace, container("main", "echo $KEY", envFrom=[{"configMapRef": {"name": "late"}}]))
        until(lambda: wait_for_container(namespace, "pod", "waiting")["reason"] == "CreateContainerConfigError",
              "the node to miss the ConfigMap")
        assert wait_for_container(namespace, "pod", "waiting")["message"] == 'configmap "late" not found'
        namespace.create(CONFIG_MAP, "late", data={"KEY": "here"})
        wait_for_log(namespace, "pod", "here\n")

    def test_a_volume_outlasts_an_init_container_and_a_restart(self, namespace: Namespace) -> None:
        shared = {"volumeMounts": [{"name": "data", "mountPath": "/data"}], "workingDir": "/data"}
        create_pod(namespace, container("main", "cat first; [ -e tried ] && exit; touch tried; exit 1", **shared),
                   initContainers=[container("init", "sleep 1; echo prepared >first", **shared)],
                   volumes=[{"name": "data", "emptyDir": {}}], restartPolicy="OnFailure")
        (status,) = wait_for_pod_phase(namespace, "pod", "Succeeded")["containerStatuses"]
        assert (status["restartCount"], log_of(namespace, "pod")) == (1, "prepared\n")

    def test_a_deleted_pod_gets_sigterm_and_then_sigkill(self, namespace: Namespace) -> None:
        script = "trap 'echo warned >/dev/termination-log' TERM; echo up; while :; do sleep 1 & wait; done"
        namespace.create(POD, "pod", metadata={"finalizers": ["example.com/keep"]}, **pod_template(script))
        wait_for_log(namespace, "pod", "up")
        namespace.api.delete(namespace.path(POD, "pod"), gracePeriodSeconds=5)
        end = wait_for_container(namespace, "pod", "terminated")
        namespace.api.patch(namespace.path(POD, "pod"), {"metadata": {"finalizers": None}})
        assert (end["exitCode"], end["message"]) == (137, "warned\n")
        until(lambda: not namespace.items(POD), "the pod to go")

    def test_logs_can_be_followed_cut_and_dated(self, namespace: Namespace) -> None:
        create_pod(namespace, container("main", "echo one; sleep 5; echo two >&2; sleep 1; echo three"))
        wait_for_log(namespace, "pod", "one")
        assert log_of(namespace, "pod", "--follow") == "one\ntwo\nthree\n"
        assert log_of(namespace, "pod", "--tail=2") == "two\nthree\n"
        stamp, line = log_of(namespace, "pod", "--tail=1", "--timestamps").split()
        assert line == "three" and stamp > wait_for_container(namespace, "pod", "terminated")["startedAt"]
