#!/usr/bin/env bash
# Usage: slurm_cluster.sh NEW_DIR COMMAND...
#
# Runs a command beside a one-node Slurm cluster with two pretend GPUs. The cluster has a network of
# its own, which holds only the loopback interface, and its processes end when the command does.
# NEW_DIR/ready exists if the cluster started.
set -euo pipefail
if (($$ != 1)); then
  as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  exec unshare "${as_root[@]}" --net --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi
state=$1
mkdir "$state"
PATH=$PATH:/usr/sbin:/sbin

hostname localhost
ip link set lo up
# Slurm resolves no IPv4 name on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:2
PartitionName=test Nodes=localhost Default=YES
END
printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$state/gres.conf"

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" --log-file="$state/munged.log"
slurmctld -D >"$state/slurmctld.log" 2>&1 &
controller=$!
slurmd -D >"$state/slurmd.log" 2>&1 &
node=$!

until [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; do
  if ((SECONDS > 60)) || ! kill -0 "$controller" || ! kill -0 "$node"; then
    tail -n 3 "$state"/slurm*.log >&2
    exit 1
  fi
  sleep 0.2
done
touch "$state/ready"
"${@:2}"
