# shellcheck shell=bash
# Runs a workflow on this machine, under GNU Make. The first argument names the function to call.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"

# hand_over MAKE OPTION...: with the list of jobs read first, the Makefile has a rule for each.
hand_over() {
    { echo 'rslc-surveyed := yes' && sed 's/.*/due-& := yes/' "$run/jobs"; } >"$run/jobs.mk" || exit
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

# start JOBS [CORES]: for rslc, which has begun the run and reads the events. With CORES, the jobs share so many.
start() {
    unset MAKEFLAGS MFLAGS MAKELEVEL
    : >"$run/watched"
    [ $# = 1 ] || { echo "$2" >"$run/cores" && : >"$run/busy"; }
    echo $$ >"$run/process"
    hand_over make --keep-going --silent --jobs="$1"
}

# Waits, in its turn, until the loaded task fits beside the jobs that are alive, or there are none. Each of those
# has its process and its cores in state/run/busy.
wait_for_cores() {
    local all process taken used alive
    read -r -u 8 all
    flock 8 2>/dev/null
    while true; do
        used=0 alive=()
        while read -r process taken; do
            ! kill -0 "$process" 2>/dev/null || { used=$((used + taken)) && alive+=("$process $taken"); }
        done <"$run/busy"
        ((used > 0 && used + cores > all)) || break
        sleep 0.05
    done
    printf '%s\n' "${alive[@]}" "$$ $cores" >"$run/busy"
} 8<>"$run/cores"

job() {
    unset MAKEFLAGS MFLAGS MAKELEVEL
    [ -e "$run/watched" ] || is_verbose=true
    [ ! -e "$run/cores" ] || { load_task "$1" && wait_for_cores; }
    run_job "$1" 0 1000
}

# There is no queue: the run lasts as long as its lock is held.
count_queued() { echo 0; }
cancel() { :; }

"$@"
