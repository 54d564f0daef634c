#!/bin/bash
# The guest's first process. /mnt holds this folder and what machine.py adds to it. The guest stops when it exits.
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
# The daemons trade memory for time, which is short under emulation.
export GOGC=400

mount -o remount,rw /
mount --make-rshared /
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mkdir -p /dev/pts /dev/shm
mountpoint -q /dev/pts || mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
modprobe -a virtio_net overlay bridge veth nf_conntrack
# The tests make volumes of these. Like a new cloud disk, each lets only root write.
install --directory --owner=0 --group=0 --mode=0755 /volumes/{handed-on,unwritable,gathered,training}

echo '127.0.0.1 localhost' >/etc/hosts
: >/etc/resolv.conf
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
echo 1 >/proc/sys/net/ipv4/ip_forward
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
# QEMU drops what is sent this way, but kube-proxy sees a packet to a Service only if it has a route.
ip route add default via 10.0.2.2

containerd --config=/mnt/containerd.toml &
until [[ -S /run/containerd/containerd.sock ]]; do sleep 0.5; done
/mnt/kube-proxy --kubeconfig=/mnt/kubeconfig --hostname-override=localhost --masquerade-all \
  --bind-address=10.0.2.15 --conntrack-max-per-core=0 &
for archive in /mnt/images/*.tar; do
  ctr --namespace=k8s.io images import "$archive"
done
/mnt/kubelet --config=/mnt/kubelet.yaml --kubeconfig=/mnt/kubeconfig --hostname-override=localhost \
  --node-ip=10.0.2.15 --port="$KUBELET_PORT" &
wait -n
