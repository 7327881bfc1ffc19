# .ralph/runs/brief.md: all that the agent needs of the backlog, at a size that does not grow with it.

write_brief() {
  local section text='' sections=("# $prd_project" "$prd_description" "## $story_id: $story_title")
  [[ $story_description != "$story_title" ]] && sections+=("$story_description")
  each_on_a_line '- ' "${story_criteria[@]}"
  sections+=("Acceptance criteria:$LF$REPLY")
  each_on_a_line '    ' "${story_checks[@]}"
  [[ $REPLY ]] && sections+=("These commands must also pass:$LF$REPLY")
  [[ $story_notes ]] && sections+=("Notes: $story_notes")
  [[ $story_source ]] &&
    sections+=("This story comes from $story_source. Read that document for constraints and non-goals.")
  sections+=("## Attempt $open_attempt of $stuck_threshold")
  [[ $effort_feedback ]] && sections+=("The last attempt failed: $effort_feedback")
  indented "${tree_work[@]}"
  [[ $REPLY ]] && sections+=("Work on this story is uncommitted. Finish and commit it:$LF$REPLY")
  [[ $checks_were_failing ]] &&
    sections+=('The checks were already failing when this run began. They must pass for this story to.')
  read_lines "$RULES"
  each_on_a_line '' "${found[@]}"
  trim "$REPLY"
  [[ $REPLY ]] && sections+=("## Project rules$LF$LF$REPLY")
  for section in "${sections[@]}"; do [[ $section ]] && text+=${text:+$LF}$section$LF; done
  must put "$BRIEF" "$text"
}
