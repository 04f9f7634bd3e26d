#!/bin/sh
# Usage: make_arm_wheel.sh FOLDER
# Cross-compiles the wheel for Linux on 64-bit Arm into FOLDER. It needs what make_packages.sh does,
# and Debian's g++-aarch64-linux-gnu and libc6-dev-arm64-cross.
set -eu
folder=${1:?the folder for the wheel is not given}
here=$(dirname "$0")
arm=$(mktemp -d)
trap 'rm -rf "$arm"' EXIT
host=aarch64-linux-gnu

"$here/unpack_arm_packages.sh" "$arm" libjson-c-dev zlib1g-dev opencl-headers
CC="$host-gcc --sysroot=$arm" STRIP=$host-strip _PYTHON_HOST_PLATFORM=linux-aarch64 \
  SIXLANE_CONFIGURE_FLAGS="--host=$host ${SIXLANE_CONFIGURE_FLAGS:-}" \
  PKG_CONFIG_SYSROOT_DIR=$arm PKG_CONFIG_LIBDIR=$arm/usr/lib/$host/pkgconfig \
  AUDITWHEEL_LD_LIBRARY_PATH=$arm/usr/lib/$host:$arm/lib/$host \
  "$here/make_packages.sh" "$arm/packages"
mkdir -p "$folder"
mv "$arm"/packages/*.whl "$folder"
