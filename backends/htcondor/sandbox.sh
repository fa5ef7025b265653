# shellcheck shell=bash
# An HTCondor job: one attempt at each task that came in rslc-in. What it has to show for them goes into rslc-out.
export PATH=$PATH:/usr/local/bin:/usr/bin:/bin
export HOME=${HOME:-$PWD} USER=${USER:-$(id -un 2>/dev/null)}
state=rslc-in
mkdir -p rslc-out/files rslc-in/{files,fetched} || exit
# shellcheck source=backends/shell/task.sh
. rslc-in/tasks.sh || exit
find rslc-in/files -mindepth 1 -maxdepth 1 -exec mv -t . -- {} + || exit

run_in_sandbox() {
    local path status relative=()
    # HTCondor has put the job into its container.
    image=''
    fetch_inputs && attempt "$1" "rslc-in/$key"
    status=$?
    for path in "${outputs[@]%/}"; do [[ $path == /* || ! -e $path ]] || relative+=("$path"); done
    # Later tasks of the job may read them, so they stay where they are too.
    in_batches relative cp -RLlf --parents -t rslc-out/files -- 2>/dev/null ||
        in_batches relative cp -RLp --remove-destination --parents -t rslc-out/files -- || return
    [ "$status" = 0 ] || in_batches relative rm -rf --
    return "$status"
}

# A task that is a job by itself writes to the job's own streams, which can be watched.
run_here() {
    if [ "${#order[@]}" = 1 ]; then
        run_in_sandbox "$1"
    else
        run_in_sandbox "$1" >"rslc-out/$key.out" 2>"rslc-out/$key.err"
    fi
}
run_starting rslc-out/record
