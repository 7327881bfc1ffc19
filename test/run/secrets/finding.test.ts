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
])("the secret in %s as %j", ([path, text]) => {
  expect(secretsInFile(path, text)).toEqual(["abcdefghijkl"]);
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
