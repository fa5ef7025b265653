# shellcheck shell=bash
# Usage: rslc-sandbox.sh RETRY
# An HTCondor job: one attempt at each task that came in rslc-in. What it has to show for them goes into rslc-out.
export PATH=$PATH:/usr/local/bin:/usr/bin:/bin
export HOME=${HOME:-$PWD} USER=${USER:-$(id -un 2>/dev/null)}
mkdir -p rslc-out/files || exit
starting=()
# shellcheck source=backends/shell/task.sh
. rslc-in/tasks.sh || exit
find rslc-in/files -mindepth 1 -maxdepth 1 -exec mv -t . -- {} + || exit

run_in_sandbox() {
    local at path relative=()
    for ((at = 0; at < ${#replicas[@]}; at += 3)); do
        [ -e "${replicas[at]}" ] || fetch "${replicas[at]}" "${replicas[at + 2]}"
    done
    all_exist input "${inputs[@]}" && attempt "$1" "rslc-out/$id.usage" || return
    for path in "${outputs[@]%/}"; do [[ $path == /* ]] || relative+=("$path"); done
    # Later tasks of the job may read them, so they stay where they are too.
    in_batches relative cp -RLlf --parents -t rslc-out/files -- 2>/dev/null ||
        in_batches relative cp -RLp --remove-destination --parents -t rslc-out/files --
}

catch_signals
result=0
for id in "${starting[@]}"; do
    clear_task "$id"
    "task_$id"
    # HTCondor has put the job into its container.
    image=''
    is_held_up && continue
    # A task that is a job by itself writes to the job's own streams, which can be watched.
    if [[ $job == "$id" && ${#members[@]} == 1 ]]; then
        run_in_sandbox "$1"
    else
        run_in_sandbox "$1" >"rslc-out/$id.out" 2>"rslc-out/$id.err"
    fi
    status=$?
    echo "$status" >"rslc-out/$id.status"
    ! $interrupted || exit "$status"
    [ "$status" = 0 ] || result=$status
    [ "$status" = 0 ] || { $allow_failure && [ "$1" -ge "$retries" ]; } || held_up[$id]=1
done
exit "$result"
