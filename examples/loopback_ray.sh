#!/usr/bin/env bash
# One node of a Ray cluster that listens on loopback and contacts nothing else. It runs until it is stopped.
#   loopback_ray.sh head 6379 FOLDER &
#   loopback_ray.sh worker 6379 FOLDER &
#   ued sweep sweep.yaml --out runs/sweep --ray 127.0.0.1:6379
set -euo pipefail
role=$1 port=$2 folder=$(realpath -m "$3")
mkdir -p "$folder"

export RAY_USAGE_STATS_ENABLED=0
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 # on any system, keeps Ray from swapping 127.0.0.1 for the public address
# Even with usage statistics off, a head asks cloud metadata servers where it is, unless this file tells it.
export HOME=$folder
echo "provider: {type: local}" > "$HOME/ray_bootstrap_config.yaml"

options=(--block --node-ip-address=127.0.0.1 --num-cpus=1 --num-gpus="${GPUS:-0}" --object-store-memory=200000000)
if [ "$role" = head ]; then
  exec ray start --head --port="$port" --include-dashboard=false --disable-usage-stats --temp-dir="$folder" "${options[@]}"
fi
exec ray start --address="127.0.0.1:$port" --disable-usage-stats "${options[@]}"
