"""Gives pods folders of the node, and a way to the S3 server."""

from cluster.api import ARTIFACT_STORE, SECRET, SERVICE, Resource
from cluster.bucket_server import BUCKET, BucketServer
from integration.support.namespace import Namespace
from node.vm.machine import BUCKET_ADDRESS, BUCKET_PORT, NODE_NAME
from node.vm.node_cluster import ENDPOINT_SLICE

VOLUME = Resource("v1", "PersistentVolume")


def offer_volume(namespace: Namespace, folder: str, kind: str = "local") -> None:
    """Makes a volume of a folder that guest/init.sh names. The next claim that a flow gets binds to it.

    The kubelet gives a `local` volume to the pod's fsGroup, as it does a cloud disk, and leaves a `hostPath` alone.
    """
    on_node = {"key": "kubernetes.io/hostname", "operator": "In", "values": [NODE_NAME]}
    namespace.api.create(VOLUME.path(), VOLUME.new(namespace.name, spec={
        kind: {"path": f"/volumes/{folder}"}, "capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"],
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}}}))


def offer_bucket(namespace: Namespace, server: BucketServer) -> None:
    """Makes the namespace's default store. Only what a pod sends to a Service can leave the guest."""
    service = namespace.create(SERVICE, "s3", spec={"ports": [{"port": BUCKET_PORT}]})
    namespace.create(ENDPOINT_SLICE, "s3", metadata={"labels": {"kubernetes.io/service-name": "s3"}},
                     addressType="IPv4", endpoints=[{"addresses": [BUCKET_ADDRESS]}],
                     ports=[{"name": "", "port": BUCKET_PORT}])
    namespace.create(SECRET, "keys", stringData=server.keys)
    namespace.create(ARTIFACT_STORE, "default", spec={"bucket": {
        "url": f"s3://{BUCKET}/flows", "endpoint": f"http://{service['spec']['clusterIP']}:{BUCKET_PORT}",
        "secretName": "keys"}})
