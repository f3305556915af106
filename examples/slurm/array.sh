#!/usr/bin/env bash
# Runs a manifest as a Slurm job array, with one shard for each task:
#
#   sbatch array.sh study.csv results --preset followup
#
# Further words go to `voxflow batch`. Submit it again to finish what a time limit cut off.
# The task numbers must have no gaps. Without GPUs, give sbatch --gres=none.
#SBATCH --job-name=voxflow
#SBATCH --array=1-8
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=1:00:00
#SBATCH --output=voxflow-%A_%a.log
set -euo pipefail

manifest=${1:?the manifest is missing}
folder=${2:?the output folder is missing}
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))

# For sites that grant cores without binding the job to them.
export POCL_MAX_PTHREAD_COUNT=${SLURM_CPUS_PER_TASK:-1}

exec voxflow batch "$manifest" -o "$folder" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" "${@:3}"
