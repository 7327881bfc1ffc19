// When a limit resets, from the words of its error. This is pure.

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const UNIT_SECONDS: Record<string, number> = { d: 86400, h: 3600, m: 60, s: 1 };

const LEAD = "(?:try again|retry|resets?)";
const AMOUNT = "([0-9]+(?:\\.[0-9]+)?) ?(ms|days?|hours?|minutes?|seconds?|mins?|secs?|hrs?|[dhms])(?![a-z])";
/** "retry in 12.3s", "reset after 4h28m20s", "try again in 2 hours and 5 minutes" */
const AFTER_A_WHILE = `${LEAD} (?:in|after) ((?:${AMOUNT}(?:,? and |,? )?)+)`;
/** "resets 3pm", "try again at 3:05 PM", "try again at Dec 30th, 2026 9:00 AM", "reset on April 20, 2026 at 2:00 AM" */
const DATE = `(${MONTHS.join("|")})[a-z]* ([0-9]{1,2})(?:st|nd|rd|th)?,?(?: ([0-9]{4}))?,?(?: at)? `;
const AT_A_TIME = `${LEAD} (?:at |on )?(?:${DATE})?([0-9]{1,2})(?::([0-9]{2}))? ?([ap])m( \\(?utc)?`;

function secondsAfterAWhile(text: string): number | undefined {
  const amounts = new RegExp(AFTER_A_WHILE).exec(text)?.[1];
  if (!amounts) return undefined;
  let seconds = 0;
  for (const [, amount, unit = ""] of amounts.matchAll(new RegExp(AMOUNT, "g"))) {
    seconds += Number(amount) * (unit === "ms" ? 0.001 : (UNIT_SECONDS[unit.charAt(0)] ?? 0));
  }
  return seconds;
}

function secondsUntilATime(text: string, now: number, utcOffset: number): number | undefined {
  const match = new RegExp(AT_A_TIME).exec(text);
  if (!match) return undefined;
  const [, month, day, year, hour, minute = 0, half, isUtc] = match;
  const wallClock = now + (isUtc ? 0 : utcOffset);
  const timeOfDay = ((Number(hour) % 12) + (half === "p" ? 12 : 0)) * 3600 + Number(minute) * 60;
  if (!month) {
    const seconds = timeOfDay - (wallClock % 86400);
    // A time that has only just gone by is not tomorrow's.
    return seconds < -3600 ? seconds + 86400 : seconds;
  }
  const secondsUntil = (inYear: number): number =>
    Date.UTC(inYear, MONTHS.indexOf(month), Number(day)) / 1000 + timeOfDay - wallClock;
  if (year) return secondsUntil(Number(year));
  const thisYear = new Date(wallClock * 1000).getUTCFullYear();
  return secondsUntil(secondsUntil(thisYear) < -86400 ? thisYear + 1 : thisYear);
}

/**
 * Whole seconds until the reset that the text names, if it names one that lies ahead.
 * `now` is Unix time, and `utcOffset` the seconds by which local time is ahead of UTC.
 */
export function secondsUntilReset(text: string, now: number, utcOffset: number): number | undefined {
  const lowerCase = text.toLowerCase();
  const seconds = secondsAfterAWhile(lowerCase) ?? secondsUntilATime(lowerCase, now, utcOffset) ?? 0;
  return seconds > 0 ? Math.ceil(seconds) : undefined;
}
