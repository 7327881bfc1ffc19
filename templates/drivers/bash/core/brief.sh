# .ralph/runs/brief.md: all that the agent needs, in one read, at a size that does not grow with the backlog.

PATTERNS_HEADING='## Codebase Patterns'
# The source of a story that was piped in, which names no document to read.
PIPED_SOURCE='standard input'
PATTERNS_BYTES=800
PROGRESS_BYTES=500
RED_CHECK_BYTES=400
MOST_DEPENDENCIES=10

# Prints the first of the patterns and the last of the notes, as many lines of each as fit.
AWK_PROGRESS='
  # To 200 characters. The bytes from \200 to \277 start none.
  function shorten(line,   at, byte, count, cut) {
    for (at = 1; at <= length(line); at++) {
      byte = substr(line, at, 1)
      if (byte >= "\200" && byte <= "\277") continue
      if (++count == 198) cut = at
      if (count > 200) return substr(line, 1, cut - 1) "..."
    }
    return line
  }
  # What follows the patterns: a heading, a rule, or a note that starts with the id of a story.
  function is_pattern(at) { return start && at <= total && lines[at] !~ /^(#|---|[^A-Za-z]*US-[0-9])/ }

  NR == 1 && index($0, bom) == 1 { $0 = substr($0, 4) }
  { sub(/\r$/, "") }
  /[^ \t\r]/ { lines[++total] = $0 }
  !start && $0 ~ "^[ \t]*" heading "[ \t]*$" { start = total }
  END {
    for (first = start + 1; is_pattern(first); first++) {
      line = shorten(lines[first])
      if ((patterns_room -= length(line) + 1) < 0) break
      patterns = patterns line "\n"
    }
    for (last = total; last >= first; last--) {
      line = shorten(lines[last])
      if ((progress_room -= length(line) + 1) < 0) break
      latest = "    " line "\n" latest
    }
    if (patterns != "") print heading "\n\n" patterns
    if (is_pattern(first)) print "There are more in " file ".\n"
    if (latest != "") print "## Latest progress\n\n" latest
  }
'

progress_sections() {
  REPLY=''
  [[ -f $PROGRESS ]] || return 0
  run_filter awk -v heading="$PATTERNS_HEADING" -v file="$PROGRESS" -v bom="$BOM" \
    -v patterns_room="$PATTERNS_BYTES" -v progress_room="$PROGRESS_BYTES" "$AWK_PROGRESS" "$PROGRESS"
  REPLY=${REPLY%"$LF"}
}

story_sections() {
  local sections=("## $story_id: $story_title")
  [[ $story_description != "$story_title" ]] && sections+=("$story_description")
  prefixed '- ' "${story_criteria[@]}"
  sections+=("Acceptance criteria:$LF$REPLY")
  indented "${story_checks[@]}"
  [[ $REPLY ]] && sections+=("These commands must also pass:$LF$REPLY")
  [[ $story_milestone ]] && sections+=("Milestone: $story_milestone")
  indented_at_most "$MOST_DEPENDENCIES" "${story_dependencies[@]}"
  [[ $REPLY ]] && sections+=("It builds on:$LF$REPLY")
  [[ $story_notes ]] && sections+=("Notes: $story_notes")
  [[ $story_source && ${story_source%%#*} != "$PIPED_SOURCE" ]] &&
    sections+=("This story comes from $story_source. Read that document for constraints and non-goals.")
  join_with "$LF$LF" "${sections[@]}"
}

# A failure's reason, and the output that goes with it.
format_feedback() { # REASON TAIL
  indented_text "$2"
  if [[ $2 ]]; then REPLY="$1. The output ended:$LF$LF$REPLY"; else REPLY=$1.; fi
}

describe_red_check() { # COMMAND EXIT_CODE TAIL
  local tail=$3
  while ((${#tail} >= RED_CHECK_BYTES)); do
    if [[ $tail == *"$LF"* ]]; then tail=${tail#*"$LF"}; else tail=''; fi
  done
  describe_failure "$@"
  format_feedback "$REPLY" "$tail"
  REPLY="The checks were already failing, and must pass for this story to: $REPLY"
}

# For the current story. FEEDBACK is why the last attempt failed. A red check failed before this attempt began.
format_brief() { # ATTEMPT FEEDBACK UNCOMMITTED_FILES [RED_CHECK...]
  local sections=("# $prd_project" "$prd_description")
  story_sections
  sections+=("$REPLY" "## Attempt $1 of $stuck_threshold")
  [[ $2 ]] && sections+=("The last attempt failed: $2")
  indented_files "$3"
  [[ $3 ]] && sections+=("Work on this story is uncommitted. Finish and commit it:$LF$REPLY")
  if (($# > 3)); then
    describe_red_check "${@:4}"
    sections+=("$REPLY")
  fi
  sections+=("When the story is done, run: $SELF mark $story_id passed")
  progress_sections
  sections+=("$REPLY")
  read_text "$RULES"
  trim "$REPLY"
  [[ $REPLY ]] && sections+=("## Project rules$LF$LF$REPLY")
  join_with "$LF$LF" "${sections[@]}"
  REPLY+=$LF
}
