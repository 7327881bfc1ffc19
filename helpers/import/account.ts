// Says what was understood, before anything is written.
import { STATUSES } from "../core/types.ts";
import { safeLine } from "../terminal/text.ts";
import { countOf } from "../text/wording.ts";
import { groupBy } from "./collections.ts";
import type { FileReading, Remark } from "./draft.ts";
import type { Entry } from "./link/entries.ts";

import { clip, oneLine } from "./strings.ts";
import type { FoundCommands } from "./types.ts";

const MOST_TITLES = 200;
const MOST_ITEMS = 40;

export function accountOf(
  readings: readonly FileReading[],
  entries: readonly Entry[],
  commands: FoundCommands,
  remarks: readonly Remark[],
): string {
  const fresh = entries.filter(({ known }) => !known);
  const byStatus = groupBy(fresh, ({ story }) => story.status);
  const counts = STATUSES.flatMap((status) =>
    byStatus.has(status) ? `${byStatus.get(status)?.length} ${status}` : [],
  );
  const adjective = entries.length > fresh.length ? "new " : "";
  const lines = [
    ...formatLines(readings),
    fresh.length > 0
      ? `${countOf(fresh.length, `${adjective}story`, `${adjective}stories`)} (${counts.join(", ")}):`
      : "Nothing is new: every story is in the backlog already.",
    ...fresh.slice(0, MOST_TITLES).map(storyLine),
    ...(fresh.length > MOST_TITLES ? [`  and ${fresh.length - MOST_TITLES} more`] : []),
    ...remarkLines(
      readings
        .flatMap((reading) => reading.remarks)
        .concat(
          fresh.flatMap(({ draft }) => draft.remarks),
          storyRemarks(fresh),
          remarks,
        ),
    ),
    ...commandLines(commands),
  ];
  return lines.map(safeLine).join("\n");
}

function formatLines(readings: readonly FileReading[]): string[] {
  const alike = groupBy(readings, ({ format, shapes }) => `${format}, in the shape ${shapes[0]?.name}`);
  return [...alike].flatMap(([how, files]) => {
    const story = files[0]?.shapes[0]?.story;
    const others = files.flatMap(({ shapes }) => shapes.slice(1));
    const counted = others.map(({ name, count, reason }) =>
      files.length > 1 ? name : `${name} (${countOf(count, "story", "stories")}), as ${reason}`,
    );
    const reasons = new Set(files.map(({ shapes }) => shapes[0]?.reason));
    return [
      `Read ${shortList(
        files.map(({ name }) => name),
        3,
        300,
      )} as ${how}: a story is ${story}. It fits, as ${[...reasons].join(", or ")}.`,
      ...(others.length > 0 ? [`Other shapes that fit, for --shape: ${[...new Set(counted)].join("; ")}`] : []),
    ];
  });
}

function storyLine({ story, draft }: Entry): string {
  const facts = [
    draft.id && draft.id !== story.id && `was ${clip(draft.id, 30)}`,
    draft.criteria.length > 0 && countOf(story.acceptanceCriteria.length, "criterion", "criteria"),
    story.dependsOn && `after ${shortList(story.dependsOn, 3)}`,
  ].filter(Boolean);
  return `  ${story.id}  ${story.status.padEnd(11)}  ${clip(story.title, 100)}${facts.length > 0 ? `  (${facts.join("; ")})` : ""}`;
}

function storyRemarks(entries: readonly Entry[]): Remark[] {
  const gaps = entries.flatMap(({ topics, story }) => topics.map((topic): Remark => [topic, story.id]));
  return [...groupBy(gaps, ([topic]) => topic)].flatMap(([topic, all]) =>
    all.length === entries.length && all.length > 1 ? [[topic, "every story"] as const] : all,
  );
}

function remarkLines(remarks: readonly Remark[]): string[] {
  return [...groupBy(remarks, ([topic]) => topic)].map(
    ([topic, all]) => `${topic}: ${shortList([...new Set(all.map(([, item]) => item))], MOST_ITEMS)}`,
  );
}

/** Whole and uncut, since the user decides from this whether they may run. */
function commandLines({ project, byStory }: FoundCommands): string[] {
  const lines = [
    ...project.map((command) => `  project  ${command}`),
    ...Object.entries(byStory).flatMap(([id, commands]) => commands.map((command) => `  ${id}   ${command}`)),
  ];
  return lines.length > 0 ? ["Commands found, which run only if you adopt them:", ...lines] : [];
}

function shortList(items: readonly string[], most: number, longest: number = 100): string {
  const shown = items.slice(0, most).map((item) => clip(oneLine(item), longest));
  return shown.join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}
