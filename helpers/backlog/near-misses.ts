import { nearest } from "../text/nearest.ts";
import { SCHEMA } from "./schema.ts";
import type { Prd } from "./types.ts";

/** Warnings about unknown fields that look like a misspelling of a known one, and so have no effect. */
export function nearMisses(prd: Prd): string[] {
  const { properties, definitions } = SCHEMA;
  return [
    ...missesIn([["the top level", prd]], properties),
    ...missesIn([["runner", prd.runner]], definitions.runner.properties),
    ...missesIn([["loop", prd.loop ?? {}]], properties.loop.properties),
    ...missesIn(
      prd.userStories.map((story) => [`story ${story.id}`, story]),
      definitions.story.properties,
    ),
  ];
}

function missesIn(objects: [place: string, object: object][], known: object): string[] {
  const firstPlaces = new Map<string, string>();
  for (const [place, object] of objects) {
    for (const key of Object.keys(object)) {
      if (!Object.hasOwn(known, key) && !firstPlaces.has(key)) firstPlaces.set(key, place);
    }
  }
  return [...firstPlaces].flatMap(([key, place]) => {
    const meant = nearest(key, Object.keys(known), key.length > 6 ? 2 : 1);
    return meant ? `prd.json has "${key}" in ${place}, which is kept but not used. Did you mean "${meant}"?` : [];
  });
}
