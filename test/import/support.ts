import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { importBacklog } from "../../helpers/import/index.ts";

export const FIXTURES = join(import.meta.dirname, "fixtures");
export const fixture = (name) => fs.readFileSync(join(FIXTURES, "stories", name), "utf8");
export const titlesOf = ({ stories }) => stories.map(({ title }) => title);

/** A temporary folder to import from. The importer needs no git repo. */
export function createFolder(context, files = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ralph-import-")));
  const root = join(top, "repo");
  fs.mkdirSync(root);
  context.onTestFinished(() => fs.rmSync(top, { recursive: true }));
  const folder = {
    root,
    write(name, content) {
      fs.mkdirSync(dirname(join(root, name)), { recursive: true });
      fs.writeFileSync(
        join(root, name),
        typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
      );
    },
    from: (paths, options = {}) => importBacklog([paths].flat(), { root, cwd: root, ...options }),
    /** Writes one file and imports it. */
    read(name, content, options?) {
      folder.write(name, content);
      return folder.from(name, options);
    },
  };
  for (const [name, content] of Object.entries(files)) folder.write(name, content);
  return folder;
}
