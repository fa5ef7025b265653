# shellcheck shell=bash
# Usage: rslc-ticket.sh TOKEN
# A job of `rslc run` on Slurm. Only the one process that renames its ticket runs its tasks, so a job that was
# submitted twice, withdrawn or requeued does nothing.
state=${BASH_SOURCE[0]%/*}
mv -- "$state/tickets/$1" "$state/records/$1.sh" 2>/dev/null || exit 0
exec 9>>"$state/records/$1" || exit
flock 9 2>/dev/null
# shellcheck source=backends/shell/task.sh
. "$state/rslc-task.sh" || exit
# shellcheck source=/dev/null
. "$state/records/$1.sh" || exit

run_here() {
    { fetch_inputs && attempt "$1" "$state/tasks/$key"; } >"$state/tasks/$key.out" 2>"$state/tasks/$key.err"
}
run_starting "$state/records/$1"
