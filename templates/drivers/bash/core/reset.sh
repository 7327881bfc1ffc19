# When a limit resets, from the words of its error. This is pure.

JQ_RESET='
  def months: ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
  def lead: "(?:try again|retry|resets?)";
  def amount: "([0-9]+(?:\\.[0-9]+)?) ?(ms|days?|hours?|minutes?|seconds?|mins?|secs?|hrs?|[dhms])(?![a-z])";
  # "retry in 12.3s", "reset after 4h28m20s", "try again in 2 hours and 5 minutes"
  def after_a_while: "\(lead) (?:in|after) ((?:\(amount)(?:,? and |,? )?)+)";
  # "resets 3pm", "try again at 3:05 PM", "try again at Dec 30th, 2026 9:00 AM", "reset on April 20, 2026 at 2:00 AM"
  def a_date: "(\(months | join("|")))[a-z]* ([0-9]{1,2})(?:st|nd|rd|th)?,?(?: ([0-9]{4}))?,?(?: at)? ";
  def at_a_time: "\(lead) (?:at |on )?(?:\(a_date))?([0-9]{1,2})(?::([0-9]{2}))? ?([ap])m( \\(?utc)?";

  def unit_seconds: if . == "ms" then 0.001 else {d: 86400, h: 3600, m: 60, s: 1}[.[:1]] end;
  def seconds_after_a_while:
    match(after_a_while).captures[0].string | [scan(amount) | (.[0] | tonumber) * (.[1] | unit_seconds)] | add;
  def seconds_until_a_time:
    (match(at_a_time).captures | map(.string)) as [$month, $day, $year, $hour, $minute, $half, $is_utc]
    | (if $is_utc then $now else $now + $utc_offset end) as $wall_clock
    | ((($hour | tonumber) % 12 + if $half == "p" then 12 else 0 end) * 3600 + ($minute // "0" | tonumber) * 60)
      as $time_of_day
    | def seconds_until($in_year):
        ([$in_year, (months | index([$month])), ($day | tonumber), 0, 0, 0, 0, 0] | mktime)
        + $time_of_day - $wall_clock;
    if $year then seconds_until($year | tonumber)
    elif $month then ($wall_clock | gmtime[0]) as $this_year
      | seconds_until(if seconds_until($this_year) < -86400 then $this_year + 1 else $this_year end)
    # A time that has only just gone by is not that of tomorrow.
    else $time_of_day - $wall_clock % 86400 | if . < -3600 then . + 86400 else . end end;
'

# Whole seconds until the reset that the text names, if it names one that lies ahead.
# NOW is Unix time, and UTC_OFFSET the seconds by which local time is ahead of UTC.
seconds_until_reset() { # TEXT NOW UTC_OFFSET
  ask_jq "$JQ_RESET" '$text | ascii_downcase | (seconds_after_a_while // seconds_until_a_time // 0)
    | {REPLY: (if . > 0 then [ceil, 1e12] | min else "" end)}' \
    --arg text "$1" --argjson now "$2" --argjson utc_offset "$3"
}
