# shellcheck shell=bash
# Runs one task, in the working directory:
#   SCRIPT job TASK RETRY   one attempt, for a scheduler that retries by itself
#   SCRIPT local TASK       all its attempts, unless it is up to date
# The function task_TASK sets these variables. The arrays of commands and time limits have an entry for
# each attempt, or just one.
name='' key='' image='' retries=0 allow_failure=false
inputs=() outputs=() commands=() timeouts=()
fetch_inputs() { :; }

set -u
export PATH
say() { printf '%s\n' "$*" >&2; }

# fetch PATH SOURCE...: unless PATH is there, gets it from the first source that works.
fetch() {
    local path=$1 partial=$1.rslc-$$ source
    shift
    [ ! -e "$path" ] || return 0
    mkdir -p -- "$(dirname -- "$path")"
    for source in "$@"; do
        case $source in
        *://*) curl --fail --silent --show-error --location --globoff --output "./$partial" --url "$source" ;;
        *) [ -e "$source" ] && ln -s -- "$(realpath -- "$source")" "$partial" ;;
        esac && mv -fT -- "$partial" "$path" && return 0
        rm -f -- "$partial"
    done
    say "rslc: cannot fetch $path from any of: $*"
    return 1
}

# all_exist WHAT PATH...
all_exist() {
    local what=$1 path status=0
    shift
    for path in "$@"; do
        [ -e "$path" ] || { say "rslc: the $what $path is missing" && status=1; }
    done
    return "$status"
}

clear_outputs() {
    local path
    for path in "${outputs[@]}"; do
        [[ ! -e ${path%/} && ! -L ${path%/} ]] || rm -rf -- "${path%/}"
    done
}

# run_command TEXT SECONDS
run_command() {
    local shell=(bash -euo pipefail -c "$1" "$name") script='' status=0
    # One argument can hold only 128 KiB.
    if [ "${#1}" -gt 30000 ]; then
        script=$(mktemp ./.rslc-command.XXXXXX) && printf '%s\n' "$1" >"$script" || return
        shell=(bash -euo pipefail "$script")
    fi
    [ -z "$image" ] || shell=(apptainer exec --bind "$PWD" --pwd "$PWD" -- "$image" "${shell[@]}")
    if [ "$2" = 0 ]; then
        "${shell[@]}" </dev/null || status=$?
    else
        # timeout starts a process group of its own, so signals must be passed on.
        timeout --kill-after=10 "$2" "${shell[@]}" </dev/null &
        trap 'kill $!; exit 130' INT TERM
        wait $! || status=$?
        trap - INT TERM
        [ "$status" -ne 124 ] || say "rslc: the task was stopped at its timeout of $2 s"
    fi
    [ -z "$script" ] || rm -f -- "$script"
    return "$status"
}

# attempt RETRY
attempt() {
    local path
    fetch_inputs && all_exist input "${inputs[@]}" || return
    clear_outputs
    for path in "${outputs[@]}"; do
        path=${path%/}
        [[ $path != ?*/* || -d ${path%/*} ]] || mkdir -p -- "${path%/*}" || return
    done
    run_command "${commands[$1]-${commands[0]}}" "${timeouts[$1]-${timeouts[0]-0}}" && all_exist output "${outputs[@]}"
}

# is_up_to_date MARK: the task has succeeded as it now stands, its outputs are there, and no input is newer.
is_up_to_date() {
    local path recorded=''
    [ -f "$1" ] && read -r recorded <"$1" && [ "$recorded" = "rsl-task 1 done $key" ] || return
    for path in "${outputs[@]}"; do [ -e "$path" ] || return; done
    for path in "${inputs[@]}"; do [ ! "$path" -nt "$1" ] || return; done
}

# set_aside_foreign_outputs STATE CLAIM: an output that no run of this task made is the user's, and is kept.
set_aside_foreign_outputs() {
    local path kept
    local -A claimed=()
    [ ! -f "$2" ] || while IFS= read -r -d '' path; do claimed[$path]=1; done <"$2"
    for path in "${outputs[@]}"; do
        path=${path%/}
        [[ -z ${claimed[$path]-} && (-e $path || -L $path) ]] || continue
        mkdir -p -- "$1/replaced" && kept=$(mktemp -d -- "$1/replaced/XXXXXX") && mv -- "$path" "$kept/" || return
        say "rslc: $path was there before $name ran, and is kept in $kept"
    done
    printf '%s\0' 'rsl-outputs 1' "${outputs[@]%/}" >"$2"
}

# report OUTCOME: rslc run counts these.
report() { [ -z "${RSLC_OUTCOMES-}" ] || echo "$1" >>"$RSLC_OUTCOMES"; }

run_locally() {
    local state=${0%/*}/state retry status
    local record=$state/${key%-*}
    if is_up_to_date "$record.done"; then
        report current
        return 0
    fi
    [ -d "$state" ] || mkdir -p -- "$state" || return
    [ ! -e "$record.done" ] || rm -f -- "$record.done"
    set_aside_foreign_outputs "$state" "$record.outputs" || return

    for ((retry = 0; retry <= retries; ++retry)); do
        if attempt "$retry" >"$record.out" 2>"$record.err"; then
            echo "rsl-task 1 done $key" >"$record.done"
            say "done    $name"
            report 'done'
            return 0
        else
            status=$?
        fi
        [ "$retry" -eq "$retries" ] || say "retry   $name (exit status $status)"
    done

    clear_outputs
    local command=${commands[retries]-${commands[0]}}
    say "FAILED  $name (exit status $status)
        ${command:0:1000}
$(tail -n 15 -- "$record.err" | sed 's/^/        | /')
        its output is in $record.out and .err"
    if $allow_failure; then report tolerated; else report failed && return "$status"; fi
}

main() {
    "task_$2" || exit
    if [ "$1" = job ]; then
        # The scheduler has put the job into its container.
        image=''
        attempt "$3"
    else
        run_locally
    fi
}
