// The words by which a failed agent's fault is known. The assembler copies these rows into every driver.
import type { Fault } from "../core/blame.ts";

/**
 * The first row whose pattern matches the agent's error event or, with none, its last lines, decides.
 * Patterns ignore case and keep to the syntax that JavaScript, Python and jq share.
 */
export interface FailureRule {
  kind: Fault;
  pattern: string;
  /** Last lines cannot show this failure when the story matches this, since they may be about the story. */
  topic?: string;
}

/** How a line starts when a program reports an error of its own, whatever its exit code. */
export const ERROR_LINE = "^\\W*(\\w+ )?\\w*(error|fatal|panic)\\w*[:\\]]|^\\W*status\\W+error|^usage:";

/** An HTTP status where one is named, and not a line number in a stack trace or a count of tests. */
const status = (code: string): string => `(^|(status|code|error|http|message|rejected)\\W{0,3})${code}\\b`;
const anyOf = (...patterns: string[]): string => patterns.join("|");

const ABOUT_MONEY = "402|credit|balance|billing|payment|quota|funds|spend";
const ABOUT_LIMITS = "429|529|limit|too many|throttl|quota|retr(y|ies)|back.?off";
const ABOUT_LOGINS = "401|log(ged)?.?in\\b|sign.?in|auth(?!ors?\\b)|api.?key|password|credential|token";
const ABOUT_OUTAGES =
  "\\b50[0-4]\\b|outage|offline|network|connect|capacity|overload|unavailable|server error|retr(y|ies)";

export const FAILURE_RULES: readonly FailureRule[] = [
  {
    kind: "story",
    pattern: anyOf(
      "(prompt|input|conversation) is too long|ran out of room|request too large",
      "context.(limit|length|overflow)|ContextOverflow|(exceed|overflow)\\w* .{0,30}context.window|context.window .{0,20}(exceeded|overflow|full)",
      "token count .{0,30}exceeds|max(imum)?.(number of |session )?turns|turn limit|loop detected",
      "(blocked|flagged|rejected) by .{0,20}content.(filter|policy)",
    ),
    topic: "context.(window|limit|length)|prompt|\\bturns\\b|loop detect|content.(filter|policy)|moderat",
  },
  {
    kind: "credit",
    pattern: anyOf(
      "credit balance is too low|insufficient.(quota|credits?|funds|balance)|out of credits|credits are depleted",
      `hit your spend cap|payment required|${status("402")}`,
    ),
    topic: ABOUT_MONEY,
  },
  // Google words a passing limit as OpenAI words an empty account, so what only Google adds is looked for first.
  { kind: "limit", pattern: "quota exceeded for metric|request a quota increase", topic: ABOUT_LIMITS },
  { kind: "credit", pattern: "exceeded your current quota|quota exceeded. check your plan", topic: ABOUT_MONEY },
  // A CLI's own words, which no story would lead an agent to write.
  {
    kind: "login",
    pattern: anyOf(
      "please run /login|no authentication information found|this login reached its time limit|IneligibleTier",
      "must specify the GEMINI_API_KEY|please set an auth method in|manual authorization is required but",
      "use /login to log into a provider",
    ),
  },
  {
    kind: "limit",
    pattern: anyOf(
      "(hit|reached) your (\\d+-hour|session|daily|weekly|monthly|usage) limit|(\\d+-hour|session|weekly|usage) limit reached",
      "exhausted your (daily quota|capacity)|out of (extra )?usage|quota will reset",
    ),
    topic: "(hour|session|weekly|usage).limit|quota",
  },
  {
    kind: "limit",
    pattern: anyOf(
      status("[45]29"),
      "rate.?limit|usage.limit|(hit|reached) your .{0,30}limit|too many requests|resource.exhausted|throttl(ed|ing)",
    ),
    topic: ABOUT_LIMITS,
  },
  {
    kind: "login",
    pattern: anyOf(
      `${status("401")}|not logged in|unauthori[sz]ed|unauthenticated|authentication.(failed|required)|AuthError`,
      "(invalid|incorrect|missing).{0,40}(api.?key|credentials)|api.?key (not valid|expired)",
      "(token|login|oauth session) (has )?(expired|revoked|could not be refreshed)|(failed|unable) to authenticate",
    ),
    topic: ABOUT_LOGINS,
  },
  {
    kind: "setup",
    pattern: anyOf(
      "model.?not.?found|(unknown|invalid|unsupported) model|issue with the selected model",
      "model .{0,60}(not found|does not exist|not supported)|(unknown|unrecognized|unexpected) (option|argument|flag)",
    ),
    topic: "model|option|argument|flag",
  },
  {
    kind: "outage",
    pattern: anyOf(
      `${status("5[02][0-4]")}|internal server error|server.error|bad gateway|service unavailable|gateway time.?out`,
      "overloaded|at capacity|no capacity|high (demand|load|traffic)|temporarily unavailable",
      "stream (disconnected|closed|ended|error|idle)|(unable to|cannot|could not|failed to) connect|request timed out",
      "connection (error|reset|refused|closed|lost|timed out)|network (error|is unreachable)|fetch failed|error sending request",
      "socket hang up|socket connection was closed|E(CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI_AGAIN|NETUNREACH)",
    ),
    topic: ABOUT_OUTAGES,
  },
];
