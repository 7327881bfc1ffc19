# What one run leaves for the next, in the git folder.

NO_STORY=(begun_id= begun_title= begun_attempts=0 begun_base= begun_commits= begun_floor=
  begun_feedback= begun_reopened=)

forget_state() {
  state_branch=''
  # The story that has been begun, and has neither passed nor been blocked. Its work is measured from the base, which
  # is the commit before its first. Its own commits are listed newest first, and others may lie between them.
  begun_id='' begun_title='' begun_attempts=0 begun_base='' begun_commits='' begun_feedback=''
  # It had passed, so it has work from before the base.
  begun_reopened=''
  # Only in state from before the commits were listed: every commit after this one was the story's.
  begun_floor=''
  # Set while an agent or a check may be changing the control files. The snapshot then holds the true ones.
  open_run='' open_head='' open_log='' open_attempt=''
  # An iteration that could not be withdrawn at the time: where it began, and where it left the branch.
  unproven_start='' unproven_tip=''
  # How the loop left the repo: its commit, and the hash of its uncommitted work.
  left_head='' left_work=''
  # The changes that git overlooks, by who made them, once that is known. See hidden_changes.
  hidden_is_known='' hidden_users='' hidden_agents=''
}
forget_state

# The state has a hidden change's true name, and a list has it in quotes where git would.
JQ_LISTED='def listed: split(" ") | (.[1:] | join(" ") | tojson) as $name | "\(.[0]) "
  + if $name | contains("\\") then $name else $name | fromjson end;'

load_state() {
  forget_state
  [[ -f $state_folder/state.json ]] || return 0
  ask_jq "$JQ_LISTED" '(or_null(document) | objects) // {} | {
    state_branch: .branch,
    open_run: .open.run, open_head: .open.head, open_log: .open.log, open_attempt: .open.attempt,
    unproven_start: .unproven.start, unproven_tip: .unproven.tip, left_head: .left.head, left_work: .left.work,
    hidden_is_known: (.hidden != null), hidden_users: (.hidden.users // [] | map(listed) | join("\n")),
    hidden_agents: (.hidden.agents // [] | map(listed) | join("\n"))
  } + (.story | {
    begun_id: .id, begun_title: .title, begun_attempts: (.attempts // 0 | whole), begun_base: .base,
    begun_commits: (.commits // [] | join("\n")), begun_floor: (if .commits then "" else .floor // .base end),
    begun_feedback: .feedback, begun_reopened: .reopened
  })' <"$state_folder/state.json"
}

# Each branch has its own state. Those of the other branches wait on a shelf.
use_branch_state() { # BRANCH
  local file=$state_folder/state.json shelf=$state_folder/shelf-${1//\//%}.json
  [[ $state_branch == "$1" ]] && return
  [[ $state_branch && -e $file ]] && must mv -f "$file" "$state_folder/shelf-${state_branch//\//%}.json"
  [[ -e $shelf ]] && must mv -f "$shelf" "$file"
  load_state
  state_branch=$1
}

hidden_json() { # HIDDEN_CHANGES
  local change changes=()
  split_lines "$1"
  for change in "${found[@]}"; do
    unquote "${change#* }"
    changes+=("${change%% *} $REPLY")
  done
  json_list "${changes[@]}"
}

state_json() { # CHANGE...
  local "$@" commits='' story='' open='' unproven='' left='' hidden=''
  if [[ $begun_id ]]; then
    split_lines "$begun_commits"
    json_list "${found[@]}"
    [[ $begun_floor ]] || commits=$REPLY
    json_object id="$begun_id" title="$begun_title" attempts:="$begun_attempts" base="$begun_base" \
      commits:="$commits" floor="$begun_floor" feedback="$begun_feedback" reopened:="$begun_reopened"
    story=$REPLY
  fi
  if [[ $open_run ]]; then
    json_object head="$open_head" run="$open_run" log="$open_log" attempt:="$open_attempt"
    open=$REPLY
  fi
  [[ $unproven_start ]] && unproven="{\"start\":\"$unproven_start\",\"tip\":\"$unproven_tip\"}"
  [[ $left_head$left_work ]] && left="{\"head\":\"$left_head\",\"work\":\"$left_work\"}"
  if [[ $hidden_is_known ]]; then
    hidden_json "$hidden_users"
    hidden="{\"users\":$REPLY"
    hidden_json "$hidden_agents"
    hidden+=",\"agents\":$REPLY}"
  fi
  json_object branch="$state_branch" story:="$story" open:="$open" unproven:="$unproven" left:="$left" hidden:="$hidden"
}

# A change is NAME=VALUE. The variables change only once the file has.
save_state() { # CHANGE...
  local change
  state_json "$@"
  replace_file "$state_folder/state.json" '' '' printf '%s\n' "$REPLY"
  for change; do eval "${change%%=*}=\${change#*=}"; done
}
