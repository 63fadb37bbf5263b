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

# conda_install PROGRAM PACKAGE: links the program into $tools/bin.
conda_install() {
  local conda
  [[ ! -x $tools/bin/$1 ]] || return 0
  conda=$(command -v micromamba mamba conda | head -n 1) ||
    [[ -n $conda ]] || fail "$1 comes from conda-forge's $2: install micromamba or conda first"
  echo "Installing $2" >&2
  "$conda" create -q -y -p "$tools/$1" --override-channels -c conda-forge "$2" >/dev/null
  mkdir -p "$tools/bin"
  ln -sf "$tools/$1/bin/$1" "$tools/bin/"
}
