import { expect, test } from "vitest";
import { formatSettings, parseSettings, settingsForLane } from "../../../helpers/run/lanes/git-settings.ts";

test("a lane gets the checkout's settings once each, with no credentials and no way to push", () => {
  const inherited = [
    ["safe.directory", "/a"],
    ["user.name", "Global"],
  ];
  const local = parseSettings(
    [
      ...[
        'user.name\nAt "work"',
        "core.worktree\n/x",
        "credential.helper\nstore",
        "extensions.objectformat\nsha256",
        "a.b.c.flag",
      ],
      ...[
        "remote.origin.url\nhttps://me:token@example.com/r",
        "remote.origin.pushurl\nhttps://example.com/p",
        "remote.near.url\n../near",
      ],
    ].join("\0"),
  );
  const text = formatSettings(settingsForLane([...inherited, ...local], inherited, "/home/repo"));
  expect(text).not.toMatch(/Global|safe|worktree|store|token|example.com\/p/);
  for (const line of [
    'name = "At \\"work\\""',
    '[a "b.c"]\n\tflag\n',
    '"https://example.com/r"',
    '"/home/near"',
    'objectformat = "sha256"',
  ])
    expect(text).toContain(line);
  expect(text.match(/pushurl = "a-lane-cannot-push/g)).toHaveLength(2);
});
