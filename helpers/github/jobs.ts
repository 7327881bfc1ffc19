// What CI made of a commit.

import { safeOutput } from "../terminal/text.ts";
import type { GitHub, Page } from "./client.ts";
import { allPages, GitHubRefusal, PAGE_INFO } from "./client.ts";
import type { PullRequest } from "./pull-requests.ts";

export interface Job {
  /** With its workflow, as in `CI / test (22)`. */
  name: string;
  state: "failed" | "running" | "ended";
  url: string | null;
  /** What it says of itself. */
  summary: string;
  /** Set for a job of GitHub Actions, the only kind whose log GitHub has. */
  actionsId?: number;
}

interface CheckRun {
  name: string;
  databaseId: number;
  conclusion: string | null;
  detailsUrl: string | null;
  title: string | null;
  summary: string | null;
  checkSuite: { workflowRun: { event: string; workflow: { name: string } } | null };
}

interface CommitStatus {
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
}

const FAILED = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"];
const RUNNING = ["PENDING", "EXPECTED"];
const LOG_LINES = 60;

const CHECKS = `query ($id: ID!, $commit: GitObjectID!, $after: String) {
  node(id: $id) { ... on Repository { object(oid: $commit) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      nodes {
        ... on CheckRun {
          name databaseId conclusion detailsUrl title summary checkSuite { workflowRun { event workflow { name } } }
        }
        ... on StatusContext { context state description targetUrl }
      }
      ${PAGE_INFO}
    }
  } } } } }
}`;

function stateOf(word: string): Job["state"] {
  if (FAILED.includes(word)) return "failed";
  return RUNNING.includes(word) ? "running" : "ended";
}

function jobOfStatus({ context, state, targetUrl, description }: CommitStatus): Job {
  return { name: context, state: stateOf(state), url: targetUrl, summary: description ?? "" };
}

function jobOfCheckRun({ name, databaseId, conclusion, detailsUrl, title, summary, checkSuite }: CheckRun): Job {
  const workflow = checkSuite.workflowRun?.workflow.name;
  return {
    name: workflow ? `${workflow} / ${name}` : name,
    state: stateOf(conclusion ?? "PENDING"),
    url: detailsUrl,
    summary: [title, summary].filter(Boolean).join("\n"),
    actionsId: workflow ? databaseId : undefined,
  };
}

/** A job that was run again is listed once for each time. */
function latestRuns(runs: CheckRun[]): CheckRun[] {
  const keyOf = (run: CheckRun): string => `${jobOfCheckRun(run).name}\n${run.checkSuite.workflowRun?.event}`;
  const oldestFirst = runs.toSorted((a, b) => a.databaseId - b.databaseId);
  return [...new Map(oldestFirst.map((run) => [keyOf(run), run])).values()];
}

export async function readJobs(github: GitHub, { repository }: PullRequest, commit: string): Promise<Job[]> {
  type Found = { node: { object: { statusCheckRollup: { contexts: Page<CheckRun | CommitStatus> } | null } | null } };
  const checks = await allPages(async (after) => {
    const { node } = await github.query<Found>(CHECKS, { id: repository.id, commit, after });
    return node.object?.statusCheckRollup?.contexts;
  });
  return [
    ...latestRuns(checks.filter((check) => "name" in check)).map(jobOfCheckRun),
    ...checks.filter((check) => "context" in check).map(jobOfStatus),
  ];
}

/** The lines that lead up to the last error. What follows that is the runner's clean-up. */
export function endOfLog(log: string): string {
  const lines = safeOutput(log.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, ""))
    .trimEnd()
    .split("\n");
  const lastError = lines.findLastIndex((line) => line.startsWith("##[error]"));
  return (lastError < 0 ? lines : lines.slice(0, lastError + 1)).slice(-LOG_LINES).join("\n");
}

/** Nothing if GitHub has no log of it, or no longer has. */
export async function readLog(github: GitHub, { repository }: PullRequest, job: Job): Promise<string | undefined> {
  if (!job.actionsId) return undefined;
  try {
    return endOfLog(await github.download(`repos/${repository.nameWithOwner}/actions/jobs/${job.actionsId}/logs`));
  } catch (error) {
    if (error instanceof GitHubRefusal && /HTTP (404|410)/.test(error.reason)) return undefined;
    throw error;
  }
}
