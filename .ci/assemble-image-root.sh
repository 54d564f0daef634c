#!/usr/bin/env bash
# Fills a folder with all that the container image holds: the operator, the libraries it loads and CA certificates.
# The Dockerfile calls it, and so does the test that runs the operator inside that folder.
# Usage: assemble-image-root.sh OPERATOR FOLDER
set -euo pipefail
operator=$1
root=$2

install -D --strip "$operator" "$root/usr/local/bin/operator"
ldd "$operator" | grep --only-matching '/[^ ]*' | while read -r library; do
  install -D "$library" "$root$library"
done
install -D --mode=644 /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"
