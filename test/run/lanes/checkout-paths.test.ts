import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withPathsIn } from "../../../helpers/run/lanes/checkout-paths.ts";

test.for([
  ["/app", "/lane"],
  ["/app/bin:/usr/bin:/link/my tools", "/lane/bin:/usr/bin:/lane/my tools"],
  ["sqlite:/app/dev.db?mode=rw", "sqlite:/lane/dev.db?mode=rw"],
  ["sqlite:////app/dev.db", "sqlite:////lane/dev.db"],
  ["file:///app/dev.db", "file:///lane/dev.db"],
  ["-I/app/include -Wl,-rpath,/app/lib --config='/app/a'", "-I/lane/include -Wl,-rpath,/lane/lib --config='/lane/a'"],
])("in a lane, %s becomes %s", ([value, expected]) => {
  expect(withPathsIn("/lane", ["/app", "/link"], value)).toBe(expected);
});

test.for(["/app-data", "/srv/app", "/app/../other", "https://app/a", "postgres://db:5432/app", "postgres:///app"])(
  "%s is no path into the checkout",
  (value) => expect(withPathsIn("/lane", ["/app"], value)).toBe(value),
);

test("a socket in the checkout is still reached there", async ({ onTestFinished }) => {
  const root = mkdtempSync(join(tmpdir(), "ralph-socket-"));
  const server = createServer().listen(join(root, "db.sock"));
  onTestFinished(() => {
    server.close();
    rmSync(root, { recursive: true });
  });
  await once(server, "listening");
  expect(withPathsIn("/lane", [root], `unix://${root}/db.sock,${root}/a`)).toBe(`unix://${root}/db.sock,/lane/a`);
});
