// One table for the drivers' pure functions. Each language's test plays every row: [name, arguments, result].
// Arguments and results are JSON, with null for "nothing". The names are the TypeScript's.

const SETTINGS = {
  maxIterations: 10,
  timeoutSeconds: 3600,
  stuckThreshold: 3,
  retrySeconds: 30,
  maxWaitSeconds: 21600,
};
const TALLY = { iterations: 0, tokens: 0, costUsd: 0, blockedInARow: 0, errorsInARow: 0, waits: 0, waitedSeconds: 0 };

const situation = ({ settings, tally, ...rest }) => [
  {
    ...{ allPassed: false, hasReadyStory: true, stopRequested: false, limit: 5, ...rest },
    settings: { ...SETTINGS, ...settings },
    tally: { ...TALLY, ...tally },
  },
];

const decide = [
  ["a ready story", {}, "go"],
  [
    "the last story on the last iteration",
    { allPassed: true, hasReadyStory: false, stopRequested: true, tally: { iterations: 5 } },
    "complete",
  ],
  ["a stop", { stopRequested: true, hasReadyStory: false }, "stop-requested"],
  ["nothing ready", { hasReadyStory: false, tally: { blockedInARow: 3 } }, "needs-person"],
  ["two blocked", { tally: { blockedInARow: 2 } }, "go"],
  ["three blocked", { tally: { blockedInARow: 3, iterations: 5 } }, "blocked-streak"],
  ["money left", { settings: { budgetUsd: 0.5 }, tally: { costUsd: 0.49 } }, "go"],
  ["money spent", { settings: { budgetUsd: 0.5 }, tally: { costUsd: 0.5, iterations: 5 } }, "budget"],
  ["tokens left", { settings: { budgetTokens: 100 }, tally: { tokens: 99, costUsd: 9 } }, "go"],
  ["tokens spent", { settings: { budgetTokens: 100 }, tally: { tokens: 100 } }, "budget"],
  ["one iteration left", { tally: { iterations: 4 } }, "go"],
  ["no iteration left", { tally: { iterations: 5 } }, "iteration-limit"],
].map(([name, fields, result]) => [name, situation(fields), result]);

const BUSY = { ...TALLY, iterations: 1, blockedInARow: 1, errorsInARow: 1, waits: 2, waitedSeconds: 90 };
const WORKED = { iterations: 2, errorsInARow: 0, waits: 0, waitedSeconds: 0 };

const countIteration = [
  ["passed", false, { ...WORKED, blockedInARow: 0 }],
  ["checks-failed", false, WORKED],
  ["checks-failed", true, { ...WORKED, blockedInARow: 2 }],
  ["rate-limited", false, { errorsInARow: 0 }],
  ["outage", false, { errorsInARow: 0 }],
  ["agent-error", false, { iterations: 2, errorsInARow: 2 }],
  ["rate-limited", false, { ...WORKED, iterations: 1 }, true],
].map(([outcome, blocked, change, advanced = false]) => [
  `${outcome}, blocked: ${blocked}, advanced: ${advanced}`,
  [BUSY, outcome, blocked, advanced],
  { ...BUSY, ...change },
]);

const wait = (seconds) => ({ kind: "wait", seconds });
const end = (reason) => ({ kind: "end", reason });

const decideRetry = [
  ["a login", "login", null, {}, end("login")],
  ["an empty account", "credit", null, {}, end("credit")],
  ["a second error", "setup", null, { errorsInARow: 2, waits: 1 }, wait(60)],
  ["a third error", "setup", null, { errorsInARow: 3 }, end("agent-errors")],
  ["a first outage", "outage", null, {}, wait(30)],
  ["a fourth outage", "outage", null, { waits: 3 }, wait(240)],
  ["a hundredth outage", "outage", null, { waits: 99 }, wait(900)],
  ["the last of the time", "limit", null, { waits: 9, waitedSeconds: 21599.5 }, wait(0.5)],
  ["no time left", "limit", null, { waitedSeconds: 21600 }, end("wait-limit")],
  ["a reset in hours", "limit", 7200, {}, wait(7201)],
  ["a reset in seconds", "limit", 5, {}, wait(6)],
  ["a reset that did not hold", "limit", 5, { waits: 1 }, wait(60)],
  ["a reset at the wait limit", "limit", 21600, {}, wait(21600)],
  ["a reset beyond what is left", "limit", 7200, { waitedSeconds: 15000 }, end("wait-limit")],
].map(([name, fault, reset, tally, result]) => [name, [fault, reset, SETTINGS, { ...TALLY, ...tally }], result]);

const RED = { command: "npm test", exitCode: 1, seconds: 1 };

const verdict = [
  ["a proven claim", {}, "passed", ""],
  ["a proven claim, then a limit", { fault: "limit" }, "passed", ""],
  ["a proven claim, then a hang", { timedOut: true }, "passed", ""],
  [
    "blocked, whatever else",
    { status: "blocked", fault: "login", uncommitted: "a" },
    "blocked",
    "the agent marked it blocked",
  ],
  [
    "a limit",
    { status: "todo", fault: "limit", uncommitted: "a" },
    "rate-limited",
    "the agent hit a rate or usage limit",
  ],
  ["an outage", { fault: "outage", failedCheck: RED }, "outage", "the agent's provider is down or out of reach"],
  ["a login", { status: "todo", fault: "login" }, "agent-error", "the agent could not work"],
  ["no credit", { status: "todo", fault: "credit" }, "agent-error", "the agent could not work"],
  ["a silent hang", { status: "todo", fault: "setup", timedOut: true }, "agent-error", "the agent could not work"],
  ["a hang", { timedOut: true, uncommitted: "a" }, "timeout", "the agent ran out of time"],
  ["uncommitted work", { hasWork: false, uncommitted: "a is loose" }, "uncommitted", "a is loose"],
  ["a red check", { failedCheck: RED }, "checks-failed", "the check `npm test` exited 1"],
  [
    "a hung check",
    { failedCheck: { command: "x", timedOut: true, seconds: 9 } },
    "checks-failed",
    "the check `x` timed out",
  ],
  ["an empty claim", { hasWork: false }, "no-change", "it was marked passed with no work behind it"],
  ["an overflow", { status: "in_progress", fault: "story" }, "unfinished", "the agent ended with an error"],
  ["no claim", { status: "in_progress" }, "unfinished", "the agent ended without marking it passed"],
].map(([name, facts, outcome, reason]) => [
  name,
  [{ status: "passed", timedOut: false, hasWork: true, ...facts }],
  { outcome, reason },
]);

const WORDINGS = {
  limit: [
    "429 You're out of usage credits · resets 3pm",
    "You've hit your session limit",
    "You're out of extra usage",
    "Claude AI usage limit reached",
    "529 Overloaded",
    'Request failed: {"code":429}',
    "You have exhausted your capacity on this model. Your quota will reset after 4h28m20s.",
    "Sorry, you have reached your weekly limit (user_weekly_rate_limited)",
  ],
  outage: [
    "API Error: 500",
    "503 upstream connect error",
    "unexpected status 520",
    "Unable to connect to API (ConnectionRefused)",
    "Selected model is at capacity. Please try a different model.",
    "We're currently experiencing high demand, which may cause temporary errors.",
    "stream disconnected before completion",
    "Overloaded",
    "TypeError: fetch failed",
    "getaddrinfo EAI_AGAIN api.example.com",
    "Request timed out",
  ],
  story: [
    "400 Prompt is too long",
    "Codex ran out of room in the model's context window.",
    "context_limit",
    "This model's maximum context length is 128000 tokens",
    "The input token count (1200000) exceeds the maximum number of tokens allowed",
    "Reached max session turns for this session.",
    "Reached maximum number of turns (40)",
    "Loop detected, stopping execution",
    "Output blocked by content filtering policy",
  ],
  login: [
    "Error: No authentication information found.",
    "[API Error: API key not valid. Please pass a valid API key.]",
    "Your access token could not be refreshed because your refresh token has expired.",
    "OAuth token revoked. Log in again.",
    "ProviderAuthError No key is set",
    "Login expired",
    "Unable to authenticate with the provider",
    "Sorry, this login reached its time limit",
    "IneligibleTierError: This client is no longer supported",
  ],
  credit: [
    "402 quota You have no quota",
    "Your workspace is out of credits.",
    "You hit your spend cap set in your workspace.",
  ],
  setup: [
    "Error: Model not found: acme/typo.",
    "error: unknown option '--yolo'",
    "There's an issue with the selected model (x).",
  ],
};

const blame = [
  ...Object.entries(WORDINGS).flatMap(([fault, wordings]) =>
    // With work done, an unknown error is the story's, and with none the set-up's. So neither default can pass here.
    wordings.map((errorEvent) => [errorEvent, { errorEvent, acted: fault !== "story" }, fault]),
  ),
  ["a fault that an event names", { namedFault: "login", errorEvent: "429" }, "login"],
  ["an unknown error before any work", { errorEvent: "Oops" }, "setup"],
  ["an unknown error after work", { errorEvent: "Oops", acted: true }, "story"],
  ["an error event and exit 0", { errorEvent: "Overloaded", exitCode: 0, sentFinalEvent: true }, "outage"],
  ["an error event and a timeout", { errorEvent: "stream disconnected", exitCode: null }, "outage"],
  ["an event over the last lines", { errorEvent: "Oops", lastLines: "Error: 429" }, "setup"],
  ["an event about the story's subject", { errorEvent: "429", storyText: "Add rate limiting" }, "limit"],
  ["last lines after work", { lastLines: "Error: 429 Too Many Requests", acted: true }, "limit"],
  [
    "last lines about the story's subject",
    { lastLines: "got 429 Too Many Requests", storyText: "Throttle it" },
    "setup",
  ],
  [
    "last lines about a story on outages",
    { lastLines: "ECONNREFUSED", storyText: "Work offline", acted: true },
    "story",
  ],
  ["an echoed prompt", { lastLines: "user: mind the Usage Limit", given: "Mind the usage limit." }, "setup"],
  ["a line number", { lastLines: 'at main (cli.js:401:9)\nFile "agent.py", line 429, in main', acted: true }, "story"],
  ["a count", { lastLines: "Ran 402 tests in 4.429s\n500 passed", acted: true }, "story"],
  ["silence", { exitCode: 0, wasSilent: true }, "setup"],
  ["a silent hang", { exitCode: null, wasSilent: true }, "setup"],
  ["silent work", { exitCode: 0, wasSilent: true, acted: true }, null],
  ["a hang after words", { exitCode: null, lastLines: "Error: 429" }, null],
  ["words and no work", { exitCode: 0, lastLines: "I would rather not" }, null],
  ["an error with exit 0", { exitCode: 0, lastLines: "Starting\nfatal: no config\nSee --help" }, "setup"],
  ["an error in JSON with exit 0", { exitCode: 0, lastLines: '{"status":"error","message":"Oops"}' }, "setup"],
  ["a limit with exit 0", { exitCode: 0, lastLines: "You've hit your usage limit" }, "limit"],
  ["an outage with exit 0, after work", { exitCode: 0, lastLines: "API Error: 500", acted: true }, "outage"],
  ["an account of work with exit 0", { exitCode: 0, lastLines: "It now says Service Unavailable", acted: true }, null],
  ["an unknown error with exit 0, after work", { exitCode: 0, lastLines: "TypeError: x", acted: true }, null],
  ["noise beside a claim", { exitCode: 0, lastLines: "Error: 429", acted: true, claimed: true }, null],
  ["noise beside a final event", { exitCode: 0, lastLines: "Error: 429", sentFinalEvent: true }, null],
].map(([name, symptoms, fault]) => {
  const flags = { sentFinalEvent: false, wasSilent: false, acted: false, claimed: false };
  return [
    name,
    [{ exitCode: 1, errorEvent: "", lastLines: "", given: "", storyText: "Greet", ...flags, ...symptoms }],
    fault,
  ];
});

// It is 14:00 on 30 December 2026, two hours ahead of UTC.
const NOW = Date.UTC(2026, 11, 30, 12) / 1000;
const HOUR = 3600;

const secondsUntilReset = [
  ["Suggested retry after 60s.", 60],
  ["Please retry in 12.3s", 13],
  ["Please try again in 250ms.", 1],
  ["Your quota will reset after 4h28m20s.", 4 * HOUR + 28 * 60 + 20],
  ["try again in 2 hours", 2 * HOUR],
  ["Try again in 1 day, 2 hours and 5 minutes.", 26 * HOUR + 300],
  ["Resets in 3 mins", 180],
  ["try again at 3:05 PM", HOUR + 300],
  ["resets 9am (Europe/Athens)", 19 * HOUR],
  ["resets 12am", 10 * HOUR],
  ["resets 1:51pm (UTC)", HOUR + 51 * 60],
  ["try again at 1:59 PM", null],
  ["try again at Dec 31st, 2026 9:00 AM", 19 * HOUR],
  ["Your limit will reset on January 2, 2027 at 2:00 AM", 60 * HOUR],
  ["resets Jan 2, 2pm", 72 * HOUR],
  ["resets Dec 31 at 2pm", 24 * HOUR],
  ["try again at Dec 1st, 2026 9:00 AM", null],
  ["Try again later.", null],
  ["retry in 3 different ways", null],
  ["The build took 60s", null],
].map(([text, seconds]) => [text, [text, NOW, 2 * HOUR], seconds]);

const namesStory = [
  ["feat: add the thing (US-001)", true],
  ["Add the thing [US-001]", true],
  ["Add the thing (US-001).", true],
  ["feat(US-001): add the thing", true],
  ["US-001: add the thing", true],
  ["[US-001] Add the thing", true],
  ["feat: US-001 - Add the thing", true],
  ["US-0012: add the thing", false],
  ["Add the thing [US-0012]", false],
  ["Fix what broke in US-001", false],
  ['Revert "feat: add the thing (US-001)"', false],
].map(([subject, result]) => [subject, [subject, "US-001"], result]);

const isSessionFile = [
  [".history/log.md", true],
  [".specstory/history/today.md", true],
  [".aider.chat.history.md", true],
  [".claude/settings.local.json", true],
  [".agent/sessions/1.json", true],
  [".claude/hooks.log", true],
  ["debug.log", true],
  ["logs/agent.log", true],
  [".github/workflows/ci.yml", false],
  [".claude/commands/review.md", false],
  [".aider.conf.yml", false],
  [".eslintrc", false],
  [".gitignore", false],
  ["src/sessions/store.ts", false],
  ["test/fixtures/access.log", false],
].map(([file, result]) => [file, [file], result]);

export const CORE_CASES = {
  decide,
  countIteration,
  decideRetry,
  verdict,
  blame,
  secondsUntilReset,
  namesStory,
  isSessionFile,
};
