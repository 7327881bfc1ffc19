# Shows the agent's output as it arrives, and keeps the end of it.

# jq reads whole lines, and other filters hold their output back. So the driver ends lines itself, with marks that jq
# takes out again: BREAK after every two megabytes at most, and TICK once a second. FINISH ends the output.
BREAK=$'\036\036\036'
TICK=$'\036\036\035'
FINISH=$'\036\036\037'
# What jq says at a tick: the agent has ended its turn with no error, and it has been quiet since it ended its turn.
TURN_ENDED='turn-ended'
STAYED_QUIET='stayed-quiet'
READ_BYTES=65536
READS_A_BREAK=32
# BSD's dd holds short reads back unless it makes only one. Where it can make more, a flood takes half the time.
READS_A_DD=1
[[ $LINUX ]] && READS_A_DD=$READS_A_BREAK
TAIL_BYTES=4000
whole_seconds "$RALPH_GRACE_SECONDS" 60
GRACE_SECONDS=$REPLY

display_pid=''
# The last second at which the agent had ended its turn, and had not marked its story.
unmarked_at=0
# What the output showed. `tail` is the last lines that were shown, and `last_lines` those that were no event.
output_tail='' output_last_lines='' output_was_silent='' output_error='' output_fault='' output_resets_at=''
output_sent_final_event=''
# The usage is JSON, and empty if none was reported.
output_usage='' output_tokens=0 output_cost=0

JQ_TAIL='
  def last_bytes: until(utf8bytelength <= $tail_bytes; .[(utf8bytelength - $tail_bytes) / 4 | ceil:]);
  def last_lines($count): .[-$tail_bytes:] | last_bytes | plain | filled_lines[-$count:] | map(shorten) | join("\n");
'

# Each step leaves what it has to print in .out. `shown` is the end of all that was shown, and `passed` of the part
# that was not an event. `held` is the start of a line that may be one.
JQ_SHOW='
  def keep($text): . + $text | if utf8bytelength > 8 * $tail_bytes then .[-$tail_bytes:] else . end;
  def say($text; $is_dim):
    .out += ($text | plain | if $is_dim and $dim != "" then "\u001b[\($dim)m\(.)\u001b[0m\n" else . + "\n" end);
  def show($line): .shown |= keep($line + "\n") | say("  " + $line; $line | startswith("> "));
'

JQ_OUTPUT='
  def pass($text): . + {out: (.out + $text), shown: (.shown | keep($text)), passed: (.passed | keep($text))};
  def can_hold: .held | utf8bytelength <= 1048576;
  # A line too long to hold is most likely the result of a tool. It is in the log alone.
  def release: .held as $line | if can_hold then read($line; pass($line)) else . end | .held = "";
  def add_piece($piece):
    ($piece | endswith("\n")) as $ends_line
    | if $piece == "" then . else
        if .held == "" and (.mid_line or ($piece | startswith("{") | not)) then pass($piece)
        else (if can_hold then .held += $piece else . end) | if $ends_line then release else . end end
        | . + {mid_line: ($ends_line | not), is_silent: false, quiet_ticks: 0}
      end;
  def duration:
    if . < 60 then "\(.)s" elif . < 3600 then "\(. / 60 | floor)m \(. % 60)s"
    else "\(. / 3600 | floor)h \(. % 3600 / 60 | floor)m" end;
  def tick:
    . + {ticks: (.ticks + 1), quiet_ticks: (.quiet_ticks + 1)}
    | if .sent_final_event then
        ([(select(.error == "") | $turn_ended), (select(.quiet_ticks > $grace) | $stayed_quiet)] | add // "" | stderr)
          as $told | .
      else . end
    | if .out == "" and now - .last_write >= $still_running then say("  still running, \(.ticks | duration)"; true)
      else . end;
  # What follows the last mark is the usage file.
  def finish:
    {type: "usage-file", file: or_null([inputs] | add // "" | ltrimstr("\ufeff") | fromjson)} as $event
    | if .held == "" then . else release end | flush
    | if .passed == "" or (.passed | endswith("\n")) then . else pass("\n") end
    | take($event; $event | rules_for) | .is_over = true;
  def result:
    usage as $usage | {
      output_tail: (.shown | last_lines(10)), output_last_lines: (.passed | last_lines(10)),
      output_was_silent: .is_silent, output_error: .error, output_fault: .fault,
      output_resets_at: (.resets_at | if . then [ceil, 1e12] | min else . end),
      output_sent_final_event: .sent_final_event,
      output_usage: (if $usage == {} then "" else $usage | tojson end),
      output_tokens: ($usage.inputTokens + $usage.outputTokens + 0 | whole),
      output_cost: (($usage.costUsd + 0) * 1e8 | whole)
    };
  foreach inputs as $line (
    new_reader + {held: "", shown: "", passed: "", is_silent: true, ticks: 0, quiet_ticks: 0, last_write: now};
    . + {out: ""}
    | if $line | endswith($break_mark) then add_piece($line | rtrimstr($break_mark))
      elif $line | endswith($tick_mark) then add_piece($line | rtrimstr($tick_mark)) | tick
      elif $line == $finish_mark then finish
      else add_piece($line + "\n") end
    | if .out == "" then . else . + {last_write: now} end;
    .out, if .is_over then result | $finish_mark + answer + $finish_mark | halt_error(0) else empty end)
'

display() {
  local dim=''
  has_colour 1 && dim=$DIM
  # jq then carries on when the terminal is closed.
  trap '' PIPE
  # In an `exec` of their own, or under bash 3.2 jq would hold its own input open.
  exec 4<&- 7<&- 8>&- 9>&- 2>>"$scratch/result"
  exec jq -nRj --unbuffered --arg break_mark "$BREAK" --arg tick_mark "$TICK" --arg finish_mark "$FINISH" \
    --arg turn_ended "$TURN_ENDED" --arg stayed_quiet "$STAYED_QUIET" --arg dim "$dim" --argjson grace "$GRACE_SECONDS" \
    --argjson still_running "$STILL_RUNNING_SECONDS" --argjson tail_bytes "$TAIL_BYTES" \
    --slurpfile tables "$scratch/table" -f "$scratch/display"
}

# What is written to 8 is shown.
start_output() {
  # As arguments, these would let an agent that ends processes by name, such as "node", end jq too.
  if [[ ! $display_pid ]]; then
    put "$scratch/table" "$TABLE"
    put "$scratch/display" "\$tables[0] as \$table | $JQ_ANSWER $JQ_TEXT $JQ_TAIL $JQ_SHOW $JQ_EVENTS $JQ_OUTPUT"
  fi
  put "$scratch/result" ''
  unmarked_at=0
  open_pipe 7 8
  detach display <&7
  display_pid=$!
  exec 7<&-
}

# dd passes on each read at once, and tells when there was nothing more to read.
agent_output() {
  local report reads=0
  while report=$(exec dd bs="$READ_BYTES" count="$READS_A_DD" 2>&1 >&8) && [[ $report != 0+0* ]]; do
    reads=$((reads + READS_A_DD))
    ((reads % READS_A_BREAK)) || echo "$BREAK" >&8
  done
  # If jq has gone, the log still needs a reader.
  [[ $report == 0+0* ]] || cat >/dev/null
}

agent_tick() {
  write 8 "$TICK$LF"
}

is_story_marked() {
  ! (ignore_signals && exec jq -ne --arg id "$story_id" \
    'any(input.userStories[]; .id == $id and IN(.status; "todo", "in_progress"))' "$PRD") >/dev/null
}

# One that ends its turn with no answer and no error, and stays, is waiting for a task in the background.
agent_has_finished() {
  local news
  read_bytes "$scratch/result"
  news=$REPLY
  [[ $news == *"$TURN_ENDED"* || $news == *"$STAYED_QUIET"* ]] || return
  put "$scratch/result" ''
  [[ $news == *"$TURN_ENDED"* ]] && ! is_story_marked && unmarked_at=$child_seconds
  [[ $news == *"$STAYED_QUIET"* ]] && ((child_seconds - unmarked_at > GRACE_SECONDS))
}

# More than a pipe holds, so this waits for a terminal that is slow to read.
agent_catch_up() {
  (for ((count = 0; count < 20000; count++)); do echo "$BREAK" || break; done) >&8
}

finish_output() {
  write 8 "$BREAK$LF$FINISH$LF"
  [[ -f $USAGE_FILE ]] && cat "$USAGE_FILE" >&8
  exec 8>&-
  reap "$display_pid"
  read_bytes "$scratch/result"
  # The result is between marks, since jq may also complain there, of a closed terminal for one.
  [[ $REPLY == *"$FINISH"*"$FINISH"* ]] || refuse "The agent's output could not be read. $REPLY"
  REPLY=${REPLY#*"$FINISH"}
  take_answer "${REPLY%"$FINISH"*}"
}
