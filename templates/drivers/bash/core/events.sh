# Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.

# These change a reader, which starts as new_reader. The program that uses them defines show($line).
JQ_EVENTS='
  def new_reader: {
    error: "", fault: null, resets_at: null, sent_final_event: false,
    totals: {}, message_totals: {}, last_message: null, pending: ""
  };
  def value_at($keys): reduce ($keys | split("."))[] as $key (.; if type == "object" then .[$key] else null end);
  def matches($wanted): [($wanted // {} | keys[]) as $keys | value_at($keys) == $wanted[$keys]] | all;
  def first_text($paths): [value_at(($paths // [])[]) | strings | select(. != "")][0];
  # A path that starts with a minus sign is subtracted.
  def sum_at($paths):
    [$paths[] as $keys | value_at($keys | ltrimstr("-")) | numbers | if $keys | startswith("-") then -. else . end]
    | add // 0;

  def show_text($text):
    ($text | filled_lines) as $lines
    | reduce (($lines[:8][] | shorten), ($lines[8:9][] | "...")) as $line (.; show($line));
  # Shows text that came in pieces and has not ended its line yet.
  def flush: if .pending == "" then . else show_text(.pending) | .pending = "" end;

  def note_activity($rule; $item):
    ($item | first_text([$rule.say // empty])) as $said
    | if $said or $rule.tool then . + {error: "", fault: null, sent_final_event: false} else . end
    | if $said then
        (.pending + $said) as $text | (if $rule.delta then $text | split("\n")[-1] else "" end) as $rest
        | show_text($text[:($text | length) - ($rest | length)]) | .pending = ($rest | shorten)
      else . end
    | if $rule.tool then
        show($item | "> \(first_text($rule.tool) // "tool")\(first_text($rule.detail)
          | if . then ": " + (.[:200] | one_line) else "" end)" | shorten)
        | .resets_at = null
      else . end;

  def error_words($paths):
    [value_at($paths[]) | if type == "array" then .[] else . end
      | (numbers | . + 0 | tostring), (strings | select(. != ""))]
    | join(" ")[:2001] | one_line | shorten(2000);
  def note_end($rule; $item):
    . + {
      sent_final_event: ($rule.final or .sent_final_event), fault: ($rule.fault // .fault),
      resets_at: (($item | value_at($rule.resetsAt // empty) | numbers) // .resets_at)
    }
    | if $rule.error then
        ([($item | error_words($rule.error)), .error, "unknown error"] | map(select(. != ""))[0]) as $error
        | if $error == .error then . else show("! " + $error | shorten) | .error = $error end
      else . end;

  # A CLI that does not know a figure tends to report zero.
  def add_figures($figures; $item):
    reduce ($figures | keys_unsorted[]) as $figure (.;
      ($item | sum_at($figures[$figure])) as $amount | if $amount > 0 then .[$figure] += $amount else . end);
  def note_usage($rule; $item):
    if $rule.perMessage then
      ($item | first_text([$rule.perMessage])) as $message
      | if $message and $message == .last_message then .
        else . + {last_message: $message, message_totals: (.message_totals | add_figures($rule.usage // {}; $item))} end
    elif $rule.usage then . + {totals: (.totals | add_figures($rule.usage; $item))}
    else . end;
  def usage: .message_totals + .totals | if .costUsd then .costUsd |= (. * 1e8 | whole) / 1e8 else . end;

  def fits_rule($rule): matches($rule.when) and ($rule.unless == null or (matches($rule.unless) | not));
  def rules_for:
    . as $event | $table.events | map(select((.when.type // $event.type) == $event.type))
    | map(select(. as $rule | $event | fits_rule($rule)));
  def take($event; $rules):
    if any($rules[]; .delta) then . else flush end
    | reduce $rules[] as $rule (.;
        [$event | if $rule.each then value_at($rule.each) | iterables[] else . end] as $items
        | if $rule.total and $items != [] then .totals = {} else . end
        | reduce ($items[] | select(matches($rule.where))) as $item (.;
            note_activity($rule; $item) | note_end($rule; $item) | note_usage($rule; $item)));
  # jq refuses half an emoji, which a CLI leaves where it cuts a text short.
  def parse_event:
    or_null(fromjson) // or_null(select(test("\\\\ud[89ab]"; "i"))
      | gsub("\\\\ud[89ab]..(?!\\\\ud[c-f])"; "\ufffd"; "i") | fromjson);
  # A line that is no event goes to `otherwise`.
  def read($line; otherwise):
    ($line | parse_event) as $event | ($event | rules_for) as $rules
    | if $event then take($event; $rules) else . end
    | if $rules != [] or ($event.type | type) == "string" then . else otherwise end;
'
