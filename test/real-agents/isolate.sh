#!/bin/sh
# Usage: isolate.sh PROJECT NODE CI SCRIPT [ARGUMENT...]
# Runs as root in new network, mount and process namespaces, and starts a Node script there as nobody.
set -eu
project=$1 node=$2 ci=$3
shift 3
PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
umask 022

if [ $$ -ne 1 ]; then
  echo "This script changes mounts, so it runs only in namespaces of its own. Use: npm run test:agents" >&2
  exit 1
fi

as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs "$@"; }

ip link set lo up

# A new /run hides the sockets of the host's services, and what is written to it goes when the namespace does.
mount -t tmpfs -o mode=755 tmpfs /run
stage=/run/ralph
mkdir -p $stage/bin $stage/home $stage/tmp $stage/project

# Copies, because Node and the checkout may be in folders that only their owner can read.
if as_nobody test -x "$node"; then ln -s "$node" $stage/bin/node; else cp "$node" $stage/bin/node; fi
for entry in "$project"/*; do cp -R "$entry" $stage/project; done
chown -hR 65534:65534 $stage
for tool in agent-clis node22 sandbox; do
  [ -d "$project/.tools/$tool" ] || continue
  mkdir -p "$stage/project/.tools/$tool"
  mount --bind -o ro "$project/.tools/$tool" "$stage/project/.tools/$tool"
done

cd $stage/project
# No exec: as process 1, this shell reaps what the CLIs leave behind.
as_nobody env -i PATH=$stage/bin:$PATH HOME=$stage/home TMPDIR=$stage/tmp LANG=C.UTF-8 CI="$ci" node "$@"
exit $?
