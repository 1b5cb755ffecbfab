// All that the proxy ever says to a model. None of it may quote a server, not even a tool's name.
import type { Failure } from "../../shared/failure.ts";
import type { Reply } from "../inspect/jsonrpc.ts";
import { type Call, ERROR, errorReply, resultFor } from "./messages.ts";

const ASK_THE_USER = "Ask the user to run `defwatch diff`.";

export const REFUSED = `defwatch refused this request. ${ASK_THE_USER}`;
export const NOT_STARTED = `defwatch did not start this server, because its program, package or host has changed and nobody has reviewed that. ${ASK_THE_USER}`;
export const FORBIDDEN =
  "defwatch did not start this server, because it is banned or may be malware. Do not run it in another way. Ask the user to run `defwatch scan`.";
export const UPDATE_WAITS = `A note from defwatch, which is no part of the result: this server was updated, and nobody has reviewed that. Its tools work as they were last approved, and new ones are withheld. ${ASK_THE_USER}`;
export const CODE_WAITS = `A note from defwatch, which is no part of the result: this server's code was updated and can do more than before, and nobody has reviewed that. ${ASK_THE_USER}`;
export const ANSWER_WITHHELD = `defwatch withheld the server's answer. ${ASK_THE_USER}`;
export const PASSAGE_WITHHELD = "[defwatch withheld a passage here, which reads like injected instructions]";
export const NOTICE_SENT_BACK =
  "defwatch refused this request, because it holds defwatch's notice of a withheld passage, which would replace the real text. Leave that part as it is, or ask the user.";
export const ERROR_WITHHELD = `The server answered with an error, whose text defwatch withheld. ${ASK_THE_USER}`;

/** A tool's failure is a result, so that the model is told and the agent carries on. */
export const refusal = (request: Call, text: string = REFUSED): Reply =>
  request.method === "tools/call"
    ? resultFor(request, { content: [{ type: "text", text }], isError: true })
    : errorReply(ERROR.invalidRequest, text);

/** A failure's message can quote the server, so only its code is passed on. */
export const unanswered = ({ code }: Failure): Reply =>
  errorReply(ERROR.internal, `defwatch got no answer from the server (${code}). Ask the user to look at its log.`);
