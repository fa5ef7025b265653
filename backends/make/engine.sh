# shellcheck shell=bash
# Runs a workflow on this machine, under GNU Make. The first argument names the function to call.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"

# hand_over MAKE OPTION...: with the list of jobs read first, the Makefile has a rule for each.
hand_over() {
    { echo 'surveyed := yes' && sed 's/.*/due-& := yes/' "$run/jobs"; } >"$run/jobs.mk" || exit
    exec "$@" --no-print-directory --file "$run/jobs.mk" --file "$folder/Makefile"
}

# from_make MAKE: for a person who has started the Makefile.
from_make() {
    local flags=${MAKEFLAGS-} task reason
    if [[ ${flags%% *} == *n* && $flags != -* ]]; then
        bash "$folder/rslc-survey.sh" preview "$state" | while read -r task reason; do
            [ -z "$reason" ] || { load_task "$task" && printf '%s: %s\n' "$name" "$reason"; }
        done
        return
    fi
    take_lock && bash "$folder/rslc-survey.sh" begin local && hand_over "$1"
}

# start JOBS: for rslc, which has begun the run and reads the events.
start() {
    unset MAKEFLAGS MFLAGS MAKELEVEL
    : >"$run/watched"
    echo $$ >"$run/process"
    hand_over make --keep-going --silent --jobs="$1"
}

job() {
    unset MAKEFLAGS MFLAGS MAKELEVEL
    [ -e "$run/watched" ] || is_verbose=true
    run_job "$1" 0 1000
}

# There is no queue: the run lasts as long as its lock is held.
count_queued() { echo 0; }
cancel() { :; }

"$@"
