# shellcheck shell=bash disable=SC2034
# One attempt at one task, in the directory where its files are. This much travels with a job into a sandbox.
set -u
unset CDPATH

# The variables of these scripts take the place of the user's that have the same names. So the first script of a
# run notes those in lower case, and each command gets them back.
[ -n "${RSLC_USER_ENV+noted}" ] ||
    RSLC_USER_ENV=$(compgen -e -X '![[:lower:]]*' | while read -r; do declare -p "$REPLY"; done)
export RSLC_USER_ENV

# exec_with_user_env COMMAND...
exec_with_user_env() {
    eval "$RSLC_USER_ENV" 2>/dev/null
    unset RSLC_USER_ENV
    exec "$@"
}

# The generated function task_ID sets what differs from these.
clear_task() {
    name='' key='' definition='' image='' speed=1 cores=1 retries=0 allow_failure=false
    # A directory ends in a slash. Commands and time limits are for each attempt, or there is just one.
    inputs=() outputs=() commands=() timeouts=()
    # PATH TAG SOURCE for each way to fetch an input, the best first.
    replicas=()
    # The tasks whose outputs it reads, and as TASK.OUTPUT the temporary files that it writes or reads.
    producers=() holds=()
    # Input directories that lose temporary files, and so cannot be compared with how they were.
    shrinking=()
    # A job is named after its first task, which lists them all. Each has its parents within the job.
    id=$1 job=$1 members=("$1") after=()
}

say() { printf '%s\n' "$*" >&2; }

# Sets $now, in microseconds.
read_clock() {
    now=${EPOCHREALTIME-}
    now=${now/[^0-9]/}
    [ -n "$now" ] || printf -v now '%(%s)T000000' -1
}

# in_batches LIST COMMAND...: runs the command on the items of the array LIST, however many.
in_batches() {
    local -n items=$1
    shift
    if [ "${#items[@]}" -gt 100 ]; then
        printf '%s\0' "${items[@]}" | xargs -0 "$@"
    elif [ "${#items[@]}" -gt 0 ]; then
        "$@" "${items[@]}" </dev/null
    fi
}

make_folder_of() {
    local path=${1%/}
    [[ $path != ?*/* || -d ${path%/*} ]] || mkdir -p -- "${path%/*}"
}

# fetch PATH SOURCE: downloads a URL, or links to a path.
fetch() {
    local partial=$1.rslc-$$
    [[ $partial == /* ]] || partial=./$partial
    make_folder_of "$1" || return
    case $2 in
    *://*) curl --fail --silent --show-error --location --globoff --remote-time --output "$partial" --url "$2" ;;
    *) [ -e "$2" ] && ln -s -- "$(realpath -- "$2")" "$partial" ;;
    esac && mv -fT -- "$partial" "$1" && return
    rm -f -- "$partial"
    say "rslc: cannot fetch $1 from $2"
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

# Only for what the attempt that has just ended wrote.
discard_outputs() {
    local paths=("${outputs[@]%/}")
    in_batches paths rm -rf --
}

# make_output_folders COMMAND: a directory output starts empty, unless the command would rather make it.
make_output_folders() {
    local path start=$'mkdir[^;&|\n]*[ \'"]' end=$'/*([ \'";&\n]|$)'
    for path in "${outputs[@]}"; do
        make_folder_of "$path" || return
        [[ $path != */ || $1 =~ $start"${path%/}"$end ]] || mkdir -p -- "$path" || return
    done
}

stop_process_tree() {
    local children child
    children=$(grep -lsE "^PPid:[[:space:]]+$1\$" /proc/[0-9]*/status)
    kill "$1" 2>/dev/null
    for child in $children; do stop_process_tree "${child//[^0-9]/}"; done
}

# From here on a signal stops the command, and the script lives to clear up after it.
interrupted=false child=''
catch_signals() { trap 'interrupted=true; [ -z "$child" ] || stop_process_tree "$child"' INT TERM HUP; }

# run_command TEXT TIMEOUT USAGE: the file USAGE gets the peak memory in KiB, and a last line of microseconds.
run_command() {
    local shell=(bash -euo pipefail -c "$1" "$name") script='' status=0 started
    # One argument can hold only 128 KiB.
    if [ "${#1}" -gt 30000 ]; then
        script=$(mktemp ./.rslc-command.XXXXXX) && printf '%s\n' "$1" >"$script" || return
        shell=(bash -euo pipefail "$script")
    fi
    [ -z "$image" ] || shell=(apptainer exec --bind "$PWD" --pwd "$PWD" -- "$image" "${shell[@]}")
    [ ! -x /usr/bin/time ] || shell=(/usr/bin/time -f %M -o "$3" -- "${shell[@]}")
    [ "$2" = 0 ] || shell=(timeout --kill-after=10 "$2" "${shell[@]}")

    : >"$3"
    read_clock && started=$now
    # Descriptor 9 is the run's lock, which nothing that the command leaves behind may keep.
    exec_with_user_env "${shell[@]}" </dev/null 9>&- &
    child=$!
    ! $interrupted || stop_process_tree "$child"
    wait "$child" || status=$?
    while $interrupted && kill -0 "$child" 2>/dev/null; do wait "$child"; done
    child=''
    read_clock && echo $((now - started)) >>"$3"

    [[ $2 == 0 || $status != 124 ]] || say "rslc: the task was stopped at its timeout of $2 s"
    [ -z "$script" ] || rm -f -- "$script"
    ! $interrupted || status=143
    return "$status"
}

# attempt RETRY USAGE: its inputs are there, and its outputs are not. A failure leaves none behind.
attempt() {
    local command=${commands[$1]-${commands[0]}} status
    make_output_folders "$command" && run_command "$command" "${timeouts[$1]-${timeouts[0]-0}}" "$2" &&
        all_exist output "${outputs[@]}" && return
    status=$?
    discard_outputs
    return "$status"
}

# A task that fails, or is held up by one that did, holds up those after it in its job.
declare -A held_up=()
is_held_up() {
    local parent
    for parent in "${after[@]}"; do
        [ -z "${held_up[$parent]-}" ] || { held_up[$id]=1 && return; }
    done
    return 1
}
