#!/bin/sh
#SBATCH --job-name=coreflab
#SBATCH --array=1-4
#SBATCH --cpus-per-task=1
#SBATCH --output=shard-%a.log
# One shard of a study or sweep. The array must count from 1.
#
#   coreflab backup base.db
#   sbatch --wait slurm-array.sh study dusek pairs
#   coreflab merge shard-*.db
#   coreflab resume last
set -eu

# The job works on the node's own disk, and touches the shared one only to copy whole files.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
shard="shard-$SLURM_ARRAY_TASK_ID.db"
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

# A job that is submitted again goes on from what it had saved. A shard of any other job holds other data or runs.
stamp="shard-$SLURM_ARRAY_TASK_ID.job"
job="$(cksum < base.db) $shards $*"
if [ ! -f "$shard" ]; then
    printf '%s\n' "$job" > "$stamp"
    cp base.db "$work/store.db"
elif [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$job" ]; then
    cp "$shard" "$work/store.db"
else
    echo "$shard is from another command or another base.db; merge it if you need it, then remove it" >&2
    exit 1
fi

# At the time limit Slurm signals both this shell and coreflab, which stops with its steps stored.
trap : TERM
status=0
coreflab --db "$work/store.db" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" || status=$?
coreflab --db "$work/store.db" backup "$work/done.db"
cp "$work/done.db" "$shard.part"
mv "$shard.part" "$shard"
exit "$status"
