# .ralph/.lock: one loop to a work tree.

# The last two are JSON.
lock_host='' lock_started='' lock_agent='' lock_iteration=''
took_over=''

# Overwrites in place, at a fixed length: one write, which needs no new space on a full disk.
overwrite() { # FILE...
  local file
  json_object host="$lock_host" pid:=$$ started:="\"$lock_started\"" run="$run_id" iteration:="$lock_iteration" \
    agent:="$lock_agent"
  for file; do printf '%-511s\n' "$REPLY" 1<>"$file" || return; done
}

# The lock has a copy with the state, since an agent's clean-up can delete .ralph/.lock.
try_write_lock() {
  make_folder_for "$LOCK" && overwrite "$state_folder/lock" "$LOCK"
}

write_lock() {
  must try_write_lock
}

# Prints "taken" if there is one already.
create_lock() {
  make_folder_for "$LOCK" || return
  set -o noclobber
  if ! true 2>/dev/null >"$LOCK"; then
    [[ -e $LOCK || -L $LOCK ]] && echo taken && return
    true >"$LOCK" || return
  fi
  overwrite "$LOCK" || { rm -f "$LOCK" && false; }
}

read_owner() { # TEXT
  ask_jq '' '(or_null($text | fromjson) | objects) // {} | {
    is_readable: ([.host, .pid, .started | type] == ["string", "number", "string"] and .pid == (.pid | floor)),
    owner_host: .host, owner_pid: .pid, owner_started: .started
  } + ((.agent | objects) // {} | {orphan_pid: .pid, orphan_started: .started})' --arg text "${1:0:4096}"
}

# Refuses if the owner lives. If not, ends the agent that it left.
dismiss() {
  is_alive "$owner_pid" "$owner_started" &&
    refuse "A loop is already running here (pid $owner_pid)." "Let it finish, or ask it to stop with: touch $STOP"
  is_alive "$orphan_pid" "$orphan_started" && end_group "$orphan_pid"
}

# Takes the lock, and sets took_over if it was a dead owner's.
take_lock() {
  local text is_readable owner_host owner_pid owner_started orphan_pid orphan_started is_same=''
  local by_hand="If no loop is running, remove it: rm $LOCK" turn=$state_folder/takeover
  must uname -n
  lock_host=$REPLY
  if [[ ! -e $LOCK ]] && read_bytes "$state_folder/lock" && [[ $REPLY ]]; then
    read_owner "$REPLY"
    [[ $owner_host == "$lock_host" ]] && dismiss
  fi
  start_time_of $$
  lock_started=$REPLY
  must create_lock
  if [[ $REPLY != taken ]]; then
    write_lock
    return
  fi

  read_bytes "$LOCK"
  text=$REPLY
  read_owner "$text"
  [[ $is_readable ]] || refuse "$LOCK cannot be read, so its owner is unknown." "$by_hand"
  [[ $owner_host == "$lock_host" ]] || refuse "$LOCK belongs to another host, $owner_host." "$by_hand"
  dismiss

  # Two drivers may have found the same dead owner. Only one can make this folder.
  (ignore_signals && mkdir "$turn" 2>/dev/null) || refuse 'Another loop is taking over the lock.' "If not, remove $turn"
  read_bytes "$LOCK"
  [[ $REPLY == "$text" ]] && is_same=true && try_write_lock && took_over=true
  remove "$turn"
  [[ $is_same ]] || refuse 'Another loop has just taken over the lock.' 'Let it finish.'
  [[ $took_over ]] || fail "Could not write $LOCK."
  warn "The last run (pid $owner_pid) died. Taking over from it."
}

release_lock() {
  local file
  for file in "$LOCK" "$state_folder/lock"; do
    read_bytes "$file"
    [[ $REPLY != *"\"run\":\"$run_id\""* ]] || rm -f "$file"
  done
}
