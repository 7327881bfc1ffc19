# .ralph/runs/journal.jsonl: append-only, one JSON object a line.

total_iterations=0 total_tokens=0 total_cost=0

add_usage() {
  total_tokens=$((total_tokens + agent_tokens)) total_cost=$((total_cost + agent_cost))
}

# The fields are as for json_object.
record() { # EVENT RUN FIELD...
  make_runs_folder
  timestamp
  json_object v:=1 event="$1" time="$REPLY" run="$2" branch="$run_branch" "${@:3}"
  must append_line "$JOURNAL" "$REPLY"
}
