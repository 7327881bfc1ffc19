# Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.

JQ_SHORTEN='
  def shorten($width): if length > $width then .[:$width - 3] + "..." else . end;
  def shorten: shorten(200);
  def filled_lines: split("\n") | map(select(test("\\S")));
'

# These change a reader, {usage, error, pending}. The program that uses them defines show($line).
JQ_EVENTS='
  def value_at($keys): reduce ($keys | split("."))[] as $key (.; if type == "object" then .[$key] else null end);
  def matches($wanted): [($wanted // {} | keys[]) as $keys | value_at($keys) == $wanted[$keys]] | all;
  def first_text($paths): [value_at(($paths // [])[]) | strings | select(. != "")][0];
  def one_line: split("\n") | join(" ");
  # A path that starts with a minus sign is subtracted.
  def sum_at($paths):
    [$paths[] as $keys | value_at($keys | ltrimstr("-")) | numbers | if $keys | startswith("-") then -. else . end]
    | add // 0;

  def show_text($text):
    ($text | filled_lines) as $lines
    | reduce (($lines[:8][] | shorten), ($lines[8:9][] | "...")) as $line (.; show($line));
  # Shows text that came in pieces and has not ended its line yet.
  def flush: if .pending == "" then . else show_text(.pending) | .pending = "" end;

  def apply($rule; $item):
    ($item | first_text([$rule.say // empty])) as $said
    | if $said or $rule.tool then .error = "" else . end
    | if $said then
        (.pending + $said) as $text | (if $rule.delta then $text | split("\n")[-1] else "" end) as $rest
        | show_text($text[:($text | length) - ($rest | length)]) | .pending = ($rest | shorten)
      else . end
    | if $rule.tool then
        show($item | "> \(first_text($rule.tool) // "tool")\(first_text($rule.detail)
          | if . then ": " + (.[:200] | one_line) else "" end)" | shorten)
      else . end
    | if $rule.error then
        ([$item | value_at($rule.error[]) | (numbers | . + 0 | tostring), (strings | select(. != ""))]
          | if length > 0 then join(" ")[:2001] | one_line | shorten(2000) else "unknown error" end) as $error
        | if $error == .error then . else show("! " + $error | shorten) | .error = $error end
      else . end
    # A CLI that does not know a figure tends to report zero.
    | reduce ($rule.usage // {} | keys_unsorted[]) as $figure (.;
        ($item | sum_at($rule.usage[$figure])) as $amount | if $amount > 0 then .usage[$figure] += $amount else . end);

  def rules_for: . as $event | $table.events | map(select((.when.type // $event.type) == $event.type))
    | map(select(.when as $when | $event | matches($when)));
  def take($event; $rules):
    if any($rules[]; .delta) then . else flush end
    | reduce $rules[] as $rule (.;
        [$event | if $rule.each then value_at($rule.each) | iterables[] else . end] as $items
        | if $rule.total and $items != [] then .usage = {} else . end
        | reduce ($items[] | select(matches($rule.where))) as $item (.; apply($rule; $item)));
  # A line that is no event goes to `otherwise`.
  def read($line; otherwise):
    or_null($line | fromjson) as $event | ($event | rules_for) as $rules
    | if $rules != [] or ($event.type | type) == "string" then take($event; $rules) else otherwise end;
'
