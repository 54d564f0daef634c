#!/usr/bin/env bash
# Fills a folder with all that the container image holds: the operator, the libraries it loads, the helper that
# lies beside it, licences, CA certificates and time zones. Both the Dockerfile and build-image.sh call it.
# Usage: assemble-image-root.sh OPERATOR FOLDER
set -euo pipefail
operator=$1
root=$2

install -D --strip "$operator" "$root/usr/local/bin/operator"
install "$(dirname "$operator")/jobflow-helper" "$root/jobflow-helper"
ldd "$operator" | grep --only-matching '/[^ ]*' | while read -r library; do
  install -D "$library" "$root$library"
done
install -D --mode=644 /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

mkdir -p "$root/usr/share/doc/jobflow"
cp --recursive "$(dirname "${BASH_SOURCE[0]}")/../LICENSE" "$(dirname "$operator")/../licences" "$root/usr/share/doc/jobflow"
cp --archive /usr/share/zoneinfo "$root/usr/share/"
# These are the build machine's own zone, and two more copies of every zone.
rm -rf "$root"/usr/share/zoneinfo/{localtime,posix,right}
