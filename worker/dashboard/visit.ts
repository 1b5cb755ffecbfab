import type { Context } from "hono";
import { createContext, useContext } from "hono/jsx";
import type { Decision } from "../../shared/wire/decision.ts";
import type { Principal } from "../access/principal.ts";
import type { Deps } from "../deps.ts";

/** Who is looking at which page, and when. */
export type Visit = {
  principal: Principal;
  /** Goes into every form. Only this session's pages hold it. */
  formToken: string;
  url: URL;
  now: Date;
  /** The decision that was just made, to confirm it and offer to undo it. */
  decided?: { decision: Decision; states: string[] };
};

export type Dashboard = { Variables: { deps: Deps; visit: Visit; form: Record<string, string> } };
export type PageContext = Context<Dashboard>;

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = useContext(VisitContext);
  if (visit === undefined) throw new Error("A page that needs a session was rendered without one");
  return visit;
}

export const mayDecide = ({ principal }: Visit): boolean => principal.role === "admin";
