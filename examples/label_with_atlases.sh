#!/usr/bin/env bash
# Multi-atlas labelling: registers each atlas to the target, brings its labels along, and takes a vote.
# VOXFLOW names the program, and PRESET the preset.
set -euo pipefail

if (($# < 4 || $# % 2 != 0)); then
  echo "Usage: $0 TARGET OUTPUT ATLAS ATLAS_LABELS [ATLAS ATLAS_LABELS...]" >&2
  exit 2
fi
voxflow=${VOXFLOW:-voxflow}
target=$1
output=$2
shift 2
for input in "$target" "$@"; do
  if [[ $output -ef $input ]]; then
    echo "$0: the output $output is also an input" >&2
    exit 3
  fi
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
while (($# > 0)); do
  "$voxflow" register "$target" "$1" -o "$work/field.nii" --preset "${PRESET:-subjects}"
  "$voxflow" apply "$work/field.nii" "$2" -o "$work/labels_$#.nii.gz" --interpolation label
  shift 2
done
"$voxflow" average "$work"/labels_*.nii.gz --vote -o "$output"
