# The prd.json of the work tree.

# The content that the view is of, so that an iteration need not start jq and validate the backlog again.
known_bytes=''
# The id, status and notes that a jq program wants written to prd.json, as JSON. A driver changes nothing else.
story_to_save=''

# Leaves the content in REPLY.
is_backlog_known() {
  read_bytes "$PRD" && [[ $known_bytes && $REPLY == "$known_bytes" ]]
}

# Runs a jq program on a valid prd.json. Its answer has to include the view.
ask_backlog() { # PROGRAM OPTION...
  local bytes is_trusted=''
  [[ -f $PRD ]] || refuse 'There is no prd.json.' 'Bring it back with git, or run plop-ralph.'
  is_backlog_known && is_trusted=true
  bytes=$REPLY REPLY=''
  [[ $is_trusted ]] || find_odd_line
  ask_jq "$JQ_TEXT $JQ_VIEW $JQ_VALIDATE" "parse_prd | $1" --argjson table "$TABLE" \
    --arg odd_line "$REPLY" --arg is_trusted "$is_trusted" "${@:2}" <"$PRD"
  known_bytes=$bytes
}

load_backlog() {
  is_backlog_known || ask_backlog view
}

save_backlog() {
  local text
  [[ $story_to_save ]] || return 0
  known_bytes=''
  rewrite_story "$story_to_save"
  text=$REPLY
  make_runs_folder
  replace_file "$PRD" "$PRD" '' printf %s "$text"
  known_bytes=$text story_to_save=''
}

# Gives its status and its title, or nothing.
find_story() { # ID
  ask_backlog 'view + {found: [.userStories[] | select(.id == $id) | .status, .title]}' --arg id "$1"
}

# A note is added to those that the story has, unless it is among them.
set_status() { # ID STATUS [NOTE]
  [[ $2 == in_progress && $1 == "$prd_in_progress" && ! $3 ]] && is_backlog_known && return
  ask_backlog '
    (index_of($id) // refuse("prd.json has no story \($id)."; "Check the id.")) as $index
    | .userStories[$index] as $story | ($story.notes // "") as $notes
    | ($note != "" and ("\n\($notes)\n" | split("\n\($note)\n") | length == 1)) as $is_new
    | .userStories[$index] += {$status}
      + if $is_new then {notes: (if $notes == "" then $note else "\($notes)\n\($note)" end)} else {} end
    | view + {story_to_save: (.userStories[$index] | if . == $story then "" else to_save end)}' \
    --arg id "$1" --arg status "$2" --arg note "$3"
  save_backlog
}
