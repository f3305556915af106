#!/usr/bin/env bash
# Runs voxflow-distributed on the Slurm that tests/cluster/run has started, cancels its job midway, and compares the
# field with that of a local cluster.
# Usage: distributed.sh PYTHON FOLDER, where PYTHON can import voxflow.distributed.
set -euo pipefail
python=${1:?the path of Python is missing}
folder=${2:?the folder is missing}
options=(--preset motion --block 32 --memory 1G --quiet)

fail() { echo "cluster: $*" >&2 && exit 1; }

"$python" "$(dirname "${BASH_SOURCE[0]}")/../bench/distributed.py" "$folder" --side 96 "${options[@]}"
"$python" -m voxflow.distributed register "$folder"/{fixed,moving}.zarr -o "$folder/slurm" "${options[@]}" \
  --slurm all --no-gpu --cores 2 --interface lo &
run=$!
trap 'kill "$run" 2>/dev/null || true' EXIT
until [[ -d $folder/slurm/field.ome.zarr/0/c ]]; do
  kill -0 "$run" || fail "voxflow-distributed ended before its first block"
  sleep 0.2
done
scancel --name=voxflow --user="$(id -un)"
wait "$run"
diff --recursive "$folder"/{result,slurm}/field.ome.zarr || fail "the field from Slurm is not that of a local cluster"
[[ -z $(squeue --noheader --name=voxflow --states=PENDING,RUNNING) ]] || fail "a worker's job is left"
# Slurm's daemons do not stop while a job is still ending.
while [[ $(squeue --noheader --name=voxflow) ]]; do sleep 0.5; done
echo "cluster: voxflow-distributed survives a cancelled job, and gives the field of a local cluster" >&2
