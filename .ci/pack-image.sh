#!/usr/bin/env bash
# Packs a folder as a container image of one layer, with no daemon and no need for root.
# The archive has the form of `docker save`, which Docker, kind and containerd all load.
# Usage: pack-image.sh FOLDER NAME:TAG ARCHIVE [FLAG OF `umoci config`]...
set -euo pipefail
root=$1
name=$2
archive=$3
shift 3

scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/layout:image

tar --create --file="$scratch/layer.tar" --directory="$root" --sort=name --owner=0 --group=0 --numeric-owner \
  --mode=go+rX .
umoci init --layout "$scratch/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" "$scratch/layer.tar"
umoci config --image "$image" "$@"
skopeo --insecure-policy copy --quiet "oci:$image" "docker-archive:$scratch/image.tar:$name"
mv "$scratch/image.tar" "$archive"
