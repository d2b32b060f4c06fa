# shellcheck shell=bash
# SPDX-License-Identifier: LGPL-2.1-or-later
#
# Installs packages and builds the project. Sourced by docs/examples/quickstart,
# tests/run and .ci/run. BUILD_DIR chooses another build folder than build/.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(realpath -m "${BUILD_DIR:-$source_dir/build}")

plugin_packages=(
  meson ninja-build gcc libc6-dev pkgconf ocl-icd-opencl-dev
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools
  gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-libav
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages [PACKAGE...]: installs those that are missing, along with
# what the plugin itself needs.
install_packages() {
  local wanted=("${plugin_packages[@]}" "$@") missing=() package

  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages:"
    printf '  %s\n' "${wanted[@]}"
    return
  fi

  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get, as root: ${missing[*]}"
  {
    # CI's stages may get here together.
    flock 9
    as_root apt-get update -qq ||
      echo "Some package lists could not be updated; trying with the rest."
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } 9<"$source_dir"
}

# configure [MESON_OPTION...]
configure() {
  local again=()

  [[ -f $build_dir/build.ninja ]] && again=(--reconfigure)
  meson setup "${again[@]}" "$@" "$build_dir" "$source_dir"
}
