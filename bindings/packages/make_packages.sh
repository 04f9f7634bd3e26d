#!/bin/sh
# Usage: make_packages.sh FOLDER
# Writes the sdist into FOLDER, and a wheel that is built from it and holds the libraries it links.
# PATH must lead to a Python environment with the packages of requirements.txt.
set -eu
folder=${1:?the folder for the packages is not given}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python -m build --no-isolation --outdir "$work" "$(dirname "$0")/../.."
python -m auditwheel repair --wheel-dir "$work/repaired" "$work"/*.whl
python -m wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl

# Each bundled library's licence goes with it. auditwheel has added a hash to its name.
licences=$(echo "$work"/unpacked/*/*.dist-info/licenses)
for library in "$work"/unpacked/*/sixlane.libs/*; do
  name=$(basename "$library" | sed -E 's/-[0-9a-f]{8}\././')
  package=$(dpkg-query --search "*/$name" | sed 's/:.*//; q')
  cp "/usr/share/doc/$package/copyright" "$licences/$package.txt" || {
    echo "The licence of $name was not found: it must come from a Debian package." >&2
    exit 1
  }
done

mkdir -p "$folder"
python -m wheel pack --dest-dir "$folder" "$work"/unpacked/*
mv "$work"/*.tar.gz "$folder"
