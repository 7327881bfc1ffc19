// A stand-in for a model: it asks for the steps of its script, one a turn, then says that it is done. It forwards nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";
import { type Conversation, json, type Protocol, type Refusal, type Reply, type Step } from "./protocol.ts";

const PROTOCOLS: Protocol<unknown>[] = [anthropic, gemini, openaiChat, openaiResponses];

export const WORDS = {
  first: "I will write the greeting, then commit it.",
  next: "That is done.",
  last: "The greeting is committed.\nNothing is left to do.",
  aside: "A greeting",
};

/** A step, or a function that makes it from what the steps before it gave back. */
export type Steps = (Step | ((results: string[]) => Step))[];

/**
 * The mock keeps no state: the number of results in a request says which step is next. So it can serve many
 * conversations at once, and a function can choose the steps of each from its prompt.
 */
export type Script = { steps: Steps | ((prompt: string) => Steps) } | { refusal: Refusal };

export interface MockModel {
  url: string;
  /** The requests that were answered, and so billed. An aside has no conversation. */
  answered: { conversation?: Conversation; step?: Step }[];
  /** What a script threw. The CLI is told of a bad request. */
  errors: unknown[];
  /** The other hosts that a CLI asked for, with the mock as its proxy. */
  outbound: string[];
  close(): void;
}

function nextStep(script: Extract<Script, { steps: unknown }>, { prompt, results }: Conversation): Step | undefined {
  const next = (typeof script.steps === "function" ? script.steps(prompt) : script.steps)[results.length];
  return typeof next === "function" ? next(results) : next;
}

function wordsFor(conversation?: Conversation, step?: Step): string {
  if (!conversation) return WORDS.aside;
  if (!step) return WORDS.last;
  return conversation.results.length ? WORDS.next : WORDS.first;
}

export async function startMockModel(script: Script): Promise<MockModel> {
  const answered: MockModel["answered"] = [];
  const errors: unknown[] = [];
  const outbound: string[] = [];

  function reply(target: string, body: string): Reply {
    if (!target.startsWith("/")) {
      outbound.push(target);
      return json(403, { error: { message: "The mock is no proxy." } });
    }
    const path = target.replace(/\?.*/, "");
    const protocol = PROTOCOLS.find((candidate) => candidate.path.test(path));
    if (!protocol || !body) return json(404, { error: { message: `The mock does not serve ${path}.` } });
    if ("refusal" in script) return protocol.refusals[script.refusal];

    try {
      const request: unknown = JSON.parse(body);
      const conversation = protocol.conversation(request);
      const step = conversation && nextStep(script, conversation);
      answered.push({ conversation, step });
      return protocol.answer(request, { id: `mock_${answered.length}`, text: wordsFor(conversation, step), step });
    } catch (error) {
      errors.push(error);
      return json(400, { error: { message: `The mock's script failed: ${error}` } });
    }
  }

  const server = createServer(async (request, response) => {
    // A CLI that exits in the middle of a request leaves no body.
    const { status, headers, body } = reply(request.url ?? "/", await text(request).catch(() => ""));
    response.writeHead(status, headers).end(body);
  });
  server.on("connect", (request, socket) => {
    outbound.push(request.url ?? "");
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answered,
    errors,
    outbound,
    close: () => server.close().closeAllConnections(),
  };
}
