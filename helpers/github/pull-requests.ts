// Finding, opening and changing the branch's pull request. Nothing here merges one.

import type { GitHub, Page } from "./client.ts";
import { allPages, GitHubRefusal, PAGE_INFO } from "./client.ts";
import type { Hosting, Repository } from "./repositories.ts";

export interface PullRequest {
  id: string;
  number: number;
  url: string;
  state: "OPEN" | "CLOSED" | "MERGED";
  isDraft: boolean;
  body: string;
  headRefOid: string;
  headRepository: { id: string } | null;
  baseRefName: string;
  baseRef: { target: { oid: string } } | null;
  repository: Pick<Repository, "id" | "nameWithOwner">;
}

export interface Proposal {
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

const FIELDS = `id number url state isDraft body headRefOid headRepository { id }
  baseRefName baseRef { target { oid } } repository { id nameWithOwner }`;
const OF_BRANCH = `query ($id: ID!, $branch: String!, $after: String) {
  node(id: $id) { ... on Repository {
    pullRequests(headRefName: $branch, orderBy: { field: CREATED_AT, direction: DESC }, first: 100, after: $after) {
      nodes { ${FIELDS} } ${PAGE_INFO}
    }
  } }
}`;
const BY_ID = `query ($id: ID!) { node(id: $id) { ... on PullRequest { ${FIELDS} } } }`;
const CREATE = `mutation ($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { ${FIELDS} } }
}`;
const UPDATE = "mutation ($input: UpdatePullRequestInput!) { updatePullRequest(input: $input) { clientMutationId } }";
const TO_DRAFT = `mutation ($input: ConvertPullRequestToDraftInput!) {
  convertPullRequestToDraft(input: $input) { clientMutationId }
}`;
const TO_READY = `mutation ($input: MarkPullRequestReadyForReviewInput!) {
  markPullRequestReadyForReview(input: $input) { clientMutationId }
}`;

/** The open one, or else the newest. GitHub also lists those of other forks whose branch has the same name. */
export async function findPullRequest(hosting: Hosting): Promise<PullRequest | undefined> {
  const { github, branch, head, parent = head, target } = hosting;
  const own: PullRequest[] = [];
  for (const id of new Set([target.id, parent.id, head.id])) {
    type Found = { node: { pullRequests: Page<PullRequest> } | null };
    const all = await allPages(
      async (after) => (await github.query<Found>(OF_BRANCH, { id, branch, after })).node?.pullRequests,
    );
    own.push(...all.filter(({ headRepository }) => headRepository?.id === head.id));
  }
  return own.find(({ state }) => state === "OPEN") ?? own[0];
}

export async function readAgain(github: GitHub, pullRequest: PullRequest): Promise<PullRequest> {
  return (await github.query<{ node: PullRequest | null }>(BY_ID, { id: pullRequest.id })).node ?? pullRequest;
}

export async function openPullRequest(hosting: Hosting, proposal: Proposal): Promise<PullRequest> {
  const { github, branch, head, target } = hosting;
  const { base, ...rest } = proposal;
  const source =
    head === target
      ? { headRefName: branch }
      : { headRefName: `${head.owner.login}:${branch}`, headRepositoryId: head.id };
  try {
    const input = { repositoryId: target.id, baseRefName: base, ...source, ...rest };
    type Created = { createPullRequest: { pullRequest: PullRequest } };
    return (await github.mutate<Created>(CREATE, input)).createPullRequest.pullRequest;
  } catch (error) {
    const hasNoDrafts = error instanceof GitHubRefusal && /draft pull requests are not supported/i.test(error.reason);
    if (hasNoDrafts && proposal.draft) return openPullRequest(hosting, { ...proposal, draft: false });
    throw error;
  }
}

export async function setBody(github: GitHub, { id }: PullRequest, body: string): Promise<void> {
  await github.mutate(UPDATE, { pullRequestId: id, body });
}

export async function setDraft(github: GitHub, { id }: PullRequest, isDraft: boolean): Promise<void> {
  await github.mutate(isDraft ? TO_DRAFT : TO_READY, { pullRequestId: id });
}
