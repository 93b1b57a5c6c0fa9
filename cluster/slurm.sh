#!/usr/bin/env bash
# Spreads `aalab run` or `aalab grade` over a Slurm job array, and merges the parts in a last job.
set -euo pipefail

usage() {
    cat >&2 <<'END'
Usage: slurm.sh [--wait] [--SBATCH-OPTION=VALUE]... SHARDS OUT (run | grade) [ARGUMENT]...

  slurm.sh --cpus-per-task=4 --time=30 16 report run --spp 1,4,16,64 --seeds 8
  slurm.sh --wait 8 grades grade --course cs1230 --images submissions/*

The result goes to OUT, and the parts and logs to OUT-parts/JOB. With --wait the script ends when
the merge does, with its exit status. AALAB names the program if it is not on PATH. The program,
the working directory and OUT must be on a file system that the nodes share.
END
    exit 2
}

# The most tasks that an array counted from 1 may have here. Slurm's default is 1,000.
most_tasks() {
    local config most=1000
    config=$(scontrol show config 2>/dev/null) || true
    if [[ $config =~ MaxArraySize\ *=\ *([0-9]+) ]]; then most=$((BASH_REMATCH[1] - 1)); fi
    if [[ $config =~ max_array_tasks=([0-9]+) ]] && ((BASH_REMATCH[1] < most)); then
        most=${BASH_REMATCH[1]}
    fi
    # Each task counts as a job, and other users need room too.
    if [[ $config =~ MaxJobCount\ *=\ *([0-9]+) ]] && ((BASH_REMATCH[1] / 2 < most)); then
        most=$((BASH_REMATCH[1] / 2))
    fi
    echo $((most > 1 ? most : 1))
}

submit() {
    local options=() wait=()
    while [[ ${1-} == -* ]]; do
        case $1 in
        --wait) wait=(--wait) ;;
        --help | -h) usage ;;
        *) options+=("$1") ;;
        esac
        shift
    done
    [[ $# -ge 3 && $1 =~ ^[1-9][0-9]*$ && -n $2 && $3 =~ ^(run|grade)$ ]] || usage
    local shards=$1 out aalab job tasks
    out=$(realpath --canonicalize-missing --no-symlinks -- "$2")
    shift 2
    aalab=$(command -v "${AALAB:-aalab}") || {
        echo "slurm.sh: cannot find ${AALAB:-aalab}; put it on PATH or set AALAB" >&2
        exit 2
    }
    mkdir -p "$out-parts"
    tasks=$(most_tasks)
    if ((shards > tasks)); then
        echo "An array here holds $tasks tasks, so each does up to $(((shards + tasks - 1) / tasks)) parts within its time limit."
    else
        tasks=$shards
    fi

    # Slurm expands % in the name of a log. An option given later wins, so the user's come last.
    local logs=${out//%/%%}-parts
    job=$(sbatch --parsable --job-name=aalab --array="1-$tasks" --output="$logs/%A-%a.log" \
        ${options[@]+"${options[@]}"} "$0" :part "$aalab" "$out" "$shards" "$tasks" "$@")
    job=${job%%;*}
    echo "Job $job has $shards parts. The merge writes $out, and its log to $out-parts/$job-merge.log."
    # The merge follows however the parts end: it is what names those that are missing.
    sbatch --job-name=aalab-merge --output="$logs/$job-merge.log" ${options[@]+"${options[@]}"} \
        --dependency="afterany:$job" ${wait[@]+"${wait[@]}"} "$0" :merge "$aalab" "$out" "$job"
}

part() {
    local aalab=$1 out=$2 shards=$3 tasks=$4 index status=0
    shift 4
    for ((index = SLURM_ARRAY_TASK_ID; index <= shards; index += tasks)); do
        "$aalab" "$@" --threads "${SLURM_CPUS_PER_TASK:-1}" --shard "$index/$shards" \
            --out "$out-parts/$SLURM_ARRAY_JOB_ID/$index" || status=$?
    done
    exit $status
}

merge() {
    local aalab=$1 out=$2 job=$3 parts=() part
    # A part that failed may have left an empty folder.
    for part in "$out-parts/$job"/*; do
        if [[ -f $part/results.json || -f $part/grades.json ]]; then parts+=("$part"); fi
    done
    if [[ ${#parts[@]} == 0 ]]; then
        echo "slurm.sh: no part finished; see $out-parts/$job-1.log" >&2
        exit 2
    fi
    exec "$aalab" merge "${parts[@]}" --out "$out"
}

case ${1-} in
:part) part "${@:2}" ;;
:merge) merge "${@:2}" ;;
*) submit "$@" ;;
esac
