# shellcheck shell=bash
# What submit.sh is written in. It names jobs after their parents, and then submits like ones together:
#
#   add JOB PARENT...
#   submit NAME KIND STAGES afterok|afterany
#
# The function KIND calls `stage` for each run of attempts that ask for the same. A later stage is a job of its
# own, which Slurm starts only if those before it fail.
# shellcheck source=backends/slurm/engine.sh
. "${BASH_SOURCE[0]%/*}/rslc-engine.sh"

# By job: whether it is to run, its parents that are, and the dependencies that its children get.
declare -A is_wanted=() parents_of=() terms_of=() array_sizes=()
batch=() array_count=0 queued=0 most_queued='' largest_array=1001

read_limits() {
    local setting value most_jobs=10000
    while read -r setting _ value _; do
        case $setting in
        MaxArraySize) largest_array=$((value > 1 ? value : 1)) ;;
        MaxJobCount) most_jobs=$value ;;
        esac
    done < <(scontrol show config 2>/dev/null)
    # The cluster's limit is for all its users.
    [ -n "$most_queued" ] || most_queued=$((most_jobs < 10000 ? (most_jobs + 1) / 2 : 5000))
}

# open_submission [--max-jobs N]
open_submission() {
    local is_begun=false wanted
    [ "${1-}" != --begun ] || { is_begun=true && shift; }
    if [[ $# == 2 && $1 == --max-jobs && $2 =~ ^[1-9][0-9]*$ ]]; then
        most_queued=$2
    elif [ $# != 0 ]; then
        say "usage: $0 [--max-jobs N]" && exit 2
    fi
    if ! $is_begun; then
        take_lock || exit
        if [[ -e $run/submitted && ! -e $run/ended ]] && [ "$(count_queued)" != 0 ]; then
            say "rslc: jobs of an earlier run may still be queued; to end them: bash $folder/rslc-engine.sh cancel"
            exit 1
        fi
        bash "$folder/rslc-survey.sh" begin slurm || exit
    fi
    mkdir -p -- "$run"/{arrays,through,slurm} || exit
    while read -r wanted; do is_wanted[$wanted]=1; done <"$run/jobs"
    read_limits
    : >"$run/submitted"
    # In the name of a log, % starts a pattern, and nothing can spell a backslash.
    log=${launcher%/*}/state/run/slurm
    [[ $log == *\\* ]] && log=/dev/null || log=${log//%/%%}/%j.log
}

# join_terms JOB...: sets $terms to TYPE:ID for all that these jobs' children wait for. A whole array stands for
# its elements if they are all there, or if there are very many.
join_terms() {
    local parent term array all=()
    local -A is_known=() counts=()
    terms=()
    for parent in "$@"; do
        [ ! -e "$run/passed/job-$parent" ] || continue
        for term in ${terms_of[$parent]}; do
            [ -z "${is_known[$term]-}" ] || continue
            is_known[$term]=1 all+=("$term")
            [[ $term != *_* ]] || counts[${term%_*}]=$((${counts[${term%_*}]-0} + 1))
        done
    done
    is_known=()
    for term in "${all[@]}"; do
        array=${term%_*}
        if [ "${counts[$array]-}" = "${array_sizes[${array#*:}]}" ]; then
            term=$array
        elif [[ $term == *_* && ${#all[@]} -gt 200 ]]; then
            term=afterany:${array#*:}
        fi
        [ -n "${is_known[$term]-}" ] || { is_known[$term]=1 && terms+=("$term"); }
    done
}

add() {
    local parent pending=()
    for parent in "${@:2}"; do [ -z "${terms_of[$parent]+known}" ] || pending+=("$parent"); done
    if [ -n "${is_wanted[$1]-}" ]; then
        batch+=("$1")
        parents_of[$1]=${pending[*]}
    elif [ "${#pending[@]}" -gt 0 ]; then
        echo "${pending[*]}" >"$run/through/$1"
        join_terms "${pending[@]}"
        terms_of[$1]=${terms[*]}
    fi
}

# wait_for_room JOBS
wait_for_room() {
    local pause=1 count
    while [[ $queued -gt 0 && $((queued + $1)) -gt $most_queued ]]; do
        : >"$run/throttled"
        sleep "$pause" 9>&-
        pause=$((pause < 30 ? pause + 1 : pause))
        count=$(count_queued) && queued=$count
    done
    [ ! -e "$run/cancelled" ] || exit
}

# stage FIRST LAST OPTION...: submits $elements, or fails if that is more than this user may ever have queued.
stage() {
    local answer list=''
    local options=(--parsable --job-name="$job_name" --output="$log" --kill-on-invalid-dep=yes "${@:3}")
    [ "${#elements[@]}" = 1 ] || options+=(--array="0-$((${#elements[@]} - 1))")
    [ "${#stage_ids[@]}" = 0 ] || printf -v list ',afternotok:%s' "${stage_ids[@]}"
    list=$dependencies$list
    [ -z "$list" ] || options+=(--dependency="${list#,}")
    until answer=$(sbatch "${options[@]}" "$launcher" "$folder" "$array_count" "$1" "$2" 2>"$run/sbatch.err"); do
        if ! grep -qE 'MaxSubmit|GrpSubmit|submit limit|emporarily' "$run/sbatch.err"; then
            give_up
        elif [ "$(count_queued)" != $((${#stage_ids[@]} * ${#elements[@]})) ]; then
            : >"$run/throttled" && sleep 10 9>&-
        elif [ "${#elements[@]}" -gt 1 ]; then
            return 1
        elif grep -q emporarily "$run/sbatch.err"; then
            : >"$run/throttled" && sleep 10 9>&-
        else
            give_up
        fi
    done
    stage_ids+=("${answer%%;*}")
    array_sizes[${answer%%;*}]=${#elements[@]}
    queued=$((queued + ${#elements[@]}))
}

give_up() {
    say "rslc: Slurm did not take $job_name: $(<"$run/sbatch.err")"
    cancel
    exit 1
}

# Sets $dependencies for $elements. If they have different parents, one that fails must not cancel them all.
list_dependencies() {
    local element term last='' lists=0 parents=() own
    for element in "${elements[@]}"; do
        [[ $lists == 0 || ${parents_of[$element]} != "$last" ]] || continue
        last=${parents_of[$element]} lists=$((lists + 1))
        read -r -a own <<<"$last"
        parents+=("${own[@]}")
    done
    join_terms "${parents[@]}"
    [ "$lists" = 1 ] || terms=("${terms[@]/#afterok/afterany}")
    dependencies=''
    for term in "${terms[@]}"; do dependencies+=,$term; done
}

submit() {
    local first=0 size at element submitted
    job_name=$1
    while [ "$first" -lt "${#batch[@]}" ]; do
        # Half of the limit at a time, so that the queue need not run dry to take the next.
        size=$((most_queued / (2 * $3)))
        size=$((size < 1 ? 1 : size < largest_array ? size : largest_array))
        elements=("${batch[@]:first:size}") stage_ids=() array_count=$((array_count + 1))
        wait_for_room $((${#elements[@]} * $3))
        for element in "${elements[@]}"; do echo "$element ${parents_of[$element]}"; done >"$run/arrays/$array_count" || exit
        list_dependencies
        if ! "$2"; then
            [ "${#stage_ids[@]}" = 0 ] || scancel --quiet "${stage_ids[@]}"
            most_queued=$((${#elements[@]} * $3))
            continue
        fi
        for at in "${!elements[@]}"; do
            element=${elements[at]}
            terms_of[$element]=''
            for submitted in "${stage_ids[@]}"; do
                [ "${#elements[@]}" = 1 ] || submitted+=_$at
                terms_of[$element]+=" $4:$submitted"
            done
        done
        first=$((first + ${#elements[@]}))
    done
    batch=()
}
