// A pull request's review threads, and our answers in them.

import type { GitHub, Page } from "./client.ts";
import { allPages, PAGE_INFO } from "./client.ts";
import type { PullRequest } from "./pull-requests.ts";

export interface Comment {
  url: string;
  body: string;
  /** The end of the diff up to the line, as it was when the thread began. */
  diffHunk: string;
  state: "PENDING" | "SUBMITTED";
  isMinimized: boolean;
  /** Null once the account is deleted. */
  author: { login: string } | null;
  pullRequestReview: { authorCanPushToRepository: boolean } | null;
}

export interface Thread {
  id: string;
  isResolved: boolean;
  isOutdated: boolean;
  path: string;
  /** `line` is null in an outdated thread. Both are null in a thread about a whole file. */
  line: number | null;
  originalLine: number | null;
  startLine: number | null;
  originalStartLine: number | null;
  comments: Comment[];
}

const ANSWER_MARK = "<!-- plop-ralph: answer -->";

const COMMENTS = `nodes {
  url body diffHunk state isMinimized author { login } pullRequestReview { authorCanPushToRepository }
} ${PAGE_INFO}`;
const THREADS = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequest { reviewThreads(first: 50, after: $after) {
    nodes {
      id isResolved isOutdated path line originalLine startLine originalStartLine comments(first: 20) { ${COMMENTS} }
    }
    ${PAGE_INFO}
  } } }
}`;
const MORE_COMMENTS = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${COMMENTS} } } }
}`;
const REPLY = `mutation ($input: AddPullRequestReviewThreadReplyInput!) {
  addPullRequestReviewThreadReply(input: $input) { clientMutationId }
}`;

export async function readThreads(github: GitHub, pullRequest: PullRequest): Promise<Thread[]> {
  type Commented = { comments: Page<Comment> };
  type Found = { node: { reviewThreads: Page<Omit<Thread, "comments"> & Commented> } | null };
  const listed = await allPages(
    async (after) => (await github.query<Found>(THREADS, { id: pullRequest.id, after })).node?.reviewThreads,
  );
  const threads: Thread[] = [];
  for (const { comments, ...thread } of listed) {
    const readMore = async (after: string | null): Promise<Page<Comment> | undefined> =>
      (await github.query<{ node: Commented | null }>(MORE_COMMENTS, { id: thread.id, after })).node?.comments;
    threads.push({ ...thread, comments: await allPages(readMore, comments) });
  }
  return threads;
}

/** The mark is on GitHub, so every clone knows that a thread has its answer. */
export function isOurAnswer({ body }: Comment): boolean {
  return body.startsWith(ANSWER_MARK);
}

export async function answerThread(github: GitHub, { id }: Thread, text: string): Promise<void> {
  await github.mutate(REPLY, { pullRequestReviewThreadId: id, body: `${ANSWER_MARK}\n${text}` });
}
