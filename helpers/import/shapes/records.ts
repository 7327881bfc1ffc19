// The entries of a list in JSON or YAML, wherever it is wrapped.
import { isRecord } from "../../backlog/foreign.ts";
import { groupBy, most } from "../collections.ts";
import { joinReadings, type Reading, type Remark } from "../draft.ts";
import { readSettings } from "../plan/from-data.ts";
import { type Column, columnsOf, hasField, hasText, isTitled, rowOf, tracksWork } from "../story/columns.ts";
import { readRows } from "../story/from-rows.ts";
import { wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { type Kind, kindOf } from "../words/kinds.ts";
import { statusOf } from "../words/states.ts";
import { type Place, placesIn, rowsOf } from "./places.ts";
import { likely, type Match, marked, possible, type Shape, type Verdict } from "./shape.ts";

interface Candidate {
  family: Place[];
  key: string;
  kind?: Kind;
  columns: Column[];
  holdsRecords: boolean;
  /** It is one story's steps or checklist. A phase's are its stories. */
  isSteps: boolean;
}

const isCalledWork = ({ key, kind }: Candidate): boolean => kind === "story" || /^(?:features|cards)$/i.test(key);
const isWorded = ({ columns }: Candidate): boolean =>
  columns.some(({ sample }) => most(sample, (text) => wordCount(text) > 1));

/** Of the lists of records, the first that meets the first rule holds the stories. */
const RECORD_RULES: readonly [Verdict, (list: Candidate) => boolean][] = [
  [marked("the list is named for stories"), ({ key }) => /stor(?:y|ies)$/i.test(key) && kindOf(key) === "story"],
  [marked("the list is named for tasks or features"), (list) => isCalledWork(list) && !list.isSteps],
  [
    marked("the entries have criteria, states, priorities or dependencies"),
    ({ isSteps, kind, columns }) => !isSteps && kind !== "group" && tracksWork(columns),
  ],
  [likely("the entries have titles"), ({ key, columns }) => (key === "" || key === "items") && isTitled(columns)],
  [
    likely("the entries are phases that are tracked as work"),
    ({ kind, columns }) => kind === "group" && tracksWork(columns),
  ],
  [
    likely("the entries have ids"),
    ({ columns }) => columns.some(({ field, isGuessed }) => field === "id" && isGuessed),
  ],
];

/** Bare strings are stories under a name for them, in a board's columns, or where they are all that the file holds. */
function namesStories(list: Candidate): boolean {
  const isColumn = list.family.length > 1 && statusOf(list.key) !== undefined;
  return list.kind === "story" || isColumn || (/^(?:|items|features)$/.test(list.key) && isWorded(list));
}

function choose(lists: Candidate[]): { verdict: Verdict; list?: Candidate } {
  const ofRecords = lists.filter(({ holdsRecords }) => holdsRecords);
  for (const [verdict, holds] of RECORD_RULES) {
    const list = ofRecords.find(holds);
    if (list) return { verdict, list };
  }
  const list = lists.find(namesStories);
  return list
    ? { verdict: likely("the list holds lines of work"), list }
    : { verdict: possible("nothing marks the entries as stories"), list: ofRecords[0] };
}

export const records: Shape = {
  name: "records",
  story: "an entry of a list in JSON or YAML",
  find({ data }) {
    const remarks: Remark[] = [];
    const document = withBoardLinksFollowed(data, remarks);
    const families = placesIn(document);
    const lists = families.map(candidateOf).filter(({ columns }) => hasText(columns));
    // An empty `stories` is the answer, so that no other list is taken in its place.
    const isEmptied = families.some(
      (family) =>
        /stories$/i.test(family[0]?.key ?? "") && family.every(({ holder }) => Object.keys(holder).length === 0),
    );
    if (
      !lists.some((list) => isCalledWork(list) || list.key === "items") &&
      isRecord(document) &&
      isOneStory(document)
    ) {
      return {
        ...marked("the file has the fields of one story"),
        count: 1,
        isOneStory: true,
        read: () => readRows([rowOf(document)]),
      };
    }
    const { verdict, list } = choose(lists);
    const isOverruled = isEmptied && verdict.fit !== "marked";
    return (
      list &&
      matchOfFamily(document, list.family, isOverruled ? possible("its list of stories is empty") : verdict, remarks)
    );
  },
};

function candidateOf(family: Place[]): Candidate {
  const { key = "", outer } = family[0] ?? {};
  const entries = family.flatMap(({ holder }) => Object.values(holder));
  // `tasks` are the stories of entries that all have some and no criteria of their own.
  const owners = outer?.entries.filter(isRecord) ?? [];
  const areOptional = owners.some((owner) => !(key in owner) || Object.keys(owner).map(fieldOf).includes("criteria"));
  const isSteps = fieldOf(key) === "steps" && (!kindOf(key) || areOptional) && kindOf(outer?.key ?? "") !== "group";
  return {
    family,
    key,
    kind: kindOf(key),
    columns: columnsOf(rowsOf(family)),
    holdsRecords: most(entries, isRecord),
    isSteps,
  };
}

function matchOfFamily(document: unknown, family: Place[], verdict: Verdict, remarks: Remark[]): Match {
  const rows = rowsOf(family);
  const read = (): Reading => {
    for (const { key } of family) if (key) remarks.push(["The stories are the list under", key]);
    const holders = new Set(family.map(({ holder }) => holder));
    return joinReadings(
      readSettings(isRecord(document) ? document : { plan: document }, holders),
      readRows(rows, remarks),
    );
  };
  return { ...verdict, count: rows.length, read };
}

/** A file that is one story, whose own lists are its criteria or steps. */
function isOneStory(document: Record<string, unknown>): boolean {
  const columns = columnsOf([rowOf(document)]);
  return (
    hasField(columns, "title") &&
    (hasField(columns, "criteria") || (hasField(columns, "id") && hasField(columns, "status", "done")))
  );
}

/** A board's export, such as Trello's, keeps columns and checklists apart from the cards, which point at them by id. */
function withBoardLinksFollowed(document: unknown, remarks: Remark[]): unknown {
  if (!isRecord(document) || !Array.isArray(document.cards) || !Array.isArray(document.lists)) return document;
  const { name, desc, cards, lists, checklists, ...others } = document;
  for (const key of Object.keys(others)) remarks.push(["Top-level fields left out", key]);
  const columns = new Map(lists.filter(isRecord).map((list) => [list.id, list.name]));
  const byCard = groupBy([checklists].flat().filter(isRecord), ({ idCard }) => idCard);
  const linked = cards.filter(isRecord).map(({ idList, closed, ...card }) => {
    const own = byCard.get(card.id);
    // Each is taken once, so that many cards cannot multiply one long list.
    byCard.delete(card.id);
    // There, `closed` means put away and not finished.
    return { list: idList && columns.get(idList), checklist: own, archived: closed, ...card };
  });
  return { name, desc, cards: linked };
}
