// A stand-in for a model: it asks for one shell command, then says that it is done. It forwards nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import { openaiChat } from "./openai-chat.ts";
import { openaiResponses } from "./openai-responses.ts";
import { json, type Protocol, type Refusal, type Reply, type Turn } from "./protocol.ts";

const PROTOCOLS: Protocol<unknown>[] = [anthropic, gemini, openaiChat, openaiResponses];

export const WORDS: Record<Turn, string> = {
  first: "I will write the greeting, then commit it.",
  "after-tool": "The greeting is committed.\nNothing is left to do.",
  aside: "A greeting",
};

export type Script = { command: string; delegate?: boolean } | { refusal: Refusal };

export interface MockModel {
  url: string;
  /** The requests that were answered, and so billed. */
  answered: { turn: Turn; body: string }[];
  /** The other hosts that a CLI asked for, with the mock as its proxy. */
  outbound: string[];
  close(): void;
}

export async function startMockModel(script: Script): Promise<MockModel> {
  const answered: MockModel["answered"] = [];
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

    const request: unknown = JSON.parse(body);
    const turn = protocol.turn(request);
    answered.push({ turn, body });
    const command = turn === "first" ? script.command : undefined;
    const delegate = script.delegate && answered.length === 1;
    return protocol.answer(request, { id: `mock_${answered.length}`, text: WORDS[turn], command, delegate });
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
    outbound,
    close: () => server.close().closeAllConnections(),
  };
}
