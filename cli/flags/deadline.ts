// --for and --until, as a moment in milliseconds.
import { InvalidArgumentError } from "commander";
import parseDuration from "parse-duration";

export function afterDuration(text: string, now = Date.now()): number {
  // A bare number would be taken for milliseconds.
  const milliseconds = /^(\d+(\.\d+)?\s*[a-z]+\s*)+$/i.test(text.trim()) ? parseDuration(text) : null;
  if (!milliseconds) throw new InvalidArgumentError("Give a length of time with its unit, such as 6h, 90m or 1h30m.");
  return now + milliseconds;
}

/** A time of day is the next one on this machine's clock. */
export function atTime(text: string, now = Date.now()): number {
  const [, hour, minute = "0", half] = /^(\d{1,2})(?::([0-5]\d))?\s*(?:([ap])m)?$/i.exec(text.trim()) ?? [];
  const isTimeOfDay = hour !== undefined && (half ? Number(hour) <= 12 : text.includes(":") && Number(hour) < 24);
  if (isTimeOfDay) {
    const moment = new Date(now);
    moment.setHours(
      half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour),
      Number(minute),
      0,
      0,
    );
    return moment.getTime() > now ? moment.getTime() : moment.setDate(moment.getDate() + 1);
  }
  const moment = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(moment))
    throw new InvalidArgumentError("Give a time such as 07:00 or 7am, or a date and time such as 2030-01-31T07:00.");
  return moment;
}
