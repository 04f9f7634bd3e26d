#!/usr/bin/env bash
# Finds the dynamic aperture of the example ring over five error seeds, in the folder given.
set -euo pipefail
folder=${1:?give a folder for the results}

python "$(dirname "$0")/make_seeds.py" "$folder"
set -- da "$folder/seed1.json" --variants "$folder"/seed[2-5].json --nemitt 1e-5 1e-5 \
  --r-max 36 --steps 72 --turns 2000 --ignore-apertures -o "$folder/da.csv"
echo "sixlane $*"
python -m sixlane "$@"
