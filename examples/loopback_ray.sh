#!/usr/bin/env bash
# One node of a Ray cluster that listens on loopback and contacts nothing else. It runs until it is stopped.
#   loopback_ray.sh head 6379 FOLDER &
#   loopback_ray.sh worker 6379 FOLDER &
#   RAY_AUTH_MODE=token RAY_AUTH_TOKEN_PATH=FOLDER/token ued sweep sweep.yaml --out runs/sweep --ray 127.0.0.1:6379
set -euo pipefail
role=$1 port=$2 folder=$(realpath -m "$3")
mkdir -p "$folder"

export RAY_USAGE_STATS_ENABLED=0 RAY_AUTH_MODE=token RAY_AUTH_TOKEN_PATH=$folder/token
[ -e "$RAY_AUTH_TOKEN_PATH" ] || (umask 077 && od -An -N32 -tx1 /dev/urandom | tr -d ' \n' > "$RAY_AUTH_TOKEN_PATH")
# Even with usage statistics off, a head reports that they are off, and asks cloud metadata servers where it is.
# An address that is not HTTP stops the first, and this file stops the second.
export RAY_USAGE_STATS_REPORT_URL=file:///dev/null
export HOME=$folder
echo "provider: {type: local}" > "$HOME/ray_bootstrap_config.yaml"

# `ray start` swaps 127.0.0.1 for the machine's public address, and then listens on every interface.
# The variable that prevents this also forbids a second node, so it is set only for the node's own processes.
ray_start='
import os, sys
from ray._private import services
from ray.scripts.scripts import main
services.get_node_ip_address = lambda *_: "127.0.0.1"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
sys.exit(main())'

options=(--block --disable-usage-stats --node-ip-address=127.0.0.1 --num-cpus=1 --num-gpus="${GPUS:-0}" --object-store-memory=200000000)
if [ "$role" = head ]; then
  exec python -c "$ray_start" start --head --port="$port" --include-dashboard=false --temp-dir="$folder" "${options[@]}"
fi
exec python -c "$ray_start" start --address="127.0.0.1:$port" "${options[@]}"
