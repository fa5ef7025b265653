# shellcheck shell=bash
# Usage: rslc-launch.sh FOLDER ARRAY FIRST LAST
# Slurm keeps a copy of this for each job, so it is short.
exec bash "$1/rslc-engine.sh" job "${@:2}"
