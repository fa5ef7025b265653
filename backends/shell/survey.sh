# shellcheck shell=bash
# Decides which tasks a run needs. No task can do that alone, as a temporary file that is gone must be made
# again for a reader further on.
#
#   rslc-survey.sh preview STATE [CHOSEN FORCED]   prints each such task and the reason, and changes nothing
#   rslc-survey.sh begin ENGINE [CHOSEN FORCED]    starts state/run/ afresh
#
# CHOSEN and FORCED are files of task numbers. An empty CHOSEN means all.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"

declare -A chosen=() forced=() reasons=() names=() jobs_of=() records=() readers=() holds_of=() blind=()
# By TASK.OUTPUT: "there" or "gone", for the temporary files of finished tasks.
declare -A temporaries=()
waiting=()

is_chosen() { [[ ${#chosen[@]} == 0 || -n ${chosen[$1]-} ]]; }

# need ID HOW REASON
need() {
    [[ -z ${due[$1]-} ]] || [[ ${due[$1]} == maybe && $2 == surely ]] || return 0
    [[ -n ${due[$1]-} ]] || waiting+=("$1")
    due[$1]=$2 reasons[$1]=$3
}

# Looks at all but the inputs of the loaded task. Fails if that is enough to know that it must run.
judge_outputs() {
    local at reason=''
    if [ -n "${forced[$id]-}" ]; then
        reason='it is forced'
    elif ! read_record; then
        reason='it has not run yet'
        [ ! -e "$record.err" ] || reason='its last run did not succeed'
    elif [ "$recorded_definition" != "$definition" ]; then
        reason='its command, image or list of files has changed'
    else
        for at in "${!outputs[@]}"; do
            if [[ " ${holds[*]} " == *" $id.$at "* ]]; then
                [ -e "${outputs[at]}" ] && temporaries[$id.$at]=there || temporaries[$id.$at]=gone
            elif [ ! -e "${outputs[at]}" ]; then
                reason="its output ${outputs[at]} is missing"
            fi
        done
    fi
    [ -z "$reason" ] || { need "$id" surely "$reason" && return 1; }
}

# judge_script FIRST END: its tasks, each by its own record.
judge_script() {
    local task producer path finished=() paths=() functions=()
    for ((task = $1; task < $2; ++task)); do
        load_task "$task"
        functions+=("task_$task")
        names[$id]=$name jobs_of[$id]=$job records[$id]=$record.done holds_of[$id]=${holds[*]}
        for producer in "${producers[@]}"; do readers[$producer]+=" $id"; done
        judge_outputs || continue
        finished+=("$id")
        for path in "${recorded_inputs[@]}"; do
            [ -n "${stamps[$path]+known}" ] || { stamps[$path]='' && paths+=("$path"); }
        done
    done
    take_stamps "${paths[@]}"
    for task in "${finished[@]}"; do
        load_task "$task"
        read_record
        compare_inputs
        [ -z "$changed_input" ] || need "$id" surely "its input $changed_input has changed"
        ! $is_blind || blind[$id]=${producers[*]}
    done
    unset -f "${functions[@]}"
}

# Forwards to the readers of what is written anew, and back to the writers of temporary files that are gone.
spread() {
    local task reader held round
    while [ "${#waiting[@]}" -gt 0 ]; do
        mapfile -t round < <(printf '%s\n' "${waiting[@]}" | sort -n)
        waiting=()
        for task in "${round[@]}"; do
            for reader in ${readers[$task]-}; do
                [ -n "${due[$reader]-}" ] || need "$reader" maybe "it reads what ${names[$task]} writes"
            done
            is_chosen "$task" || continue
            for held in ${holds_of[$task]}; do
                [[ ${temporaries[$held]-} != gone || ${held%.*} == "$task" ]] && continue
                need "${held%.*}" surely "${names[$task]} needs its temporary output"
            done
        done
    done
}

# survey [CHOSEN FORCED]
survey() {
    local task first producer
    if [ $# -gt 0 ]; then
        while read -r task; do chosen[$task]=1; done <"$1"
        while read -r task; do forced[$task]=1; done <"$2"
    fi
    for ((first = 0; first < task_count; first += tasks_per_script)); do
        judge_script "$first" $((first + tasks_per_script < task_count ? first + tasks_per_script : task_count))
    done
    for task in "${!blind[@]}"; do
        for producer in ${blind[$task]}; do
            [[ ${records[$producer]} -nt ${records[$task]} ]] && need "$task" surely "${names[$producer]} has run since"
        done
    done
    spread
}

# A line for each chosen task: its number, and unless it is up to date the reason.
print_reasons() {
    local task reason
    for ((task = 0; task < task_count; ++task)); do
        reason=${reasons[$task]-}
        ! is_chosen "$task" || printf '%s %s\n' "$task" "${reason//[[:cntrl:]]/?}"
    done
}

preview() {
    state=$1
    survey "${@:2}"
    print_reasons
}

# A task that is due holds its temporary files even if it is not chosen. One that none holds was left by a kill.
place_holds() {
    local task held folders=()
    local -A is_held=()
    for task in "${!due[@]}"; do
        for held in ${holds_of[$task]}; do is_held[$held]=1; done
    done
    for held in "${!is_held[@]}"; do folders+=("$run/holds/$held"); done
    in_batches folders mkdir -- || return
    for task in "${!due[@]}"; do
        for held in ${holds_of[$task]}; do : >"$run/holds/$held/$task"; done
    done
    for held in "${!temporaries[@]}"; do
        [[ ${temporaries[$held]} == gone || -n ${is_held[$held]-} ]] || remove_temporary "$held"
    done
}

begin() {
    local task
    survey "${@:2}"
    rm -rf -- "$run" && mkdir -p -- "$run"/{passed,holds} "$state"/{tasks,fetched} || return
    [ -s "$state/history" ] || echo 'rsl-history 1' >"$state/history"
    for task in "${!due[@]}"; do
        is_chosen "$task" || continue
        echo "due[$task]=${due[$task]}" >>"$run/due-$((task / tasks_per_script)).sh"
        echo "${jobs_of[$task]}"
    done >"$run/jobs"
    print_reasons >"$run/chosen" && read_clock && echo "rsl-run 1 $1 $now" >"$run/events" && place_holds
}

"$@"
