# Reading, validating and writing prd.json, and picking the next story.

STATUSES=(todo in_progress passed blocked)

# What the driver knows of the last content that was found valid, so that an iteration need not validate it again.
# Bash has no fractions: times are in microseconds, and money in hundred-millionths of a dollar.
trusted_hash='' prd_text='' prd_project='' prd_branch='' prd_description='' prd_models=() prd_next=''
prd_count=0 prd_passed=0 prd_blocked=() prd_busy=''
runner_command='' runner_words=() runner_stdin='' preset_install='' preset_login='' preset_traps=() validity_checks=()
max_iterations=0 timeout_micros=0 stuck_threshold=0 retry_micros=0 max_wait_micros=0 budget_cost='' budget_tokens=''
# Set by pick_story.
story_id='' story_title='' story_description='' story_criteria=() story_status='' story_notes='' story_checks=()
story_model='' story_source='' story_text='' story_timeout_micros=0

JQ_VIEW='
  def settings:
    {maxIterations: 10, timeoutSeconds: 3600, stuckThreshold: 3, retrySeconds: 30, maxWaitSeconds: 21600} + .loop;
  def micros: . * 1e6 | whole;
  def with_status($status): [.userStories[] | select(.status == $status)];
  def index_of($id): .userStories | map(.id) | .[[$id]][0];
  def pick_story:
    (with_status("passed") | map({(.id): true}) | add) as $passed
    | with_status("in_progress")[0]
      // (with_status("todo") | map(select(.dependsOn == null or all(.dependsOn[]; $passed[.]))) | min_by(.priority));
  def story_view($settings): {
    story_id: .id, story_title: .title, story_description: .description, story_status: .status, story_notes: .notes,
    story_criteria: (.acceptanceCriteria // []), story_checks: (.checks // []), story_model: .model,
    story_source: .source, story_text: ([.title, .description] + .acceptanceCriteria | join("\n")),
    story_timeout_micros: (.timeoutSeconds // $settings.timeoutSeconds | micros)
  };
  def view:
    settings as $settings
    | $table.presets[.runner.command | split("/")[-1] | sub("\\.(cmd|bat|exe)$"; ""; "i")] as $preset
    | {
      trusted_hash: "", prd_project: .project, prd_branch: .branchName, prd_description: .description,
      prd_models: ([.userStories[] | select(.status != "passed") | {(.model // ""): 0}] | add // {} | keys_unsorted),
      prd_next: (pick_story | story_view($settings) | assignments),
      prd_count: (.userStories | length), prd_passed: (with_status("passed") | length),
      prd_busy: with_status("in_progress")[0].id,
      prd_blocked: [with_status("blocked")[]
        | "\(.id) \(.title)\(if (.notes // "") == "" then "" else ": " + .notes end)" | split("\n") | join(" ")],
      runner_command: .runner.command, runner_words: .runner.args, runner_stdin: .runner.stdin,
      preset_install: $preset.install, preset_login: $preset.login,
      preset_traps: ($preset.traps // [] | map("\(.when) \(.warning)")), validity_checks: $table.validityChecks
    } + ($settings | {
      max_iterations: (.maxIterations | whole), stuck_threshold: (.stuckThreshold | whole),
      timeout_micros: (.timeoutSeconds | micros), retry_micros: ([.retrySeconds, 900] | min | micros),
      max_wait_micros: (.maxWaitSeconds | micros),
      budget_cost: (.budgetUsd | if . then [. * 1e8 | whole, 1] | max else . end),
      budget_tokens: (.budgetTokens | if . then whole else . end)
    });
'

JQ_VALIDATE='
  def fits($shape):
    if $shape.enum then . as $value | any($shape.enum[]; . == $value)
    elif (if $shape.type == "integer" then type != "number" or floor != . else type != $shape.type end) then false
    elif $shape.pattern then test($shape.pattern) and (endswith("\n") | not)
    else (if type == "number" then . elif type == "boolean" then 0 else length end)
      | . >= ($shape.least // 0) and . > ($shape.above // -1)
    end;
  def shape_problems($shape; $where):
    if fits($shape) | not then "\($where // "the document") must be \($shape.expected)"
    elif $shape.properties then
      (($shape.required // [])[] as $name | select(has($name) | not)
        | "\($where // "the document") is missing required \u0027\($name)\u0027"),
      (($shape.properties | keys_unsorted[]) as $name | select(has($name))
        | .[$name] | shape_problems($shape.properties[$name]; if $where then "\($where).\($name)" else $name end))
    elif $shape.items then
      keys[] as $index | .[$index] | shape_problems($shape.items; (objects | .id | strings) // "\($where)[\($index)]")
    else empty end;
  def held_up:
    . as $stories
    | reduce .[] as $story (map({(.id): true}) | add;
        if any(.[$story.dependsOn[]]; .) then . else . + {($story.id): false} end)
    | . as $waits | $stories | map(select($waits[.id]))
    | if length == 0 or length == ($stories | length) then . else held_up end;
  def backlog_problems:
    (with_status("in_progress") | map(.id)) as $busy
    | .userStories | . as $stories | ([keys[] | {($stories[.].id): .}] | reverse | add) as $place
    | (keys[] as $index | .[$index].id | select($place[.] != $index) | "two stories have the id \(.)"),
      ($busy | select(length > 1) | "only one story may be in_progress, and these are: \(join(", "))"),
      (.[] | .id as $id | (.dependsOn // [])[] | select($place[.] | not)
        | "\($id) depends on \(.), which does not exist"),
      (map(select(.dependsOn)) | held_up | select(length > 0) | "a dependency cycle holds up \(map(.id) | join(", "))");
  def parse_prd:
    [try (if $odd_line == "" then document else error("see line \($odd_line)") end)
      catch refuse("prd.json is not valid JSON: \(.)"; "Mend it, or see git diff prd.json.")][0]
    | [select($is_trusted == "") | first(shape_problems($table.schema; null), backlog_problems)][0] as $problem
    | if $problem == null then .
      elif $problem | endswith("\u0027runner\u0027") then refuse("prd.json: \($problem).";
        "Add one, such as \"runner\": { \"command\": \"claude\", "
        + "\"args\": [\"-p\", \"{PROMPT}\", \"--dangerously-skip-permissions\"] }")
      else refuse("prd.json: \($problem)."; "Mend it, then run the loop again.") end;
'

# JSON as JavaScript writes it. Short lists stay on one line, as Prettier has them, so that a format check stays green.
JQ_SERIALIZE='
  # jq turns to exponents at other sizes than JavaScript does. The point stands after the first $point digits.
  def number_text:
    if . < 0 then "-" + (-. | number_text)
    elif . == 0 then "0"
    elif 1e-4 <= . and . < 1e15 then . + 0 | tostring
    else . + 0 | tostring | split("e") | (.[0] | split(".")) as [$whole, $part]
      | (($whole | length) + (.[1] // "0" | ltrimstr("+") | tonumber)) as $point | $whole + $part | sub("0+$"; "")
      | if $point > 21 or $point < -5
        then (.[:1] + "." + .[1:] | rtrimstr(".")) + (if $point > 0 then "e+" else "e" end) + "\($point - 1)"
        elif $point <= 0 then "0." + "000000"[:-$point] + .
        else (. + "000000000000000000000")[:$point] + ("." + .[$point:] | rtrimstr(".")) end
    end;
  def scalar_text:
    if type == "number" then number_text
    elif type == "string" and (split("\u007f") | length > 1)
    then "\"" + (split("\u007f") | map(tojson[1:-1]) | join("\u007f")) + "\""
    else tojson end;
  def width:
    length + if utf8bytelength == length then 0 else
      [explode[] | select(4352 <= . and . <= 4447 or 11904 <= . and . <= 55203 or 63744 <= . and . <= 64255
        or 65280 <= . and . <= 65376 or 65536 <= .)] | length end;
  def keys_in_order:
    keys_unsorted | if min >= ":" then . else
      map(select(test("\\A(0|[1-9][0-9]*)\\z") and tonumber < 4294967295)) as $numbers
      | ($numbers | sort_by(tonumber)) + (. - $numbers) end;
  def lines($indent; $key; $comma):
    def items($names; $open; $close):
      $indent + $key + $open,
      ($names[] as $name | .[$name] | lines($indent + "  ";
        if $open == "{" then ($name | scalar_text) + ": " else "" end; if $name == $names[-1] then "" else "," end)),
      $indent + $close + $comma;
    if (type != "array" and type != "object") or length == 0 then $indent + $key + scalar_text + $comma
    elif type == "object" then items(keys_in_order; "{"; "}")
    else (select(all(.[]; type != "array" and type != "object"))
      | $indent + $key + "[" + (map(scalar_text) | join(", ")) + "]" + $comma | select(width <= 80))
      // items(keys; "["; "]")
    end;
  def serialize: [lines(""; ""; "") + "\n"] | add;
'

# jq also takes nan, 01 and the like. This gives the number of the first line with something that is not JSON.
find_odd_line() {
  local text=$'"([^"\\\\[:cntrl:]]|\177|\\\\.)*"' gap=$'[][{}:, \t\r]'
  local word='(true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?)'
  REPLY=$(ignore_signals && exec grep -anvE -m 1 "^($BOM)?($gap|$text|$word$gap)*$word?\$" "$PRD" 2>/dev/null)
  REPLY=${REPLY%%:*}
}

# Empty outside a night, where nothing is read twice.
hash_prd() {
  REPLY=''
  [[ ! $scratch ]] || git hash-object --no-filters "$PRD"
}

# Runs PROGRAM on a valid prd.json, unless it is only `view` and that is known.
load_prd() { # [DEFINITIONS PROGRAM OPTION...]
  local hash is_trusted=''
  [[ -f $PRD ]] || refuse 'There is no prd.json.' 'Bring it back with git, or run plop-ralph.'
  hash_prd
  hash=$REPLY
  [[ $hash && $hash == "$trusted_hash" ]] && is_trusted=true
  [[ $is_trusted && $# == 0 ]] && return
  find_odd_line
  ask_jq "$JQ_VIEW $JQ_VALIDATE $1" "parse_prd | ${2:-view}" --argjson table "$TABLE" \
    --arg odd_line "$REPLY" --arg is_trusted "$is_trusted" "${@:3}" <"$PRD"
  trusted_hash=$hash
}

# Writes the text that a jq program left in prd_text, if any.
save_prd() {
  [[ $prd_text ]] || return 0
  trusted_hash=''
  make_runs_folder
  replace_file "$PRD" "$PRD" '' printf %s "$prd_text"
  hash_prd
  trusted_hash=$REPLY prd_text=''
}

# Sets a story's status. A note is added to the notes that it has.
set_status() { # ID STATUS [NOTE]
  load_prd "$JQ_SERIALIZE" '
    (index_of($id) // refuse("prd.json has no story \($id)."; "Check the id.")) as $index
    | .userStories[$index] as $story | ($story.notes // "") as $notes
    | ($note != "" and ("\n\($notes)\n" | split("\n\($note)\n") | length == 1)) as $is_new
    | .userStories[$index] += {$status}
      + if $is_new then {notes: (if $notes == "" then $note else "\($notes)\n\($note)" end)} else {} end
    | view + {prd_text: (if .userStories[$index] == $story then "" else serialize end)}' \
    --arg id "$1" --arg status "$2" --arg note "$3"
  save_prd
}

# Fails if no story is ready.
pick_story() {
  eval "$prd_next"
  [[ $story_id ]]
}
