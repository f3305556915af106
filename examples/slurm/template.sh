#!/usr/bin/env bash
# Submits a template to Slurm: for each round a job array that registers, and then one job that takes the mean.
#
#   ./template.sh scans/*.nii.gz -o study
#
# Run it on the login node; all its words go to `voxflow template`. Run it again to finish what a time limit cut off.
# ROUNDS and SHARDS set those numbers, and RESOURCES what each job asks sbatch for.
set -euo pipefail

rounds=${ROUNDS:-4}
shards=${SHARDS:-8}
read -ra resources <<<"${RESOURCES:---gres=gpu:1 --cpus-per-task=4 --mem=16G --time=1:00:00}"

if [[ ${1:-} == --in-job ]]; then
  # For sites that grant cores without binding the job to them.
  export POCL_MAX_PTHREAD_COUNT=${SLURM_CPUS_PER_TASK:-1}
  share=()
  [[ $2 == mean ]] || share=(--shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT")
  exec voxflow template "${@:3}" "${share[@]}"
fi

after=()
# submit shard|mean ROUND WORD... starts when the job before it has succeeded.
submit() {
  local array=() job
  [[ $1 == mean ]] || array=("--array=1-$shards")
  job=$(sbatch --parsable --job-name="voxflow-$1-$2" --output=voxflow-%j.log --kill-on-invalid-dep=yes \
    "${resources[@]}" "${array[@]}" "${after[@]}" "$0" --in-job "$1" "${@:3}" --rounds "$rounds" --round "$2")
  after=("--dependency=afterok:${job%%;*}")
}

submit mean 0 "$@"
for ((round = 1; round <= rounds; ++round)); do
  submit shard "$round" "$@"
  submit mean "$round" "$@"
done
