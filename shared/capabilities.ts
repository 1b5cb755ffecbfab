/** Every client capability of the protocol. Honest servers keep back the tools that a client could not use. */
export const STANDARD_CAPABILITIES: Record<string, object> = {
  elicitation: { form: {}, url: {} },
  roots: { listChanged: true },
  sampling: { context: {}, tools: {} },
  tasks: { list: {}, cancel: {}, requests: { elicitation: { create: {} }, sampling: { createMessage: {} } } },
};

export const hasEveryCapability = (names: string[]): boolean =>
  Object.keys(STANDARD_CAPABILITIES).every((name) => names.includes(name));
