# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root, and installs what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Programs from conda-forge go here, with links to the ones that are wanted in `bin`.
tools=$PWD/build/tools
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin:$tools/bin

fail() {
  echo "$0: $*" >&2
  exit 1
}

# apt_install PACKAGE...: a package written PACKAGE:PROGRAM is not needed if that program exists.
apt_install() {
  local entry missing=() as_root=()
  for entry in "$@"; do
    if [[ $entry == *:* ]]; then
      command -v "${entry#*:}" >/dev/null || missing+=("${entry%:*}")
    elif [[ $(dpkg-query -Wf '${db:Status-Status}' "$entry" 2>/dev/null) != installed ]]; then
      missing+=("$entry")
    fi
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# sanitized_tree address|thread: configures build/address or build/thread, which clang builds. The
# first serves the fuzzer too.
sanitized_tree() {
  local -A sanitizers=([address]='address,undefined,fuzzer-no-link' [thread]=thread)
  apt_install clang:clang++ libclang-rt-dev
  [[ ! -f build/$1/build.ninja ]] || return 0
  cmake -S . -B "build/$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_CXX_FLAGS=-O1 -DCMAKE_CUDA_ARCHITECTURES=90-real -DPCSAMPLE_SANITIZE="${sanitizers[$1]}"
}

# conda_create DIR PACKAGE...: makes an environment of conda-forge's packages.
conda_create() {
  local conda
  conda=$(command -v micromamba mamba conda | head -n 1) ||
    [[ -n $conda ]] || fail "conda-forge's $2 is needed: install micromamba or conda first"
  echo "Installing ${*:2}" >&2
  "$conda" create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >/dev/null
}

# conda_install PROGRAM PACKAGE: links the program into $tools/bin.
conda_install() {
  [[ ! -x $tools/bin/$1 ]] || return 0
  conda_create "$tools/$1" "$2"
  mkdir -p "$tools/bin"
  ln -sf "$tools/$1/bin/$1" "$tools/bin/"
}
