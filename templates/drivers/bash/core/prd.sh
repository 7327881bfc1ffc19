# prd.json: what the driver reads of it, what makes it valid, and how it is written.

STATUSES=(todo in_progress passed blocked)

# The view of the backlog. `prd_next` and each of `prd_to_recheck` is a story, for use_story.
prd_project='' prd_branch='' prd_description='' prd_models=() prd_next='' prd_to_recheck=()
prd_count=0 prd_passed=0 prd_blocked=() prd_in_progress=''
runner_command='' runner_words=() runner_stdin=''
preset_install='' preset_login='' preset_model_flags=() preset_traps=() validity_checks=()
# `settings` is a record of the rest, for the pure functions.
max_iterations=0 default_timeout_micros=0 stuck_threshold=0 settings=()

# The current story.
story_id='' story_title='' story_description='' story_criteria=() story_status='' story_notes='' story_checks=()
story_model='' story_milestone='' story_dependencies=() story_source='' story_text='' story_timeout_micros=0

JQ_VIEW='
  def settings:
    {maxIterations: 10, timeoutSeconds: 3600, stuckThreshold: 3, retrySeconds: 30, maxWaitSeconds: 21600} + .loop;
  def with_status($status): [.userStories[] | select(.status == $status)];
  def index_of($id): .userStories | map(.id) | .[[$id]][0];
  # The story to take: one in progress, then by priority and place in the file.
  def next_story:
    (with_status("passed") | map({(.id): true}) | add) as $passed
    | with_status("in_progress")[0]
      // (with_status("todo") | map(select(.dependsOn == null or all(.dependsOn[]; $passed[.]))) | min_by(.priority));
  def to_save: {id, status, notes} | del(.notes | nulls) | tojson;
  def story_view($prd): {
    story_id: .id, story_title: .title, story_description: .description, story_status: .status, story_notes: .notes,
    story_criteria: (.acceptanceCriteria // []), story_checks: (.checks // []), story_model: .model,
    story_milestone: .milestone, story_source: .source,
    story_dependencies: [(.dependsOn // [])[] as $id | $prd | "\($id) \(.userStories[index_of($id)].title)" | one_line],
    story_text: ([.title, .description] + .acceptanceCriteria | join("\n")),
    story_timeout_micros: (.timeoutSeconds // ($prd | settings).timeoutSeconds | micros)
  } | assignments;
  def runner_view:
    $table.presets[.command | split("/")[-1] | sub("\\.(cmd|bat|exe)$"; ""; "i")] as $preset | {
      runner_command: .command, runner_words: .args, runner_stdin: .stdin,
      preset_install: $preset.install, preset_login: $preset.login,
      preset_model_flags: ($preset.modelFlags // ["--model", "-m"]),
      preset_traps: ($preset.traps // [] | map("\(.when) \(.warning)"))
    };
  def settings_view: {
    max_iterations: (.maxIterations | whole), stuck_threshold: (.stuckThreshold | whole),
    default_timeout_micros: (.timeoutSeconds | micros),
    settings: [
      "retry_micros=\([.retrySeconds | micros, 1] | max)", "max_wait_micros=\(.maxWaitSeconds | micros)",
      "budget_cost=\(.budgetUsd | if . then [. * 1e8 | whole, 1] | max else "" end)",
      "budget_tokens=\(.budgetTokens | if . then whole else "" end)"
    ]
  };
  def view:
    . as $prd | (.userStories | length) as $count | (with_status("passed") | length) as $passed | {
      known_bytes: "", prd_project: .project, prd_branch: .branchName, prd_description: .description,
      prd_models: ([.userStories[] | select(.status != "passed") | {(.model // ""): 0}] | add // {} | keys_unsorted),
      prd_next: (next_story | story_view($prd)),
      prd_to_recheck: [select($passed == $count).userStories[] | select(.checks | length > 0) | story_view($prd)],
      prd_count: $count, prd_passed: $passed, prd_in_progress: with_status("in_progress")[0].id,
      prd_blocked: [with_status("blocked")[]
        | "\(.id) \(.title)\(if (.notes // "") == "" then "" else ": " + .notes end)" | one_line],
      validity_checks: $table.validityChecks
    } + (.runner | runner_view) + (settings | settings_view);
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
      catch refuse("prd.json is not valid JSON: \(.)"; "Fix it, or see git diff prd.json.")][0]
    | [select($is_trusted == "") | first(shape_problems($table.schema; null), backlog_problems)][0] as $problem
    | if $problem == null then .
      elif $problem | endswith("\u0027runner\u0027") then refuse("prd.json: \($problem).";
        "Add one, such as \"runner\": { \"command\": \"claude\", "
        + "\"args\": [\"-p\", \"{PROMPT}\", \"--dangerously-skip-permissions\"] }")
      else refuse("prd.json: \($problem)."; "Fix it, then run the loop again.") end;
'

# Short lists stay on one line, as Prettier has them, so that a project's format check stays green.
JQ_SERIALIZE='
  def scalar_text:
    if type != "string" then tojson
    elif startswith("\u0000number ") then .[8:]
    else "\"" + (split("\u007f") | map(tojson[1:-1]) | join("\u007f")) + "\"" end;
  def width:
    length + if utf8bytelength == length then 0 else
      [explode[] | select(4352 <= . and . <= 4447 or 11904 <= . and . <= 55203 or 63744 <= . and . <= 64255
        or 65280 <= . and . <= 65376 or 65536 <= .)] | length end;
  def lines($indent; $key; $comma):
    def items($names; $open; $close):
      $indent + $key + $open,
      ($names[] as $name | .[$name] | lines($indent + "  ";
        if $open == "{" then ($name | scalar_text) + ": " else "" end; if $name == $names[-1] then "" else "," end)),
      $indent + $close + $comma;
    if (type != "array" and type != "object") or length == 0 then $indent + $key + scalar_text + $comma
    elif type == "object" then items(keys_unsorted; "{"; "}")
    else (select(all(.[]; type != "array" and type != "object"))
      | $indent + $key + "[" + (map(scalar_text) | join(", ")) + "]" + $comma | select(width <= 80))
      // items(keys; "["; "]")
    end;
  def serialize: [lines(""; ""; "") + "\n"] | add;
'

# A valid prd.json with a story's new status and notes. Numbers travel as strings, since jq would round some.
rewrite_story() { # STORY_AS_JSON
  local string='"([^"\\]|\\.)*"' number='-?[0-9][-+.eE0-9]*' start=$'\001' end=$'\002' text
  text=$(ignore_signals && exec sed -E -e "s/($string)|($number)/\\1$start\\3$end/g" -e "s/$start$end//g" \
    -e "s/$start/\"\\\\u0000number /g" -e "s/$end/\"/g" "$PRD") || refuse 'sed failed.'
  ask_jq "$JQ_SERIALIZE" '
    input as $prd | input as $story | $prd | .userStories[] |= if .id == $story.id then . + $story else . end
    | {REPLY: serialize}' <<<"$text$LF$1" || refuse_unwritten "$PRD"
}

# Parsed, a long number equals the one that a tool has rounded it to.
keeps_long_numbers() { # FILE_BEFORE TEXT_AFTER
  local digits
  split_lines "$(ignore_signals && exec grep -aoE '[0-9]{16,}' "$1")"
  for digits in "${found[@]}"; do [[ $2 == *"$digits"* ]] || return; done
}

# jq also takes nan, 01 and the like. This gives the number of the first line with something that is not JSON.
find_odd_line() {
  local text=$'"([^"\\\\[:cntrl:]]|\177|\\\\.)*"' gap=$'[][{}:, \t\r]'
  local word='(true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?)'
  REPLY=$(ignore_signals && exec grep -anvE -m 1 "^($BOM)?($gap|$text|$word$gap)*$word?\$" "$PRD" 2>/dev/null)
  REPLY=${REPLY%%:*}
}

# Makes a story of the view the current story. Fails if there is none.
use_story() { # STORY
  eval "$1"
  [[ $story_id ]]
}
