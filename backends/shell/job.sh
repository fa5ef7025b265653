# shellcheck shell=bash disable=SC2034
# What happens in the working directory before and after an attempt, whichever engine makes it.
#
# state/run/ is for one run: due-N.sh says which tasks of a script are to run, passed/ marks those that have,
# holds/TASK.OUTPUT/ has the tasks that still need a temporary file, and events has a line for each step.
# shellcheck source=backends/shell/records.sh
. "${BASH_SOURCE[0]%/*}/rslc-records.sh"
run=$state/run
# "surely", or "maybe" for a task that runs only if an input has changed when its turn comes.
declare -A due=() due_is_read=()
# Whether to tell the steps on standard error too, and whether several machines write the files.
is_verbose=false is_shared=false

# Keeps other runs out for as long as this process or a child lives. A file system may have no locks.
take_lock() {
    exec 9>>"$folder/lock" || return
    flock --nonblock --conflict-exit-code 99 9 2>/dev/null
    [ $? != 99 ] || { say "rslc: another run is using $folder" && return 1; }
}

# append FILE LINE: without the lock, NFS can lose one of two lines.
append() {
    { ! $is_shared || flock 8 2>/dev/null; printf '%s\n' "$2" >&8; } 8>>"$1"
}

# report EVENT [TEXT]
exec 7>&2
report() {
    local text=${2-}
    read_clock
    append "$run/events" "$now $id $1 ${text//[[:cntrl:]]/?}"
    $is_verbose || return 0
    case $1 in
    done) printf 'done    %s\n' "$name" ;;
    retry | kept) printf '%-8s%s (%s)\n' "$1" "$name" "$text" ;;
    failed | tolerated) cat -- "$record.failure" ;;
    esac >&7
}

# Whether the loaded task has yet to run.
is_due() {
    local script=$((id / tasks_per_script))
    # shellcheck source=/dev/null
    [[ -n ${due_is_read[$script]-} || ! -f $run/due-$script.sh ]] || . "$run/due-$script.sh"
    due_is_read[$script]=1
    [[ -n ${due[$id]-} && ! -e $run/passed/$id ]]
}

# Passes a task whose producers have written the same again.
pass_if_unchanged() {
    [ "${due[$id]}" = maybe ] && read_record || return
    take_stamps "${recorded_inputs[@]}"
    compare_inputs
    [ -z "$changed_input" ] && ! $is_blind && touch -- "$record.done" && pass current
}

set_aside() {
    local kept
    mkdir -p -- "$state/replaced" && kept=$(mktemp -d -- "$state/replaced/XXXXXX") && mv -- "$1" "$kept/" || return
    report kept "$1 was not as a run had left it, and is now in ${kept#./}"
}

# remove_outputs PATH...: deletes those that are just as the task wrote them. Any other is the user's.
remove_outputs() {
    local path present=() own=()
    for path in "$@"; do [[ ! -e ${path%/} && ! -L ${path%/} ]] || present+=("$path"); done
    [ "${#present[@]}" -gt 0 ] || return 0
    read_record
    take_stamps "${present[@]}"
    for path in "${present[@]}"; do
        if [ "${stamps[$path]}" = "${was_written[$path]-none}" ]; then
            own+=("${path%/}")
        elif [[ -e ${path%/} || -L ${path%/} ]]; then
            rmdir -- "${path%/}" 2>/dev/null || set_aside "${path%/}" || return
        fi
    done
    in_batches own rm -rf --
}

# remove_temporary TASK.OUTPUT
remove_temporary() (
    load_task "${1%.*}"
    remove_outputs "${outputs[${1#*.}]}"
)

# The last to let go of a temporary file finds its folder of holds empty.
release_temporaries() {
    local held mine=()
    for held in "${holds[@]}"; do mine+=("$run/holds/$held/$id"); done
    in_batches mine rm -f --
    for held in "${holds[@]}"; do
        if rmdir -- "$run/holds/$held" 2>/dev/null; then remove_temporary "$held"; fi
    done
}

# state/fetched/ tells a copy that was fetched from a file of the user's. TAG is the hash of the path, a dash, and
# the hash of its replicas.
identify() { stat -c '%s %.9Y' -- "$1"; }

# drop_outdated_copy PATH TAG
drop_outdated_copy() {
    local tag identity note=$state/fetched/${2%-*}
    [[ -s $note && (-e $1 || -L $1) ]] && read -r tag identity <"$note" || return 0
    if [ "$identity" != "$(identify "$1")" ]; then
        : >"$note"
    elif [[ $tag != "$2" || ! -e $1 ]]; then
        rm -f -- "$1"
    fi
}

# fetch_once PATH TAG SOURCE: tasks that want it at the same time wait for the first.
fetch_once() {
    local note=$state/fetched/${2%-*}
    {
        flock 8 2>/dev/null
        drop_outdated_copy "$1" "$2"
        [[ -e $1 || -L $1 ]] || { fetch "$1" "$3" && echo "$2 $(identify "$1")" >"$note"; }
    } 8>>"$note"
}

make_way() {
    remove_outputs "${outputs[@]}" || return
    [[ ! -e $record.done && ! -e $record.failure ]] || rm -f -- "$record.done" "$record.failure"
    list_watched
    take_stamps "${watched[@]}"
}

pass() {
    release_temporaries
    : >"$run/passed/$id"
    report "$@"
}

# succeed USAGE
succeed() {
    local usage=() path size sizes=''
    write_record || return
    mapfile -t usage <"$1"
    for path in "${outputs[@]}"; do
        size=${stamps[$path]%:*}
        [ "$size" != directory ] || size=$(du -sbL -- "$path" 2>/dev/null)
        sizes+=" ${size%%[^0-9]*}"
    done
    [ "${#usage[@]}" -gt 1 ] || usage=(0 "${usage[@]}")
    append "$state/history" "$name"$'\t'"${usage[-1]} $speed ${usage[-2]}$sizes"
    pass 'done'
}

# fail RETRY HOW: succeeds if the tasks after it may run all the same.
fail() {
    local command=${commands[$1]-${commands[0]}}
    if [ "$1" -lt "$retries" ]; then
        report retry "$2"
        return 1
    fi
    {
        printf 'FAILED  %s (%s)\n' "$name" "$2"
        printf '%s\n' "${command:0:1000}" | sed 's/^/        /'
        tail -n 15 -- "$record.err" 2>/dev/null | cut -b -1000 | sed -e 's/^/        | /' -e "\$a\\"
        printf '        its output is in %s.out and .err\n' "${record#./}"
    } >"$record.failure"
    if $allow_failure; then pass tolerated "$2"; else report failed "$2" && return 1; fi
}

# The rest is for engines whose jobs run in the working directory.

# An engine says here what follows when a signal has stopped attempt $1.
on_interruption() { report stopped && exit 143; }

# run_attempts FIRST LAST: of the loaded task, counted from 0.
run_attempts() {
    local retry status at
    for ((retry = $1; retry <= $2 && retry <= retries; ++retry)); do
        report start
        {
            for ((at = 0; at < ${#replicas[@]}; at += 3)); do fetch_once "${replicas[@]:at:3}"; done
            all_exist input "${inputs[@]}" && make_way && attempt "$retry" "$record.usage" 7>&- && succeed "$record.usage"
        } >"$record.out" 2>"$record.err" && return
        status=$?
        if $interrupted || [ -e "$run/cancelled" ]; then
            on_interruption "$retry"
            return
        fi
        fail "$retry" "exit status $status" && return
    done
    return 1
}

# run_job JOB FIRST LAST: its tasks, back to back.
run_job() {
    local member
    catch_signals
    load_task "$1"
    for member in "${members[@]}"; do
        load_task "$member"
        is_held_up || ! is_due || { ! $interrupted && { pass_if_unchanged || run_attempts "$2" "$3"; }; } || held_up[$member]=1
    done
    [ "${#held_up[@]}" = 0 ]
}
