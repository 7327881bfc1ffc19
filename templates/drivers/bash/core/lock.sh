# .ralph/.lock: one loop to a work tree.

# The owner touches the file this often, for those who cannot see its process.
HEARTBEAT_SECONDS=5
MISSED_BEATS=6
BY_HAND="If no loop is running, delete $LOCK."

# Where this process is. Containers can share a host name, so on Linux the namespace of the pids is named too.
own_host='' own_pid_namespace=''
# This run's lock. The agent or check that is running, and the current iteration, are JSON.
lock_started='' lock_agent='' lock_iteration='' lock_touched_at=''
# The lock that parse_lock last read.
owner_host='' owner_pid_namespace='' owner_pid='' owner_started='' owner_run='' owner_stale_after_micros=''
owner_agent_pid='' owner_agent_started=''
# The lock was a dead owner's.
took_over=''

find_own_place() {
  local namespace='pid:\[[0-9]+\]'
  must uname -n
  own_host=$REPLY
  [[ $LINUX && -e /proc/self/ns/pid ]] || return 0
  must ls -l /proc/self/ns/pid
  [[ $REPLY =~ $namespace ]] && own_pid_namespace=${BASH_REMATCH[0]}
}

# Fails if the text names no owner.
parse_lock() { # TEXT
  local is_readable
  [[ $1 ]] || return
  ask_jq '' '(or_null($text | ltrimstr("\ufeff") | fromjson) | objects) // {} | {
    is_readable: ([.host, .pid, .started | type] == ["string", "number", "string"] and .pid == (.pid | floor)),
    owner_host: .host, owner_pid_namespace: .pidNamespace, owner_pid: .pid, owner_started: .started, owner_run: .run,
    owner_stale_after_micros: ((.heartbeatSeconds | numbers | select(. > 0) | . * $missed_beats | micros) // "")
  } + ((.agent | objects) // {} | {owner_agent_pid: .pid, owner_agent_started: .started})' \
    --arg text "${1:0:65536}" --argjson missed_beats "$MISSED_BEATS"
  [[ $is_readable ]]
}

# The owner's pids mean here what they mean to it.
is_owner_local() {
  [[ $owner_host == "$own_host" && (! $owner_pid_namespace || $owner_pid_namespace == "$own_pid_namespace") ]]
}

# How much longer the lock in FILE may go untouched before its owner counts as dead.
micros_until_stale() { # FILE
  seconds_since_modified "$1"
  # An age in whole seconds may be one too many.
  REPLY=$((owner_stale_after_micros - (REPLY - 1) * SECOND))
}

# An owner whose process cannot be seen is `unknown` for as long as its lock is fresh.
liveness_of_owner() { # FILE
  REPLY=unknown
  is_owner_local && liveness_of "$owner_pid" "$owner_started"
  [[ $REPLY == unknown && $owner_stale_after_micros ]] || return 0
  micros_until_stale "$1"
  if ((REPLY > 0)); then REPLY=unknown; else REPLY=dead; fi
}

is_touched_or_interrupted() { # FILE MODIFIED_AT
  modified_at "$1"
  [[ $REPLY != "$2" || $interruption ]]
}

# Refuses unless the owner is known to be dead.
refuse_live_owner() { # FILE
  local liveness touched
  liveness_of_owner "$1"
  liveness=$REPLY
  if [[ $liveness == unknown && $owner_stale_after_micros ]]; then
    say "A loop on $owner_host holds the lock. Watching whether it still runs."
    modified_at "$1"
    touched=$REPLY
    micros_until_stale "$1"
    if wait_until "$REPLY" is_touched_or_interrupted "$1" "$touched"; then liveness=alive; else liveness=dead; fi
  fi
  [[ $liveness == alive ]] &&
    refuse "A loop is already running here (pid $owner_pid)." "Let it finish. To stop it, create the file $STOP"
  [[ $liveness == dead ]] && return
  is_owner_local || refuse "$LOCK belongs to another host, $owner_host." "$BY_HAND"
  refuse "$LOCK belongs to pid $owner_pid, which may still be running." "$BY_HAND"
}

# Ends the agents and checks that a dead owner left.
end_orphans() {
  local leader=''
  liveness_of "$owner_agent_pid" "$owner_agent_started"
  is_owner_local && [[ $REPLY == alive ]] && leader=$owner_agent_pid
  end_family "$leader" "$owner_run."
}

# Overwrites in place, and never shortens: one write, which needs no new space on a full disk.
overwrite_lock() { # FILE
  local width
  read_bytes "$1"
  width=$((${#REPLY} > 512 ? ${#REPLY} - 1 : 511))
  json_object host="$own_host" pid:=$$ started:="\"$lock_started\"" run="$run_id" pidNamespace="$own_pid_namespace" \
    heartbeatSeconds:="$HEARTBEAT_SECONDS" iteration:="$lock_iteration" agent:="$lock_agent"
  printf '%-*s\n' "$width" "$REPLY" 2>/dev/null 1<>"$1" && return
  drop_unwritten_text
  return 1
}

# An agent's clean-up can delete .ralph/.lock, so it has a copy in the git folder.
write_lock() {
  overwrite_lock "$state_folder/lock" && make_folder_for "$LOCK" 2>/dev/null && overwrite_lock "$LOCK" || return
  lock_touched_at=$SECONDS
}

# Fails if there is one already.
create_lock() {
  must make_folder_for "$LOCK"
  if ! (ignore_signals && set -o noclobber && : >"$LOCK") 2>/dev/null; then
    [[ -e $LOCK || -L $LOCK ]] && return 1
    refuse_unwritten "$LOCK"
  fi
  overwrite_lock "$LOCK" && return
  remove "$LOCK"
  refuse_unwritten "$LOCK"
}

take_over_lock() {
  local text is_same='' turn=$state_folder/takeover
  read_bytes "$LOCK"
  text=$REPLY
  parse_lock "$text" || refuse "$LOCK cannot be read, so its owner is unknown." "$BY_HAND"
  refuse_live_owner "$LOCK"
  end_orphans

  # Two loops may have found the same dead owner. Only one can make this folder.
  (ignore_signals && mkdir "$turn" 2>/dev/null) || refuse 'Another loop is taking over the lock.' "If not, delete $turn"
  read_bytes "$LOCK"
  [[ $REPLY == "$text" ]] && is_same=true && write_lock && took_over=true
  remove "$turn"
  [[ $is_same ]] || refuse 'Another loop has just taken over the lock.' 'Let it finish.'
  [[ $took_over ]] || refuse_unwritten "$LOCK"
  warn "The last run (pid $owner_pid) died. Taking over from it."
}

take_lock() {
  find_own_place
  start_time_of $$
  lock_started=$REPLY
  read_bytes "$state_folder/lock"
  if [[ ! -e $LOCK ]] && parse_lock "$REPLY" && { is_owner_local || [[ $owner_stale_after_micros ]]; }; then
    refuse_live_owner "$state_folder/lock"
    end_orphans
  fi
  create_lock || take_over_lock
  write_lock || refuse_unwritten "$LOCK"
}

is_own_lock() { # TEXT
  [[ $1 == *"\"run\":\"$run_id\""* ]]
}

# Fails once another loop has taken this one for dead, as it can while a container is paused.
is_lock_held() {
  read_bytes "$state_folder/lock"
  [[ $REPLY != *'"pid":'* ]] || is_own_lock "$REPLY"
}

update_lock() {
  is_lock_held || refuse 'Another loop took over while this one stood still.' 'Let that one finish.'
  write_lock || refuse_unwritten "$LOCK"
}

# Bash has no timers, so whatever waits calls this.
keep_lock_fresh() {
  [[ $lock_touched_at ]] && ((SECONDS - lock_touched_at >= HEARTBEAT_SECONDS)) || return 0
  lock_touched_at=$SECONDS
  touch -c "$LOCK" "$state_folder/lock" 2>/dev/null
}

release_lock() {
  local file
  for file in "$LOCK" "$state_folder/lock"; do
    read_bytes "$file"
    if is_own_lock "$REPLY"; then rm -f "$file"; fi
  done
}
