#!/usr/bin/env bash
# Makes all that a release consists of, from a finished build. kubectl and helm must be on PATH.
# Usage: release.sh BUILD FOLDER URL   where URL is the place at which the folder's files will be published.
set -euo pipefail
build=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
url=$3
cd "$(dirname "${BASH_SOURCE[0]}")/.."

version=$("$build/bin/kubectl-jobflow" --version | cut -d' ' -f2)
arch=$(dpkg --print-architecture)
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT

.ci/build-image.sh "$build/bin/operator" "$out/jobflow-operator-$version-$arch.tar"
helm package manifests/chart --destination "$out"
kubectl kustomize manifests/default >"$out/jobflow-$version.yaml"
kubectl kustomize manifests/volcano >"$out/jobflow-beside-volcano-$version.yaml"
/usr/bin/python3 -B .ci/editor_schemas.py manifests/chart/files/crds "$out"
cpack -G DEB --config "$build/CPackConfig.cmake" -B "$scratch/deb" >/dev/null
cp "$scratch"/deb/*.deb "$out"

# The archive brings the libraries that a distribution may lack, or have in another version. Krew refuses an
# archive with a link in it, so the link for completion is left to the user.
plugin=$scratch/plugin
archive=kubectl-jobflow-$version-linux-$arch.tar.gz
install -D --strip "$build/bin/kubectl-jobflow" "$plugin/kubectl-jobflow"
cp --recursive LICENSE "$build/licences" "$plugin"
ldd "$build/bin/kubectl-jobflow" | grep --only-matching '/[^ ]*' |
  grep --invert-match --extended-regexp '/(ld-linux|lib(c|m|gcc_s|stdc\+\+|ssl|crypto)\.so)' |
  xargs install -D --mode=644 --target-directory="$plugin/lib"
tar --create --gzip --owner=0 --group=0 --file="$out/$archive" --directory="$plugin" .

cat >"$out/krew-jobflow.yaml" <<MANIFEST
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: jobflow
spec:
  version: v$version
  shortDescription: See, preview and repair JobFlows
  description: Shows why the steps of a JobFlow wait or failed, previews what an edit would rerun, and has a web view.
  caveats: It needs glibc 2.36 and OpenSSL 3. For completion, link kubectl_complete-jobflow to kubectl-jobflow.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: $arch}
      uri: $url/$archive
      sha256: $(sha256sum "$out/$archive" | cut -d' ' -f1)
      bin: kubectl-jobflow
MANIFEST

cd "$out"
rm -f SHA256SUMS
sha256sum -- * >"$scratch/sums"
cp "$scratch/sums" SHA256SUMS
echo "$out holds release $version"
