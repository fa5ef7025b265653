# shellcheck shell=bash
# An emitted workflow's jobs in Slurm's queue. The first argument names the function to call.
#
# Slurm forgets a failed job after a while, and then takes a dependency on it as met. So a job also checks its
# parents' marks. A line of state/run/arrays/N is a job and its parents; through/ has the parents of what is not
# submitted.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"
is_shared=true

# slurm COMMAND...: without the variables that would change what it sees or submits. Those that choose the cluster
# and who pays stay.
slurm() (
    for variable in "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}" "${!SLURM_@}" "${!SRUN_@}"; do
        [[ $variable =~ ^(SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)|SBATCH_(ACCOUNT|QOS))$ ]] || unset "$variable"
    done
    exec "$@" 6>&- 9>&-
)

have_passed() {
    local parent further
    for parent in "$@"; do
        [ ! -e "$run/passed/job-$parent" ] || continue
        [ -f "$run/through/$parent" ] && read -r -a further <"$run/through/$parent" && have_passed "${further[@]}" || return
        : >"$run/passed/job-$parent"
    done
}

# Slurm has stopped the job. If it has requeued it, the task starts over. If not, for its time or its memory, say,
# the later attempts in this job are lost too.
on_interruption() {
    local restarts
    restarts=$(slurm squeue --noheader --states=all --jobs="$SLURM_JOB_ID" --Format=RestartCnt 2>/dev/null | sort -n | tail -n 1)
    if [[ -e $run/cancelled || ${restarts:-0} -gt ${SLURM_RESTART_COUNT-0} ]]; then
        end_record stopped ''
        exit 143
    fi
    tail -n 5 -- "$run/slurm/$SLURM_JOB_ID.log" >>"$log.err" 2>/dev/null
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
    listing=$(slurm squeue --noheader --array --all --user="$UID" --format='%i %o') || return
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
    cut -d _ -f 1 <<<"$listing" | sort -rnu | slurm xargs --no-run-if-empty scancel --quiet
}

[ "${BASH_SOURCE[0]}" != "$0" ] || "$@"
