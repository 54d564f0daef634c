"""Real etcd, kube-apiserver, kube-controller-manager and kube-scheduler, in a temporary folder, on loopback."""

from __future__ import annotations

import base64
import http.client
import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from cluster import binaries
from cluster.api import CONFIG_MAP, Api, Json
from cluster.paths import BIN
from cluster.ports import reserve_port
from cluster.process import Process
from cluster.waiting import until

START_SECONDS = 180
SERVICE_RANGE = "10.0.0.0/24"
KUBERNETES_SERVICE_IP = "10.0.0.1"

# Service accounts are audited, so that tests can see what the operator asked for and what RBAC refused.
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}, {"level": "None"}],
}


def _memory_folder() -> str | None:
    """etcd syncs every write, which is slow on a busy disk. Containers often have too small a /dev/shm."""
    return "/dev/shm" if os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 4 << 30 else None


class ControlPlane:
    """A context manager. It neither reads nor changes the user's kubeconfig, and leaves no file or process behind."""

    def __init__(self, apiserver_flags: Sequence[str] = (), mount_service_accounts: bool = False) -> None:
        """Only a real kubelet can mount a service account's token into a pod."""
        self.port = reserve_port()
        self._etcd_port = reserve_port()
        self._apiserver_flags = apiserver_flags
        self._disabled_plugins = "TaintNodesByCondition" + ("" if mount_service_accounts else ",ServiceAccount")
        self._processes: list[Process] = []

    def __enter__(self) -> ControlPlane:
        self.folder = Path(tempfile.mkdtemp(prefix="jobflow-cluster-", dir=_memory_folder()))
        self.cert_file = self.folder / "tls.crt"
        self.key_file = self.folder / "tls.key"
        self.audit_log = self.folder / "audit.log"
        try:
            self._write_credentials()
            self._start_etcd()
            self.start_apiserver()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
        shutil.rmtree(self.folder)

    def _spawn(self, program: str, *flags: str) -> Process:
        process = Process([binaries.find(program), *flags], self.folder / f"{program}.log")
        self._processes.append(process)
        return process

    def _write_credentials(self) -> None:
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                        "-nodes", "-days", "30", "-subj", "/CN=kube-apiserver",
                        "-addext", f"subjectAltName=IP:127.0.0.1,IP:{KUBERNETES_SERVICE_IP}",
                        "-keyout", self.key_file, "-out", self.cert_file],
                       check=True, capture_output=True)
        token = secrets.token_hex(16)
        (self.folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        self.api = Api(self.port, self.cert_file, token)
        self.admin_kubeconfig = self.write_kubeconfig({"token": token})

    def _start_etcd(self) -> None:
        client, peer = f"http://127.0.0.1:{self._etcd_port}", f"http://127.0.0.1:{reserve_port()}"
        self._etcd = self._spawn(
            "etcd", f"--data-dir={self.folder}/etcd", f"--listen-client-urls={client}",
            f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")

    def start_apiserver(self) -> None:
        (self.folder / "audit-policy.json").write_text(json.dumps(AUDIT_POLICY))
        self.apiserver = self._spawn(
            "kube-apiserver", f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={self.port}",
            f"--tls-cert-file={self.cert_file}", f"--tls-private-key-file={self.key_file}",
            f"--client-ca-file={self.cert_file}", f"--token-auth-file={self.folder}/tokens.csv",
            f"--kubelet-client-certificate={self.cert_file}", f"--kubelet-client-key={self.key_file}",
            "--authorization-mode=RBAC", "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={self.cert_file}", f"--service-account-signing-key-file={self.key_file}",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            f"--disable-admission-plugins={self._disabled_plugins}",
            f"--service-cluster-ip-range={SERVICE_RANGE}", "--endpoint-reconciler-type=none",
            # Webhooks are then looked up by their endpoints, so no Service IP is dialled on the real network.
            "--enable-aggregator-routing",
            f"--audit-policy-file={self.folder}/audit-policy.json", f"--audit-log-path={self.audit_log}",
            "--audit-log-maxsize=10000", *self._apiserver_flags)

        def ready() -> bool:
            self._etcd.require_running()
            self.apiserver.require_running()
            return self.api.answers("/readyz") and self.api.answers("/api/v1/namespaces/default")

        until(ready, "kube-apiserver to be ready", START_SECONDS)

    def start_controller_manager(self, *more_controllers: str, default_limits: bool = False) -> None:
        """Install CRDs first: the garbage collector looks for new kinds only every 30 seconds."""
        controllers = ["garbagecollector", "job", "ttl-after-finished", "clusterrole-aggregation", "pvc-protection",
                       *more_controllers]
        limits = [] if default_limits else ["--kube-api-qps=200", "--kube-api-burst=400"]
        self.controller_manager = manager = self._spawn(
            "kube-controller-manager", f"--kubeconfig={self.admin_kubeconfig}", "--secure-port=0",
            "--leader-elect=false", *limits, f"--root-ca-file={self.cert_file}",
            f"--controllers={','.join(controllers)}")
        no_such_owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "uid": "absent"}
        orphan = CONFIG_MAP.new("orphan", metadata={"ownerReferences": [no_such_owner]})
        self.api.create(CONFIG_MAP.path("default"), orphan)

        def collected() -> bool:
            manager.require_running()
            return not self.api.find(CONFIG_MAP.path("default", "orphan"))

        until(collected, "the garbage collector to work", START_SECONDS)

    def start_scheduler(self) -> Process:
        return self._spawn("kube-scheduler", f"--kubeconfig={self.admin_kubeconfig}", "--secure-port=0",
                           "--leader-elect=false")

    def compact_etcd(self) -> None:
        """Drops all history, as the API server does every few minutes."""
        revision = self.api.get(CONFIG_MAP.path("default"))["metadata"]["resourceVersion"]
        with closing(http.client.HTTPConnection("127.0.0.1", self._etcd_port, timeout=60)) as link:
            link.request("POST", "/v3/kv/compaction", json.dumps({"revision": revision, "physical": True}))
            reply = link.getresponse()
            if reply.status != 200:
                raise RuntimeError(f"etcd refused to compact: {reply.read().decode()}")

    def etcd_bytes_received(self) -> float:
        with closing(http.client.HTTPConnection("127.0.0.1", self._etcd_port, timeout=60)) as link:
            link.request("GET", "/metrics")
            metrics = link.getresponse().read().decode()
        return float(re.findall(r"^etcd_network_client_grpc_received_bytes_total (.+)", metrics, re.MULTILINE)[0])

    def write_kubeconfig(self, user: Json, port: int | None = None, namespace: str = "default") -> Path:
        """`user` is a kubeconfig's user entry, such as {"token": ...}. `port` is a proxy's, if there is one."""
        cluster = {"server": f"https://127.0.0.1:{port or self.port}",
                   "certificate-authority-data": base64.b64encode(self.cert_file.read_bytes()).decode()}
        path = self.folder / f"kubeconfig-{secrets.token_hex(4)}"
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "private",
            "clusters": [{"name": "private", "cluster": cluster}],
            "users": [{"name": "private", "user": user}],
            "contexts": [{"name": "private",
                          "context": {"cluster": "private", "user": "private", "namespace": namespace}}]}))
        return path

    def environment(self) -> dict[str, str]:
        """Points kubectl at this control plane as its admin, and lets it find the jobflow plugin."""
        return {**os.environ, "KUBECONFIG": str(self.admin_kubeconfig), "KUBECACHEDIR": str(self.folder / "cache"),
                "KUBERC": "off", "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def kubectl(self, *args: str | Path, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([binaries.find("kubectl"), *args], env=self.environment(), input=stdin, text=True,
                              capture_output=True, timeout=START_SECONDS, check=False)
        if check and done.returncode:
            raise RuntimeError(f"kubectl {' '.join(map(str, args))}: {done.stderr}")
        return done

    def helm(self, *args: str | Path) -> str:
        homes = {f"HELM_{kind}_HOME": str(self.folder / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
        done = subprocess.run([binaries.find("helm"), *args], env=self.environment() | homes, text=True,
                              capture_output=True, timeout=START_SECONDS, check=False)
        if done.returncode:
            raise RuntimeError(f"helm {' '.join(map(str, args))}: {done.stderr}")
        return done.stdout

    def install(self, *sources: Path) -> None:
        """Applies kustomize folders and plain files, and waits until their CRDs are served."""
        for source in sources:
            self.kubectl("apply", "--kustomize" if source.is_dir() else "--filename", source)

        def served(crd: Json) -> bool:
            spec = crd["spec"]
            return self.api.answers(f"/apis/{spec['group']}/{spec['versions'][0]['name']}/{spec['names']['plural']}")

        crds = self.api.items("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
        until(lambda: all(map(served, crds)), "the CRDs to be served")
