import type { Prd } from "./types.ts";

const LIST_OF_SCALARS = /^( *(?:"(?:[^"\\\n]|\\.)*": )?)\[\n((?: *[^\s[\]{}](?:[^\n]*[^\n[{])?\n)+) *\](,?)$/gm;
const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

/** JSON with a 2-space indent and short lists on one line, as Prettier has it, so a project's format check stays green. */
export function serializePrd(prd: Prd): string {
  const joined = JSON.stringify(prd, null, 2).replace(LIST_OF_SCALARS, (list, key, items: string, comma) => {
    const line = `${key}[${items.trim().replace(/\n */g, " ")}]${comma}`;
    return line.replace(DOUBLE_WIDTH, "..").length <= 80 ? line : list;
  });
  return `${joined}\n`;
}
