# What this run knows, and the part of it that the next run needs.

run_id='' run_branch='' run_model='' checks_were_failing=''
# Under the git folder, out of reach of an agent's clean-up. The scratch folder in it is the lock owner's alone.
state_folder='' scratch=''

forget_state() {
  state_branch=''
  # The story in hand. Work is measured from the base. Parking returns to the floor, which is the base unless a crash
  # left commits that may be the user's.
  effort_id='' effort_title='' effort_attempts=0 effort_base='' effort_floor='' effort_feedback=''
  # Set while an agent or a check may be changing the control files. The snapshot then holds the true ones.
  open_run='' open_head='' open_log='' open_attempt=''
  # An iteration that could not be withdrawn at the time: where it began, and where it left the branch.
  unproven_start='' unproven_tip=''
  # How the loop left the repo.
  left_head='' left_work=''
}

timestamp() {
  must date -u +%Y-%m-%dT%H:%M:%SZ
}

load_state() {
  forget_state
  [[ -f $state_folder/state.json ]] || return 0
  ask_jq '' '(or_null(document) | objects) // {} | {
    state_branch: .branch, effort_id: .story.id, effort_title: .story.title, effort_feedback: .story.feedback,
    effort_attempts: (.story.attempts // 0 | whole), effort_base: .story.base, effort_floor: .story.floor,
    open_run: .open.run, open_head: .open.head, open_log: .open.log, open_attempt: .open.attempt,
    unproven_start: .unproven.start, unproven_tip: .unproven.tip, left_head: .left.head, left_work: .left.work
  }' <"$state_folder/state.json"
}

# Each branch has its own state. Those of the other branches wait on a shelf.
use_state_of() { # BRANCH
  local file=$state_folder/state.json shelf=$state_folder/shelf-${1//\//%}.json
  run_branch=$1
  [[ $state_branch == "$1" ]] && return
  [[ $state_branch ]] && must mv -f "$file" "$state_folder/shelf-${state_branch//\//%}.json"
  [[ -e $shelf ]] && must mv -f "$shelf" "$file"
  load_state
}

state_json() { # NAME=VALUE...
  local "$@" story='' open='' unproven='' left=''
  if [[ $effort_id ]]; then
    json_object id="$effort_id" title="$effort_title" attempts:="$effort_attempts" base="$effort_base" \
      floor="$effort_floor" feedback="$effort_feedback"
    story=$REPLY
  fi
  if [[ $open_run ]]; then
    json_object head="$open_head" run="$open_run" log="$open_log" attempt:="$open_attempt"
    open=$REPLY
  fi
  [[ $unproven_start ]] && unproven="{\"start\":\"$unproven_start\",\"tip\":\"$unproven_tip\"}"
  [[ $left_head$left_work ]] && left="{\"head\":\"$left_head\",\"work\":\"$left_work\"}"
  json_object story:="$story" open:="$open" unproven:="$unproven" left:="$left" branch="$run_branch"
}

# The variables change only once the file has.
save_state() { # NAME=VALUE...
  local change
  state_json "$@"
  replace_file "$state_folder/state.json" '' '' printf '%s\n' "$REPLY"
  for change; do eval "${change%%=*}=\${change#*=}"; done
  state_branch=$run_branch
}
