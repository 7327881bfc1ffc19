import fc from "fast-check";
import { expect, test } from "vitest";
import { secretsAmong, secretsInFile } from "../../../helpers/run/secrets/find.ts";
import { newMask, patternOf } from "../../../helpers/run/secrets/mask.ts";

test.for([
  ["API_KEY", "abcdefghijkl", ["abcdefghijkl"]],
  ["API_KEY", "abcdefghijk", []],
  ["GIT_AUTHOR_NAME", "Somebody With A Name", []],
  ["TOKEN_LIFETIME", "1234567890123", []],
  ["SSH_AUTH_SOCK", "/run/user/1000/agent.sock", []],
  ["AUTH_URL", "http://localhost:3000", []],
  ["SLACK_WEBHOOK_URL", "https://example.com/T1/x", ["https://example.com/T1/x"]],
  ["GIT_CONFIG_KEY_0", "credential.helper", []],
  ["DATABASE_URL", "postgres://app:a-long-password@db/app", ["a-long-password"]],
  ["PRIVATE_KEY", "-----BEGIN KEY-----\nabcdefghijklmnop\n-----END KEY-----", ["abcdefghijklmnop"]],
])("the secrets in %s=%j", ([name, value, secrets]) => {
  expect(secretsAmong([[name, value]])).toEqual(secrets);
});

test.for([
  [".env", "\ufeffA=1\r\nexport DB_PASSWORD='abcdefghijkl' # old\r\n"],
  [".env", "SECRET = abcdefghijkl # old"],
  ["config.json", '{"aws":{"region":"eu-west-1-and-more","accessKey":"abcdefghijkl"}}'],
  ["secrets.yml", "production:\n  api_token: abcdefghijkl\n"],
  [".npmrc", "//example.com/:_authToken=abcdefghijkl\n"],
  ["config/master.key", "abcdefghijkl\n"],
  ["creds.json", '{"port":3000,"apiKey":"abcdefghijkl"}'],
  ["config.js", 'export default { port: 3000, apiKey: "abcdefghijkl" };'],
  [".env", `SETTINGS='{"port":3000,"apiKey":"abcdefghijkl"}'`],
  [".env", "URL=jdbc:postgresql://db/app?user=a&password=abcdefghijkl&authMechanism=SCRAM-SHA-256"],
  [".env", 'DB="Server=db.example.com;User Id=sa;Password=abcdefghijkl;Encrypt=true"'],
  [".env", "export PORT=3000; export SECRET_KEY_BASE=abcdefghijkl"],
  [".env", "# staging: STRIPE_KEY=abcdefghijkl"],
  [".env", "DBPASS=`abcdefghijkl`"],
  ["secrets.yml", "api_key: >-\n  abcdefghijkl\n"],
  ["secrets.yml", "db: {host: db.example.com, password: abcdefghijkl}\n"],
  ["secrets.yml", "credentials: |\n  region = eu-west-1\n  secret = abcdefghijkl\n"],
  ["secrets.yml", "port: 1\n# token: abcdefghijkl\n"],
  ["secrets.yml", "token: abcdefghijkl\nnot: [valid\n"],
  ["secrets.toml", 'db = { port = 1, password = """abcdefghijkl""" }'],
])("the secret in %s as %j", ([path, text]) => {
  expect(secretsInFile(path, text)).toEqual(["abcdefghijkl"]);
});

test.for([
  "export A_TOKEN=sk_0123456789; export B=1",
  "export A_TOKEN=sk_0123456789 B=1",
  "Password=sk_0123456789;Server=db",
  'AUTH_HEADER="Bearer sk_0123456789"',
  '{"args": ["--header", "Authorization: Bearer sk_0123456789"]}',
])("the secret in %j is known without what surrounds it", (text) => {
  expect(secretsInFile("settings", text)).toContain("sk_0123456789");
});

test.for([
  [".env", "URL=mongodb://db/app?authSource=administration&authMechanism=SCRAM-SHA-256"],
  [".env", 'HELP="Use Bearer authentication, as in Bearer YOUR_API_TOKEN"'],
  [".env", 'API_KEY=$OTHER_API_KEY\nDB="Server=db.example.com;Password=<your password>"'],
  ["config.json", '{"partitionKey":"organizationId","allow":["curl -H Authorization: Bearer invalid-token-123"]}'],
  ["config.json", '{"auth":null,"name":"an-ordinary-name","keys":["an-ordinary-item"]}'],
  ["config.yml", "auth:\n  strategy: an-ordinary-name\ntoken_help: |\n  Ask for one.\n  It lasts a day.\n"],
])("%s as %j has no secret", ([path, text]) => {
  expect(secretsInFile(path, text)).toEqual([]);
});

test("output is masked however it is cut into pieces, and other bytes stay as they are", () => {
  const secret = 'pässword "quoted" 12';
  const line = (text, password) =>
    Buffer.concat([Buffer.from(`a ${text} b redis://u:${password}@h\n`), Buffer.of(0xff)]);
  const input = Buffer.concat([line(secret, "x"), line(JSON.stringify(secret).slice(1, -1), "y")]);
  const cuts = fc.array(fc.nat(input.length)).map((places) => [0, ...places.toSorted((a, b) => a - b), input.length]);
  const property = fc.property(cuts, (places) => {
    const mask = newMask(patternOf([secret], "latin1"));
    const pieces = places.slice(1).map((end, index) => mask(input.subarray(places[index], end)));
    expect(Buffer.concat([...pieces, mask()])).toEqual(Buffer.concat([line("***", "***"), line("***", "***")]));
  });
  fc.assert(property, { seed: 25 });
});

test.for([
  ["A=\x1b[01;31m\x1b[Ksk_live\x1b[m\x1b[K_0123456789!", "A=\x1b[01;31m\x1b[K***\x1b[m\x1b[K!"],
  ['{"text":"sk_live\\u001b[0m_0123456789"}', '{"text":"***\\u001b[0m"}'],
  ["sk_\x1b(B\x1b[mlive_\x1b]8;;\x0701234\r56789", "***\x1b(B\x1b[m\x1b]8;;\x07\r"],
  ["redis\x1b[1m:\x1b[m//u:pw@h", "redis\x1b[1m:\x1b[m//u:***@h"],
  ["\x1b[1msk_live\x1b[m is a prefix", "\x1b[1msk_live\x1b[m is a prefix"],
])("a terminal's codes hide no secret in %j, wherever it is cut", ([input, expected]) => {
  for (let cut = 0; cut < input.length; cut++) {
    const mask = newMask(patternOf(["sk_live_0123456789"], "latin1"));
    const pieces = [input.slice(0, cut), input.slice(cut)].map((piece) => mask(Buffer.from(piece)));
    expect(String(Buffer.concat([...pieces, mask()]))).toBe(expected);
  }
});
