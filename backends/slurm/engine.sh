# shellcheck shell=bash
# A workflow's jobs in Slurm's queue. The first argument names the function to call.
#
# Slurm forgets a failed job after a while, and then takes a dependency on it as met. So a job also checks its
# parents' marks. A line of state/run/arrays/N is a job and its parents; through/ has the parents of what is not
# submitted.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"
is_shared=true

have_passed() {
    local parent further
    for parent in "$@"; do
        [ ! -e "$run/passed/job-$parent" ] || continue
        [ -f "$run/through/$parent" ] && read -r -a further <"$run/through/$parent" && have_passed "${further[@]}" || return
        : >"$run/passed/job-$parent"
    done
}

# Slurm has stopped the job, for its time or its memory, say. Its later attempts in this job are lost too.
on_interruption() {
    [ ! -e "$run/cancelled" ] || { report stopped && exit 143; }
    tail -n 5 -- "$run/slurm/$SLURM_JOB_ID.log" >>"$record.err" 2>/dev/null
    fail "$last_retry" 'Slurm stopped the job'
}

# job ARRAY FIRST LAST: those attempts at one element.
job() {
    local lines line
    last_retry=$3
    mapfile -t -s "${SLURM_ARRAY_TASK_ID-0}" -n 1 lines <"$run/arrays/$1" && read -r -a line <<<"${lines[0]}" || exit
    [ ! -e "$run/cancelled" ] || exit
    have_passed "${line[@]:1}" || { say 'rslc: a task before this one has not succeeded' && exit 1; }
    run_job "${line[0]}" "$2" "$3" && : >"$run/passed/job-${line[0]}"
}

# The id of each job and element that runs this folder's script.
launcher=$(cd -- "$folder" && pwd -P)/rslc-launch.sh
list_queued() {
    local listing queued command
    listing=$(squeue --noheader --array --all --user="$UID" --format='%i %o') || return
    while read -r queued command; do
        [[ $command != "${launcher%%$'\n'*}"* ]] || echo "$queued"
    done <<<"$listing"
}

count_queued() {
    local listing
    listing=$(list_queued) && wc -w <<<"$listing"
}

cancel() {
    local listing
    : >"$run/cancelled"
    listing=$(list_queued) || return
    cut -d _ -f 1 <<<"$listing" | sort -rnu | xargs --no-run-if-empty scancel --quiet
}

# start [JOBS]: for rslc, which has begun the run.
start() {
    echo $$ >"$run/process"
    exec bash "$folder/submit.sh" --begun ${1:+--max-jobs "$1"}
}

[ "${BASH_SOURCE[0]}" != "$0" ] || "$@"
