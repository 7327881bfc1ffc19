# Shows the agent's output as it arrives, and keeps the end of it.

# jq reads whole lines, and other filters hold their output back. So the driver ends lines itself, with a mark that
# jq takes out again: after every two megabytes at most, and once a second. A second mark ends the output.
BREAK=$'\036\036\036'
FINISH=$'\036\036\037'
TAIL_BYTES=4000

display_pid=''

JQ_TAIL='
  def plain: [splits("\\e\\[[0-9;?]*[A-Za-z]|[\\x{0}-\\x{8}\\x{b}-\\x{1f}\\x{7f}-\\x{9f}]")] | add;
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
    | if .held == "" and (.mid_line or ($piece | startswith("{") | not)) then pass($piece)
      else (if can_hold then .held += $piece else . end) | if $ends_line then release else . end end
    | . + {mid_line: ($ends_line | not)};
  def duration:
    floor | if . < 60 then "\(.)s" elif . < 3600 then "\(. / 60 | floor)m \(. % 60)s"
    else "\(. / 3600 | floor)h \(. % 3600 / 60 | floor)m" end;
  def beat:
    if .out == "" and now - .last_write >= $heartbeat then say("  still running, \(now - .began | duration)"; true)
    else . end;
  # What follows the last mark is the usage file.
  def finish:
    {type: "usage-file", file: or_null([inputs] | add // "" | ltrimstr("\ufeff") | fromjson)} as $event
    | if .held == "" then . else release end | flush
    | if .passed == "" or (.passed | endswith("\n")) then . else pass("\n") end
    | take($event; $event | rules_for) | .is_over = true;
  def result:
    (.usage | if .costUsd then .costUsd |= (. * 1e8 | whole) / 1e8 else . end) as $usage | {
      agent_error: .error, agent_tail: (.shown | last_lines(10)), agent_last_lines: (.passed | last_lines(10)),
      agent_usage: (if $usage == {} then "" else $usage | tojson end),
      agent_tokens: ($usage.inputTokens + $usage.outputTokens + 0 | whole),
      agent_cost: (($usage.costUsd + 0) * 1e8 | whole)
    };
  foreach inputs as $line (
    {usage: {}, error: "", pending: "", held: "", shown: "", passed: "", began: now, last_write: now};
    . + {out: ""}
    | if $line == $soft_end then beat
      elif $line | endswith($soft_end) then add_piece($line | rtrimstr($soft_end)) | beat
      elif $line == $finish then finish
      else add_piece($line + "\n") end
    | if .out == "" then . else . + {last_write: now} end;
    .out, if .is_over then result | $finish + answer + $finish | halt_error(0) else empty end)
'

display() {
  local dim=''
  has_colour 1 && dim=$DIM
  # jq then carries on when the terminal is closed.
  trap '' PIPE
  exec jq -nRj --unbuffered --arg soft_end "$BREAK" --arg finish "$FINISH" --arg dim "$dim" \
    --argjson heartbeat "$HEARTBEAT_SECONDS" --argjson tail_bytes "$TAIL_BYTES" \
    --slurpfile tables "$scratch/table" -f "$scratch/display" 7<&- 8>&- 2>"$scratch/result"
}

# What is written to 8 is shown.
start_output() {
  # As arguments, these would let an agent that ends processes by name, such as "node", end jq too.
  if [[ ! $display_pid ]]; then
    must put "$scratch/table" "$TABLE"
    must put "$scratch/display" \
      "\$tables[0] as \$table | $JQ_ANSWER $JQ_SHORTEN $JQ_TAIL $JQ_SHOW $JQ_EVENTS $JQ_OUTPUT"
  fi
  open_pipe 7 8
  detach display <&7
  display_pid=$!
  exec 7<&-
}

# dd passes on each read at once, and tells when there was nothing more to read.
agent_output() {
  local report
  while report=$(dd bs=32768 count=64 2>&1 >&8) && [[ $report != 0+0* ]]; do echo "$BREAK" >&8; done
  # If jq has gone, the log still needs a reader.
  [[ $report == 0+0* ]] || cat >/dev/null
}

agent_tick() {
  write 8 "$BREAK$LF"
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
  [[ $REPLY == *"$FINISH"*"$FINISH"* ]] || fail "The agent's output could not be read. $REPLY"
  REPLY=${REPLY#*"$FINISH"}
  take_answer "${REPLY%"$FINISH"*}"
}
