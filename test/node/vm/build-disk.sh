#!/usr/bin/env bash
# Builds the virtual machine's root disk, kernel and initrd from Debian's packages, unless this very script already has.
# Usage: build-disk.sh FOLDER
set -euo pipefail
script=$(realpath "$0")
folder=$1
PATH=$PATH:/usr/sbin

if cmp --silent "$script" "$folder/built-by"; then exit; fi
echo "Building the virtual machine's disk in $folder"
mkdir -p "$folder"
cd "$folder"
rm -rf built-by root root.ext4
trap 'rm -rf root root.tar' EXIT

packages=(linux-image-cloud-amd64 containerd runc containernetworking-plugins iptables iproute2 kmod mount busybox-static)
mmdebstrap --quiet --variant=essential --architectures=amd64 --include="${packages[*]}" bookworm root.tar

# All that changes from run to run is on a second disk, so that this one can be cached.
install -D /dev/stdin root/init <<'INIT'
#!/bin/sh
mount -o ro /dev/vdb /mnt && exec /mnt/init.sh
INIT
fakeroot sh -ec 'tar -xf root.tar -C root && mke2fs -q -t ext4 -d root root.ext4 4G >/dev/null'

cp root/boot/vmlinuz-* kernel
cp root/boot/initrd.img-* initrd
cp root/bin/busybox busybox
cp "$script" built-by
