#!/bin/sh
# One task of a job array. It is given the shared folder, the number of shards, coreflab, and the words of its command.
set -u
folder=$1 count=$2 coreflab=$3
shift 3

# The store lies on the node's own disk, and the shared one only gets whole files.
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
cp "$folder/base.db" "$work/store.db" || exit

# At the time limit Slurm signals both this shell and coreflab, which stops with its finished runs stored.
trap : TERM
"$coreflab" --db "$work/store.db" --threads "${SLURM_CPUS_PER_TASK:-1}" --shard "$SLURM_ARRAY_TASK_ID/$count" "$@" >/dev/null
status=$?
"$coreflab" --db "$work/store.db" backup "$folder/$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}.db" >/dev/null
exit "$status"
