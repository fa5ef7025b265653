# shellcheck shell=bash
# The side of a DAG that runs where it was submitted. The first argument names the function to call.
#
# A job gets one folder, state/transfer/JOB/rslc-in, of links to its inputs, and sends back one, rslc-out. So no
# file's name is ever in a submit file, no job is held for a missing one, and an output arrives whole or not at all.
# shellcheck source=backends/shell/job.sh
. "${BASH_SOURCE[0]%/*}/rslc-job.sh"
dag=$folder/$workflow.dag
nothing_to_do=99

# The first script of each submission begins the run, unless rslc has.
join_run() {
    local submission known=''
    submission="${CONDOR_ID-} $(identify "$dag.condor.sub")"
    {
        flock 8 2>/dev/null
        [ ! -f "$run/submission" ] || read -r known <"$run/submission"
        [ "$known" != "${submission# }" ] || return 0
        [ "$known" = expected ] || bash "$folder/rslc-survey.sh" begin htcondor || return
        echo "$submission" >"$run/submission" && : >"$run/submitted"
    } 8>>"$dag.turn"
}

# Adds to $sent the inputs of the loaded task that its job cannot get by itself. Fails if one is missing.
list_sent() {
    local path at status=0
    local -A is_fetched=()
    for ((at = 0; at < ${#replicas[@]}; at += 3)); do
        path=${replicas[at]}
        [[ $path != .rslc/tools/* ]] || { fetch_once "${replicas[@]:at:3}"; continue; }
        drop_outdated_copy "$path" "${replicas[at + 1]}"
        [[ -e $path && ! -s $state/fetched/${replicas[at + 1]%-*} ]] || is_fetched[$path]=1
    done
    for path in "${inputs[@]}"; do
        [[ $path != /* && -z ${is_fetched[$path]-} ]] || continue
        if [ -e "$path" ]; then sent+=("$PWD/${path%/}"); elif ! $follows; then all_exist input "$path" || status=1; fi
    done
    return "$status"
}

# Real folders with links to the files, as HTCondor follows a link to a file and not one to a folder.
link_inputs() {
    local present=() path
    for path in "${sent[@]}"; do [ ! -e "$path" ] || present+=("$path"); done
    mkdir -p -- "$transfer/links$PWD" || return
    # A link that leads nowhere inside a directory is left out, and so is the second of two that overlap.
    in_batches present cp -RLs --parents --no-preserve=mode -t "$transfer/links" -- 2>>"$transfer/links.err"
    mv -- "$transfer/links$PWD" "$transfer/rslc-in/files"
}

# before NODE RETRY: the PRE script.
before() {
    local node=${1##*-} member parent follows sent=() starting=()
    [ "$node" -lt "$task_count" ] || exit "$nothing_to_do"
    join_run || exit
    transfer=$state/transfer/$node
    rm -rf -- "$transfer" && mkdir -p -- "$transfer/rslc-in" || exit

    load_task "$node"
    for member in "${members[@]}"; do
        load_task "$member"
        is_held_up && continue
        follows=false
        for parent in "${after[@]}" "${producers[@]}"; do [[ " ${starting[*]} " != *" $parent "* ]] || follows=true; done
        if ! is_due || { ! $follows && pass_if_unchanged; }; then continue; fi
        if { list_sent && make_way; } >"$record.out" 2>"$record.err"; then
            starting+=("$id")
            report queued
        else
            fail "$2" 'it could not be submitted' || held_up[$id]=1
        fi
    done
    if [ "${#starting[@]}" = 0 ]; then
        rm -rf -- "$transfer"
        [ "${#held_up[@]}" = 0 ] && exit "$nothing_to_do" || exit 1
    fi

    declare -p stamps starting held_up >"$transfer/before.sh"
    { cat -- "$folder/rslc-task.sh" && declare -f "${starting[@]/#/task_}" && declare -p starting; } >"$transfer/rslc-in/tasks.sh" &&
        link_inputs
}

# why_removed JOB: the reason that HTCondor gave when it last held or removed that job.
why_removed() {
    awk -v job="$(printf '(%03d.' "${1%.*}")" '
        wanted { reason = $0; wanted = 0 }
        index($2, job) == 1 && ($1 == "012" || ($1 == "009" && reason == "")) { wanted = 1 }
        END { sub(/^[ \t]+/, "", reason); print reason }' "$dag.nodes.log"
}

# Directories go first, with any other output that is inside them.
bring_outputs_home() {
    local path directories=()
    for path in "${outputs[@]}"; do [[ $path != */ ]] || directories+=("$path"); done
    [ "${#directories[@]}" -lt 2 ] || mapfile -d '' directories < <(printf '%s\0' "${directories[@]}" | LC_ALL=C sort -z)
    for path in "${directories[@]%/}" "${outputs[@]%/}"; do
        [[ $path != /* && -e $returned/files/$path ]] || continue
        remove_outputs "$path" && make_folder_of "$path" && mv -T -- "$returned/files/$path" "$path" || return
    done
}

# after NODE RETRY STATUS JOB: the POST script.
after() {
    local member status stream starting=()
    transfer=$state/transfer/${1##*-}
    returned=$transfer/rslc-out
    # shellcheck source=/dev/null
    . "$transfer/before.sh" || exit
    for member in "${starting[@]}"; do
        load_task "$member"
        is_held_up && continue
        for stream in out err; do
            [ ! -f "$returned/$id.$stream" ] || mv -- "$returned/$id.$stream" "$record.$stream"
        done
        if [ "$3" -lt 0 ] || ! read -r status 2>/dev/null <"$returned/$id.status"; then
            status=$(why_removed "$4")
            say "rslc: ${status:-the job ended with status $3}" 2>>"$record.err"
            fail "$2" 'HTCondor did not complete the job'
        elif [ "$status" != 0 ]; then
            fail "$2" "exit status $status"
        else
            # What it read from its own job was not there when the stamps were taken.
            [ "${#after[@]}" = 0 ] || { list_watched && take_stamps "${watched[@]}"; }
            { bring_outputs_home && all_exist output "${outputs[@]%/}" && succeed "$returned/$id.usage"; } 2>>"$record.err" ||
                fail "$2" 'its outputs did not arrive'
        fi || held_up[$id]=1
    done
    rm -rf -- "$transfer"
    [ "${#held_up[@]}" = 0 ]
}

# start [JOBS]: for rslc, which has begun the run. The records say what is done, so rescue files have no use.
start() {
    rm -f -- "$dag".rescue[0-9][0-9][0-9] "$dag.dagman.out" "$dag.nodes.log"
    echo expected >"$run/submission" && : >"$run/submitted"
    condor_submit_dag -force ${1:+-maxjobs "$1"} "$dag" || { rm -f -- "$run/submission" "$run/submitted" && exit 1; }
}

# The DAGMan jobs of this folder.
list_queued() {
    local listing cluster log
    listing=$(condor_q -constraint 'JobUniverse == 7' -af ClusterId UserLog) || return
    while read -r cluster log; do
        [[ ! $log -ef $dag.dagman.log ]] || echo "$cluster"
    done <<<"$listing"
}

count_queued() {
    local listing
    listing=$(list_queued) && wc -w <<<"$listing"
}

cancel() {
    local listing cluster
    listing=$(list_queued) || return
    for cluster in $listing; do condor_rm "$cluster" >/dev/null || return; done
}

"$@"
