// A board's export, such as Trello's, keeps columns and checklists apart from the cards, which point at them by id.
import { isRecord } from "../../prd/foreign.ts";

/** The document with each card's `idList` and `idChecklists` replaced by what they stand for. */
export function withLinksFollowed(document: unknown): unknown {
  if (!isRecord(document) || !Array.isArray(document.cards)) return document;
  const lists = byId(document.lists);
  const checklists = byId(document.checklists);
  const takeItems = (id: unknown): unknown => {
    const items = checklists.get(id)?.checkItems;
    // Each is taken once, so that many cards cannot multiply one long list.
    checklists.delete(id);
    return items ?? [];
  };
  const cards = document.cards.map((card: unknown) => {
    if (!isRecord(card)) return card;
    const { idList, idChecklists, ...own } = card;
    return { list: lists.get(idList)?.name, checklist: [idChecklists].flat().flatMap(takeItems), ...own };
  });
  return { ...document, cards };
}

function byId(list: unknown): Map<unknown, Record<string, unknown>> {
  return new Map(Array.isArray(list) ? list.filter(isRecord).map((entry) => [entry.id, entry]) : []);
}
