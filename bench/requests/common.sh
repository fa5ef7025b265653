# shellcheck shell=bash
# What the benchmarks of requests share. Each runs in a folder of its own.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
rslc=${RSLC:-$here/../../build/rslc}
cd "$(mktemp -d)" && trap 'rm -r "$PWD"' EXIT

# cpu_seconds COMMAND...: keeps its output in out and err, whatever its status.
cpu_seconds() {
    local TIMEFORMAT='%3U %3S'
    { time "$@" >out 2>err || true; } 2>&1 | awk '{ print $1 + $2 }'
}
# plan ARGUMENT...: leaves the plan in out, and prints the CPU time on one thread.
plan() { cpu_seconds "$rslc" plan --format json --threads 1 "$@"; }
field() { grep -m1 -oP "^  \"$1\": \K[^,]+" out || echo none; }
calculate() { awk "BEGIN { print $1 }"; }

# conference N SEED: N candidates at random points of a square that is 100 ms wide. Each has links to the two nearest
# of those before it. Writes conference.rsl, and the same network as conference.dzn.
conference() {
    awk -v n="$1" -v seed="$2" '
        function draw() { state = (state * 48271) % 2147483647; return state / 2147483647 }
        function far(a, b) { return 1 + int(sqrt((x[a] - x[b]) ^ 2 + (y[a] - y[b]) ^ 2)) }
        function nearest(a, most, except,    b, best) {
            for (b = 1; b <= most; b++) if (b != except && (!best || far(a, b) < far(a, best))) best = b
            return best
        }
        function link(a, b) {
            if (!b) return
            printf "link n[%d] -- n[%d] { bandwidth = 1 Gbit/s; latency = %d ms; }\n", a, b, far(a, b)
            links = links "|" a "," b "," far(a, b)
        }
        BEGIN {
            state = 12345 * seed
            printf "import std.conference;\nfor i in 1..%d { node n[i] { Cpus = i <= %d ? 1 : 0; } }\n", n + 5, n
            for (i = 1; i <= n + 5; i++) {
                x[i] = 100 * draw(); y[i] = 100 * draw()
                link(i, first = nearest(i, i <= n ? i - 1 : n, 0))
                if (i <= n) link(i, nearest(i, i - 1, first))
            }
            printf "request call { use Conference([n[%d], n[%d]], [n[%d], n[%d]], n[%d]); }\n", n + 1, n + 2, n + 3, n + 4, n + 5
            if (n > 200) exit
            for (i = 1; i <= n + 5; i++) for (j = 1; j <= n + 5; j++) d[i, j] = i == j ? 0 : 1e6
            split(substr(links, 2), each, "|")
            for (l in each) { split(each[l], e, ","); d[e[1], e[2]] = d[e[2], e[1]] = e[3] }
            for (k = 1; k <= n + 5; k++) for (i = 1; i <= n + 5; i++) for (j = 1; j <= n + 5; j++)
                if (d[i, k] + d[k, j] < d[i, j]) d[i, j] = d[i, k] + d[k, j]
            printf "n = %d;\nlatency = [", n > "conference.dzn"
            for (i = 1; i <= n + 5; i++) for (j = 1; j <= n + 5; j++) printf "%s%d", j == 1 ? "|" : ",", d[i, j] > "conference.dzn"
            print "|];" > "conference.dzn"
        }' >conference.rsl
}
