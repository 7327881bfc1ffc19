# When a limit resets, from the words of its error. This is pure.
import calendar
import math
import re
import time

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
UNIT_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}

LEAD = "(?:try again|retry|resets?)"
AMOUNT = r"([0-9]+(?:\.[0-9]+)?) ?(ms|days?|hours?|minutes?|seconds?|mins?|secs?|hrs?|[dhms])(?![a-z])"
# "retry in 12.3s", "reset after 4h28m20s", "try again in 2 hours and 5 minutes"
AFTER_A_WHILE = f"{LEAD} (?:in|after) ((?:{AMOUNT}(?:,? and |,? )?)+)"
# "resets 3pm", "try again at 3:05 PM", "try again at Dec 30th, 2026 9:00 AM", "reset on April 20, 2026 at 2:00 AM"
DATE = f"({'|'.join(MONTHS)})" + "[a-z]* ([0-9]{1,2})(?:st|nd|rd|th)?,?(?: ([0-9]{4}))?,?(?: at)? "
AT_A_TIME = f"{LEAD} (?:at |on )?(?:{DATE})?" + r"([0-9]{1,2})(?::([0-9]{2}))? ?([ap])m( \(?utc)?"


def seconds_after_a_while(text: str) -> float | None:
    found = re.search(AFTER_A_WHILE, text)
    if not found:
        return None
    amounts = re.findall(AMOUNT, found[1])
    return sum(float(amount) * (0.001 if unit == "ms" else UNIT_SECONDS[unit[0]]) for amount, unit in amounts)


def seconds_until_a_time(text: str, now: int, utc_offset: int) -> int | None:
    found = re.search(AT_A_TIME, text)
    if not found:
        return None
    month, day, year, hour, minute, half, is_utc = found.groups()
    wall_clock = now + (0 if is_utc else utc_offset)
    time_of_day = (int(hour) % 12 + (12 if half == "p" else 0)) * 3600 + int(minute or 0) * 60
    if not month:
        seconds = time_of_day - wall_clock % 86400
        # A time that has only just gone by is not tomorrow's.
        return seconds + 86400 if seconds < -3600 else seconds

    def seconds_until(in_year: int) -> int:
        return calendar.timegm((in_year, MONTHS.index(month) + 1, int(day), 0, 0, 0)) + time_of_day - wall_clock

    if year:
        return seconds_until(max(int(year), 1))
    this_year = time.gmtime(wall_clock).tm_year
    return seconds_until(this_year + 1 if seconds_until(this_year) < -86400 else this_year)


def seconds_until_reset(text: str, now: int, utc_offset: int) -> int | None:
    """
    Whole seconds until the reset that the text names, if it names one that lies ahead.
    `now` is Unix time, and `utc_offset` the seconds by which local time is ahead of UTC.
    """
    seconds = seconds_after_a_while(text.lower())
    if seconds is None:
        seconds = seconds_until_a_time(text.lower(), now, utc_offset)
    return math.ceil(seconds) if seconds and 0 < seconds < math.inf else None
