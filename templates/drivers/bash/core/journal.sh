# .ralph/runs/journal.jsonl: append-only, one JSON object a line.

MOST_FILES=200

# The fields are as for json_object, so those with no value are left out.
record() { # EVENT RUN FIELD...
  make_runs_folder
  timestamp
  json_object v:=1 event="$1" time="$REPLY" run="$2" branch="$run_branch" "${@:3}"
  append_line "$JOURNAL" "$REPLY"
}

# The files of these lists as the journal keeps them, in JSON.
file_list() { # FILES...
  join_with "$LF" "$@"
  [[ $REPLY == *"$LF"* ]] && filter "$REPLY" sort -u
  first_files "$MOST_FILES" "$REPLY"
  json_list "${found[@]}"
}
