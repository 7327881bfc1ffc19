// The images that the last acceptance left.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { RUNS } from "../core/paths.ts";

/** SVG is left out, since it can hold a script. */
export const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export function evidenceFolder(seen: string): string {
  return `${RUNS}/evidence/${seen}`;
}

/** Relative to the repo's root. */
export function evidenceImages(root: string, seen: string): string[] {
  const folder = evidenceFolder(seen);
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return names.filter((name) => extname(name).toLowerCase() in IMAGE_TYPES).map((name) => `${folder}/${name}`);
}

export function imageAsUrl(root: string, image: string): string {
  return `data:${IMAGE_TYPES[extname(image).toLowerCase()]};base64,${readFileSync(join(root, image), "base64")}`;
}
