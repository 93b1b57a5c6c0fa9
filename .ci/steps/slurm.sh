#!/usr/bin/env bash
# Runs cluster/slurm.sh on a real Slurm of one node, in namespaces that end with this step.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

if [ "${1-}" != inside ]; then
    if [ "$(id -u)" != 0 ]; then
        skip_step "Slurm's daemons need root"
    fi
    install_packages slurmctld slurmd slurm-client iproute2 jq
    exec timeout 220 unshare --net --uts --pid --mount-proc --kill-child bash "$0" inside
fi

checkout=$PWD
work=$(mktemp -d)
trap 'status=$?; [ $status = 0 ] || tail -n 20 "$work"/*.log "$work"/*-parts/*.log; rm -rf "$work"' EXIT
cd "$work"
export AALAB=$checkout/target/release/aalab AALAB_CACHE=$work/cache SLURM_CONF=$work/slurm.conf

# Slurm resolves no address, not even 127.0.0.1, unless an interface other than lo has one.
hostname node
ip link set lo up
ip link add near type veth peer name far
ip address add 192.0.2.1/24 dev near
ip link set near up
ip link set far up

mkdir state spool
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=3
ReturnToService=2
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=node NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
END
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N node >slurmd.log 2>&1 &
until [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; do sleep 0.5; done

# Times choose one of the pairs whose error is split, and a merge splits none.
untimed() {
    jq --sort-keys 'del(.. | (.started, .render_s, .time, .cost, .command, .equal_time)?)
        | del(.boards[] | select(.id == "pairs") | .. | (.blur, .aliasing, .noise, .on_front)?)' \
        "$1/results.json"
}

echo "Three parts, in an array that holds two tasks, give the results of one run"
cp "$checkout/scenefiles/checker-floor.json" "my floor.json"
run=(run "my floor.json" thin-edges --sampler "grid,sobol" --filter "nearest,ewa" --size 48x36)
"$checkout/cluster/slurm.sh" --wait --cpus-per-task=2 3 "100% report" "${run[@]}"
AALAB_CACHE=$work/other-cache "$AALAB" "${run[@]}" --out whole >/dev/null
[ "$(jq '.cells | length' "100% report/results.json")" = 8 ]
diff <(untimed whole) <(untimed "100% report")
diff -r whole/images "100% report/images"

echo "Parts that fail leave the earlier report, and are not taken for the earlier parts"
status=0
"$checkout/cluster/slurm.sh" --wait 3 "100% report" run absent.json || status=$?
[ $status = 2 ]
grep -q "absent.json: no such file" "100% report-parts"/*-1.log
diff <(untimed whole) <(untimed "100% report")

echo "A class is graded in parts, and a failed verdict reaches the exit status"
mkdir class
for name in stratified trilinear; do cp "$checkout/target/release/plugins/$name.so" class; done
echo "not a library" >class/broken.so
status=0
"$checkout/cluster/slurm.sh" --wait 2 grades grade --plugin class/*.so || status=$?
[ $status = 1 ]
[ "$(jq --compact-output '[.submissions[] | .score > 0]' grades/grades.json)" = "[false,true,true]" ]
