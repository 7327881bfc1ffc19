import { visit } from "jsonc-parser";
import { formatPrd } from "../core/prd.ts";
import { decodePrd } from "./read.ts";
import type { Prd } from "./types.ts";

/** What parsing prd.json and writing it again would silently lose: a repeated key, or a number's digits. */
export function rewriteLoss(bytes: Buffer, prd: Prd): string | undefined {
  const text = decodePrd(bytes);
  // A file that a program wrote needs no second parse.
  if (text === formatPrd(prd) || text.trimEnd() === JSON.stringify(prd, null, 2)) return undefined;
  const keysOfOpenObjects: Set<string>[] = [];
  let loss: string | undefined;
  visit(text, {
    onObjectBegin: () => void keysOfOpenObjects.push(new Set()),
    onObjectEnd: () => void keysOfOpenObjects.pop(),
    onObjectProperty(key, _offset, _length, line) {
      const keys = keysOfOpenObjects.at(-1);
      if (keys?.has(key)) loss ??= `prd.json repeats "${key}" at line ${line + 1}, and one would be lost. Remove one.`;
      keys?.add(key);
    },
    onLiteralValue(value, offset, length, line) {
      const literal = text.slice(offset, offset + length);
      if (typeof value !== "number" || survives(literal, value)) return;
      loss ??= `prd.json has the number ${literal} at line ${line + 1}, which would not be kept exactly. Put it in quotes.`;
    },
  });
  return loss;
}

function survives(literal: string, value: number): boolean {
  return /^-?\d+$/.test(literal) ? String(value) === literal : Number.isFinite(value);
}
