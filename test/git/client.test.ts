import { expect, test } from "vitest";
import { git, tryGit } from "../../helpers/git/client.ts";
import { createSandbox } from "../support/sandbox.ts";

const MANY_BYTES = Buffer.alloc(3_000_000, "\xff\0\n", "latin1");

test("any bytes go to git and come back whole", async (context) => {
  const repo = createSandbox(context);
  const id = await git(repo, ["hash-object", "-w", "--stdin"], MANY_BYTES);
  expect((await tryGit(repo, ["cat-file", "blob", id])).bytes.equals(MANY_BYTES)).toBe(true);
});

test("a git that fails before it has read its input gives its own reason", async (context) => {
  await expect(git(createSandbox(context), ["nonsense"], MANY_BYTES)).rejects.toThrow("is not a git command");
});

test.for([
  ["is not on PATH", (repo) => ({ ...repo, env: { PATH: repo.home } }), "ENOENT"],
  ["has no folder", (repo) => ({ ...repo, root: repo.path("gone") }), "ENOENT"],
  ["has a file for its folder", (repo) => ({ ...repo, root: repo.path(".git/HEAD") }), "ENOTDIR"],
])("a git that %s is a failure with a reason", async ([, placeIn, code], context) => {
  const result = await tryGit(placeIn(createSandbox(context)), ["hash-object", "--stdin"], "text");
  expect(result).toMatchObject({ ok: false, out: "", error: expect.stringContaining(code) });
});
