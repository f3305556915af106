"""Builds a template, with each round's registrations in several jobs.

    snakemake --snakefile template.smk --cores 8 --config images='scans/*.nii.gz' results=study shards=8

voxflow keeps track of its own folder, and Snakemake would delete any output before making it again. So the rules'
outputs are only marks, in the folder `marks`. Further rules take the last as their input.
"""

import glob

IMAGES = sorted(glob.glob(config["images"]))
RESULTS = config.get("results", "template")
ROUNDS = int(config.get("rounds", 4))
SHARDS = int(config.get("shards", 8))
MEAN, SHARD = RESULTS + "/marks/mean_{round}", RESULTS + "/marks/round_{round}_shard_{shard}"
COMMAND = (
    "POCL_MAX_PTHREAD_COUNT={threads} voxflow template {input.images:q} -o {params.folder:q}"
    " --preset {params.preset:q} --rounds {params.rounds} --round {wildcards.round}"
)
PARAMS = {"folder": lambda _: RESULTS, "preset": config.get("preset", "auto"), "rounds": ROUNDS}

if len(IMAGES) < 2:
    raise WorkflowError(f"{config['images']} matches {len(IMAGES)} file(s), but a template needs two or more")


wildcard_constraints:
    round=r"\d+",
    shard=r"\d+",


rule all:
    input:
        expand(MEAN, round=ROUNDS),


rule shard:
    input:
        images=IMAGES,
        target=lambda wildcards: expand(MEAN, round=int(wildcards.round) - 1),
    output:
        touch(SHARD),
    params:
        **PARAMS,
    threads: 4
    shell:
        COMMAND + f" --shard {{wildcards.shard}}/{SHARDS}"


# Round 0 has no shards, and only prepares the first.
rule mean:
    input:
        images=IMAGES,
        shards=lambda wildcards: expand(SHARD, round=wildcards.round, shard=range(1, SHARDS + 1))
        if int(wildcards.round) > 0
        else [],
    output:
        touch(MEAN),
    params:
        **PARAMS,
    threads: 4
    shell:
        COMMAND
