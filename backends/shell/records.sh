# shellcheck shell=bash disable=SC2034
# What is known of finished tasks. It lasts from run to run, and is the same for every engine.
#
# state/tasks/KEY.done holds, each ended by a NUL: "rsl-task 1", the hash of the task's definition, then "in" or
# "out" with a path and its stamp for each file, and "end". A record that was cut short counts for nothing.
# shellcheck source=backends/shell/task.sh
. "${BASH_SOURCE[0]%/*}/rslc-task.sh"
folder=${BASH_SOURCE[0]%/*}
state=$folder/state
workflow='' task_count=0 tasks_per_script=1
# shellcheck source=/dev/null
. "$folder/rslc-workflow.sh"

load_task() {
    clear_task "$1"
    # shellcheck source=/dev/null
    declare -F "task_$id" >/dev/null || . "$folder/rslc-tasks-$((id / tasks_per_script)).sh"
    "task_$id"
    record=$state/tasks/$key
}

# A stamp changes when its file does: the size, with the checksum up to 1 MiB and the time of the last write beyond.
declare -A stamps=()

stamp_of_directory() (
    cd -- "$1" 2>/dev/null || exit
    find -L . -name '.rslc*' -prune -o -type d -printf '%p\0' -o -type f -size +1024k -printf '%p %s %T@\0' \
        -o -type f -exec md5sum -z -- {} + 2>/dev/null | LC_ALL=C sort -z | md5sum
)

# take_stamps PATH...: fills $stamps with a few processes for them all. A missing file has an empty one.
take_stamps() {
    local path line lines=() files=() small=()
    for path in "$@"; do
        stamps[$path]=''
        if [ -f "$path" ]; then
            files+=("$path")
        elif [ -d "$path" ]; then
            line=$(stamp_of_directory "$path")
            stamps[$path]=directory:${line::32}
        elif [ -e "$path" ]; then
            stamps[$path]=0:special
        fi
    done
    [ "${#files[@]}" -gt 0 ] || return 0
    mapfile -d '' lines < <(in_batches files stat -L --printf '%s:%.9Y %n\0' -- 2>/dev/null)
    for line in "${lines[@]}"; do
        path=${line#* }
        stamps[$path]=${line%% *}
        [ "${line%%:*}" -gt 1048576 ] || small+=("$path")
    done
    mapfile -d '' lines < <(in_batches small md5sum -z -- 2>/dev/null)
    for line in "${lines[@]}"; do
        path=${line:34}
        stamps[$path]=${stamps[$path]%:*}:${line::32}
    done
}

# Sets $recorded_definition and $recorded_inputs, and the stamps by path in $was_read and $was_written.
declare -A was_read=() was_written=()
read_record() {
    local fields=() at
    was_read=() was_written=() recorded_inputs=() recorded_definition=''
    [ -f "$record.done" ] && mapfile -d '' fields <"$record.done" || return
    [[ ${fields[0]-} == 'rsl-task 1' && ${fields[-1]} == end && $((${#fields[@]} % 3)) == 0 ]] || return
    recorded_definition=${fields[1]}
    for ((at = 2; at < ${#fields[@]} - 1; at += 3)); do
        if [ "${fields[at]}" = in ]; then
            recorded_inputs+=("${fields[at + 1]}")
            was_read[${fields[at + 1]}]=${fields[at + 2]}
        else
            was_written[${fields[at + 1]}]=${fields[at + 2]}
        fi
    done
}

# Sets $watched: its inputs, and whichever of their replicas and its image are files here.
list_watched() {
    local path at
    local -A skipped=()
    watched=()
    for path in "${shrinking[@]}"; do skipped[$path]=1; done
    for path in "${inputs[@]}"; do [ -n "${skipped[$path]-}" ] || watched+=("$path"); done
    for ((at = 2; at < ${#replicas[@]}; at += 3)); do watched+=("${replicas[at]}"); done
    [[ ! -f $image ]] || watched+=("$image")
}

# Adds to $stamps those of its outputs, and writes the record. The inputs' are from before it ran.
write_record() {
    local path output fields=('rsl-task 1' "$definition") changed=("${outputs[@]}")
    # It may have written into a directory that it reads.
    for path in "${inputs[@]}"; do
        [[ $path == */ ]] || continue
        for output in "${outputs[@]}"; do
            [[ $output == "$path"* || $path == ./ ]] && changed+=("$path") && break
        done
    done
    take_stamps "${changed[@]}"
    list_watched
    for path in "${watched[@]}"; do [ -z "${stamps[$path]-}" ] || fields+=(in "$path" "${stamps[$path]}"); done
    for path in "${outputs[@]}"; do fields+=(out "$path" "${stamps[$path]}"); done
    printf '%s\0' "${fields[@]}" end >"$record.done"
}

# After read_record and take_stamps, sets $changed_input to one that differs, and $is_blind if some cannot be
# compared. A missing input is no change, so raw data may be archived and temporary files deleted.
compare_inputs() {
    local path
    changed_input='' is_blind=false
    [ "${#shrinking[@]}" = 0 ] || is_blind=true
    for path in "${recorded_inputs[@]}"; do
        case ${stamps[$path]} in
        '') is_blind=true ;;
        "${was_read[$path]}") ;;
        *) changed_input=$path && return ;;
        esac
    done
}
