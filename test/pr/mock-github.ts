// A stand-in for GitHub's API on a Unix socket. It executes each query on GitHub's own schema, and so refuses an invalid one.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { schema as published } from "@octokit/graphql-schema";
import { buildClientSchema, graphql } from "graphql";

const schema = buildClientSchema(published.json, { assumeValid: true });
/** Whatever is asked for, so that every list of three has pages. */
const PAGE_SIZE = 2;
const LONGEST_BODY = 65_536;
export const TOKEN = "dummy-token-for-the-mock";

function fail(type, message) {
  throw Object.assign(new Error(message), { type });
}

const paged =
  (items) =>
  ({ first, after }) => {
    if (!(first >= 1 && first <= 100)) fail("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` value.");
    const start = Number(after ?? 0);
    const end = start + Math.min(first, PAGE_SIZE);
    return { nodes: items.slice(start, end), pageInfo: { hasNextPage: end < items.length, endCursor: String(end) } };
  };

function checkedBody(body) {
  return [...body].length > LONGEST_BODY
    ? fail("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)")
    : body;
}

/** `git` is the program, and `env` its environment. */
export async function startMockGitHub(socket, { git = "git", env = process.env } = {}) {
  const nodes = new Map();
  const checks = [];
  const register = (__typename, fields) => {
    const node = Object.assign(fields, { __typename, id: `${__typename}_${nodes.size}` });
    nodes.set(node.id, node);
    return node;
  };
  const gitIn = ({ folder }, ...args) =>
    spawnSync(git, ["-C", folder, ...args], { env, encoding: "utf8" }).stdout.trim();
  const tipOf = (repository, branch) => gitIn(repository, "rev-parse", "--verify", "--quiet", `refs/heads/${branch}`);
  const refOf = (repository, name) => {
    const oid = tipOf(repository, name);
    return oid ? { name, target: { __typename: "Commit", oid } } : null;
  };
  const all = (type) => [...nodes.values()].filter(({ __typename }) => __typename === type);

  const mock = {
    /** The names of the mutations that were carried out. */
    mutations: [],
    /** Those that fail, each with its message. */
    refusals: {},
    /** Called with each query. A true answer makes it hit the rate limit. */
    isLimited: () => false,
    hasDrafts: true,
    pullRequests: () => all("PullRequest"),

    /** `folder` is a bare repo. */
    addRepository(nameWithOwner, folder, parent = null) {
      const repository = register("Repository", {
        ...{ nameWithOwner, folder, parent, owner: { __typename: "User", login: nameWithOwner.split("/")[0] } },
        items: [],
        defaultBranchRef: () => refOf(repository, gitIn(repository, "symbolic-ref", "--short", "HEAD")),
        ref: ({ qualifiedName }) => refOf(repository, qualifiedName.replace("refs/heads/", "")),
        issueOrPullRequest: ({ number }) =>
          repository.items.find((item) => item.number === number) ??
          fail("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`),
        pullRequests: (args) =>
          paged(repository.items.filter(({ headRefName }) => headRefName === args.headRefName).reverse())(args),
        object({ oid }) {
          const contexts = checks.filter(({ commit }) => commit === oid);
          return { __typename: "Commit", statusCheckRollup: contexts.length ? { contexts: paged(contexts) } : null };
        },
      });
      return repository;
    },

    addIssue(repository, number, title, state = "OPEN") {
      repository.items.push(register("Issue", { number, title, state }));
    },

    addPullRequest(repository, headRepository, fields) {
      const number = Math.max(0, ...repository.items.map((item) => item.number)) + 1;
      const pullRequest = register("PullRequest", {
        ...{ number, repository, headRepository, state: "OPEN", isDraft: false, body: "", baseRefName: "main" },
        url: `https://github.com/${repository.nameWithOwner}/pull/${number}`,
        threads: [],
        headRefOid: () => pullRequest.lastHead ?? tipOf(headRepository, pullRequest.headRefName),
        baseRef: () => refOf(repository, pullRequest.baseRefName),
        reviewThreads: (args) => paged(pullRequest.threads)(args),
        ...fields,
      });
      repository.items.push(pullRequest);
      return pullRequest;
    },

    /** `state` is CLOSED or MERGED. */
    end: (pullRequest, state) => Object.assign(pullRequest, { state, lastHead: pullRequest.headRefOid() }),

    addThread(pullRequest, { comments, diffHunk = "@@ -0,0 +1 @@\n+the line", line = 1, ...fields }) {
      const thread = register("PullRequestReviewThread", {
        ...{ isResolved: false, isOutdated: false, line, originalLine: line, startLine: null, originalStartLine: null },
        written: [],
        comments: (args) => paged(thread.written)(args),
        /** A `login` of null is a deleted account. */
        say({ login = "maintainer", canPush = true, ...comment }) {
          thread.written.push({
            ...{ diffHunk, state: "SUBMITTED", isMinimized: false, author: login && { __typename: "User", login } },
            url: `${pullRequest.url}#discussion_r${nodes.size}${thread.written.length}`,
            // An organization's member may have no more than read access.
            authorAssociation: "MEMBER",
            pullRequestReview: { authorCanPushToRepository: canPush },
            ...comment,
          });
        },
        ...fields,
      });
      for (const comment of comments) thread.say(comment);
      pullRequest.threads.push(thread);
      return thread;
    },

    /** A job of GitHub Actions. With no `log`, that has expired. */
    addJob(commit, name, conclusion, log) {
      const databaseId = checks.length + 1;
      const checkSuite = { workflowRun: { event: "pull_request", workflow: { name: "CI" } } };
      const detailsUrl = `https://github.com/jobs/${databaseId}`;
      checks.push({ __typename: "CheckRun", commit, name, conclusion, log, databaseId, detailsUrl, checkSuite });
    },

    addStatus: (commit, context, state, description) =>
      checks.push({ __typename: "StatusContext", commit, context, state, description }),
  };

  const mutations = {
    createPullRequest({ repositoryId, headRepositoryId = repositoryId, headRefName, baseRefName, title, body, draft }) {
      const [repository, head] = [nodes.get(repositoryId), nodes.get(headRepositoryId)];
      const branch = repository === head ? headRefName : headRefName.split(`${head.owner.login}:`)[1];
      if (!tipOf(head, branch) || !tipOf(repository, baseRefName)) fail("UNPROCESSABLE", "Head sha can't be blank");
      if (draft && !mock.hasDrafts) fail("UNPROCESSABLE", "Draft pull requests are not supported in this repository.");
      const isTwin = (other) => other.state === "OPEN" && other.headRepository === head && other.headRefName === branch;
      if (repository.items.some(isTwin)) fail("UNPROCESSABLE", `A pull request already exists for ${headRefName}.`);
      const fields = { headRefName: branch, baseRefName, title, body: checkedBody(body), isDraft: draft };
      return { pullRequest: mock.addPullRequest(repository, head, fields) };
    },
    updatePullRequest: ({ pullRequestId, ...fields }) =>
      Object.assign(nodes.get(pullRequestId), fields, { body: checkedBody(fields.body) }),
    convertPullRequestToDraft: ({ pullRequestId }) => Object.assign(nodes.get(pullRequestId), { isDraft: true }),
    markPullRequestReadyForReview: ({ pullRequestId }) => Object.assign(nodes.get(pullRequestId), { isDraft: false }),
    addPullRequestReviewThreadReply({ pullRequestReviewThreadId, body }) {
      nodes.get(pullRequestReviewThreadId).say({ login: "you", body });
      return {};
    },
  };
  const rootValue = {
    node: ({ id }) => nodes.get(id),
    repository: ({ owner, name }) =>
      all("Repository").find(({ nameWithOwner }) => nameWithOwner === `${owner}/${name}`) ??
      fail("NOT_FOUND", `Could not resolve to a Repository with the name '${owner}/${name}'.`),
  };
  for (const [name, mutate] of Object.entries(mutations)) {
    rootValue[name] = ({ input }) => {
      if (mock.refusals[name]) fail("FORBIDDEN", mock.refusals[name]);
      const payload = mutate(input);
      mock.mutations.push(name);
      return payload;
    };
  }

  async function answerQuery({ query, variables }) {
    if (mock.isLimited(query))
      return { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded for user ID 1." }] };
    const { data, errors } = await graphql({ schema, source: query, rootValue, variableValues: variables });
    return {
      data,
      errors: errors?.map(({ message, path, originalError }) => ({ type: originalError?.type, path, message })),
    };
  }

  const server = createServer(async (request, response) => {
    const send = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const [, step, id] = /\/(actions\/jobs|stored)\/(\d+)/.exec(request.url) ?? [];
    const log = checks[id - 1]?.log;
    const body = await text(request);
    // GitHub sends a request for a log on to its storage.
    if (step === "stored") return response.writeHead(200, { "content-type": "text/plain" }).end(log);
    if (request.headers.authorization !== `token ${TOKEN}`) return send(401, { message: "Bad credentials" });
    if (step && !log) return send(410, { message: "Server Error" });
    if (step) return response.writeHead(302, { location: `https://storage.invalid/stored/${id}` }).end();
    if (request.url.endsWith("/graphql")) return send(200, await answerQuery(JSON.parse(body)));
    return send(404, { message: "Not Found" });
  });
  await once(server.listen(socket), "listening");
  return Object.assign(mock, { close: () => server.close() });
}
