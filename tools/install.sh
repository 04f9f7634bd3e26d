# shellcheck shell=bash
# Installs what a command lacks: Debian's packages, Python's, and Julia.

readonly build_packages=(build-essential autoconf automake libtool pkg-config libjson-c-dev
  zlib1g-dev opencl-headers python3-venv ccache)
test_packages=(check gfortran libmpfr-dev ocl-icd-libopencl1 pocl-opencl-icd abigail-tools git
  openmpi-bin locales libseccomp2)
# An Arm host runs the NEON kernels itself.
arm_packages=()
if [[ $(uname -m) == x86_64 ]]; then
  arm_packages=(g++-aarch64-linux-gnu libc6-dev-arm64-cross)
  test_packages+=("${arm_packages[@]}" qemu-user)
fi
readonly arm_packages test_packages
readonly test_requirements=(tests/python/requirements.txt bindings/packages/requirements.txt)
readonly lint_packages=(clang-format clang-tidy shellcheck)

# Prints those of the given Debian packages that are neither installed nor provided by another.
missing_packages() {
  command -v dpkg-query >/dev/null || return 0 # Elsewhere, configure names what is missing.
  local installed package
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
  for package in "$@"; do
    grep -qxF -- "$package" <<<"$installed" || echo "$package"
  done
}

install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || die "some packages are missing. Install them, and try again:

  sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}
"
    as_root=(sudo -n)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, though the packages may come from another.
  "${apt[@]}" -qq update || say "Going on with the package lists as they are"
  quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

pip_install() {
  say "Installing Python packages: $*"
  quietly "$venv/bin/python" -m pip install --disable-pip-version-check "$@"
}

create_venv() {
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
    die "$python is not Python 3.10 or later; set PYTHON to one that is"
  quietly "$python" -m venv --clear "$venv"
}

# conda_install FOLDER PACKAGE: installs a package of conda-forge afresh, into build/FOLDER.
conda_install() {
  say "Installing $2"
  rm -rf "build/$1" # An installation that was cut short may have left some.
  quietly micromamba create --yes --prefix "$root/build/$1" --override-channels \
    --channel conda-forge "$2"
  touch "build/$1/dev.stamp"
}

# Debian has no Julia, so unless the user has one, it comes from conda-forge.
install_julia() {
  [[ -f build/julia/dev.stamp ]] && return 0
  julia --startup-file=no -e 'exit(VERSION < v"1.12")' 2>/dev/null && return 0
  if ! command -v micromamba >/dev/null; then
    say "The Julia tests cannot run. Put Julia 1.12 or later on PATH, or micromamba to install it."
    return 1
  fi
  conda_install julia julia=1.12
}

# The tests compare with one release of elegant, from conda-forge.
install_elegant() {
  [[ -f build/elegant/dev.stamp ]] && return 0
  if ! command -v micromamba >/dev/null; then
    say "The comparisons with elegant need it on PATH, or micromamba to install it."
    return 1
  fi
  conda_install elegant elegant=2026.3
}

# It lies outside the venv, so that the Python tests find NVRTC only where they have put it.
install_nvrtc() {
  local wheel
  wheel=$(sed -n 's/^cuda = \["\(.*\)"\]$/\1/p' pyproject.toml)
  when_changed build/nvrtc.stamp "$wheel" pip_install --upgrade --target build/nvrtc "$wheel"
}
