#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing, or says which to install where it has no right to.
# Usage: install-packages.sh GROUP...   where a group is build, page, browser, cluster, sandbox, image, release,
# node, test, sanitize, fuzz or lint.
#
# Only Debian 12 is tested. Ubuntu 24.04 and Debian 13 have the libraries to build with, but their Catch2 is
# version 3, and the unit tests need version 2. Ubuntu 22.04 has too old a Boost.
set -euo pipefail

installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Boost.URL needs Boost 1.81, which the default Boost of Debian 12 predates.
boost_version() {
  # shellcheck source=/dev/null
  if [[ $(. /etc/os-release 2>/dev/null && echo "${VERSION_CODENAME:-}") == bookworm ]]; then echo 1.81; fi
}

packages_of() {
  case $1 in
    build)
      echo g++ make cmake ninja-build "libboost$(boost_version)-dev" "libboost-url$(boost_version)-dev" libssl-dev \
        rapidjson-dev libyaml-cpp-dev libcli11-dev libspdlog-dev libfmt-dev prometheus-cpp-dev \
        libabsl-dev libutfcpp-dev
      ;;
    page) [[ ${CMAKE_FLAGS:-} == *JOBFLOW_UI=OFF* ]] || command -v npm >/dev/null || echo nodejs npm ;;
    browser) echo chromium chromium-driver python3-selenium fonts-dejavu-core ;;
    cluster) echo python3 openssl ca-certificates util-linux ;;
    # busybox and busybox-static conflict, and either will do.
    sandbox) echo bubblewrap "$(installed busybox-static || echo busybox)" ;;
    image) echo umoci skopeo binutils ca-certificates tzdata ;;
    release) echo dpkg-dev file python3-yaml ;;
    node) echo qemu-system-x86 socat mmdebstrap uidmap fakeroot e2fsprogs ;;
    test) echo catch2 python3-pytest python3-pytest-xdist python3-jsonschema python3-yaml lua5.1 git ;;
    sanitize) echo clang-22 libclang-rt-22-dev ;;
    fuzz) echo clang-16 libclang-rt-16-dev ;;
    lint) echo clang-22 clang-format-16 clang-tidy-22 mypy flake8 yamllint shellcheck ;;
    *) echo "unknown group: $1" >&2 && return 1 ;;
  esac
}

wanted=()
for group in "$@"; do
  names=$(packages_of "$group")
  read -ra packages <<<"$names"
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu. Going on, in the hope that it has the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  installed "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=()
if ((EUID != 0)); then
  as_root=(sudo)
  # sudo may ask for a password only where someone can type it.
  if ! command -v sudo >/dev/null || ! { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    echo "Packages are missing. Run this as root, then try again:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    exit 1
  fi
fi

echo "Installing ${missing[*]}"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3)
"${apt[@]}" update
if ! "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null; then
  echo "Could not install ${missing[*]}. The build needs Boost 1.81 or later: Debian 12 or Ubuntu 24.04." >&2
  exit 1
fi
