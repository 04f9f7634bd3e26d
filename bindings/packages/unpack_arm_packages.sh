#!/bin/sh
# Usage: unpack_arm_packages.sh FOLDER PACKAGE...
# Unpacks this system's packages for 64-bit Arm, with all that they depend on, into FOLDER. It
# needs no root, and leaves the system's own lists of packages alone.
set -eu
folder=${1:?the folder is not given}
shift
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$folder" "$state/lists/partial" "$state/archives/partial"
touch "$state/status"

apt_for_arm() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$state" \
    -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o Debug::NoLocking=true \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

apt_for_arm update
apt_for_arm install --download-only --no-install-recommends "$@"
for package in "$state"/archives/*.deb; do
  dpkg-deb --extract "$package" "$folder"
done

# An absolute link would lead to this system's own library.
find "$folder" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$folder$(readlink "$link")" "$link"
done
