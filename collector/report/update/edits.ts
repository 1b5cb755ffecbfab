// Folds an update's changes into edits. Every new word that a model will read is in them at least once.

import { groupBy, groupsOf } from "../../../shared/data/collections.ts";
import { diffFields } from "../../../shared/diff/fields.ts";
import { type Budget, pageBudget } from "../../../shared/diff/lines.ts";
import type { Change } from "../../../shared/wire/change.ts";
import { type Leaf, leavesOf, wholeParameters } from "./leaves.ts";
import { excerptsOf, gistOf, missingSentences, sentencesOf } from "./sentences.ts";

/** `place` is a parameter or a field, and is empty for the definition's own text. */
export type Edit = { sign: "+" | "-"; place: string; text: string };

/** Edits that each of `changes` has. `formerName` is set where a removal and an addition are one rename. */
export type EditGroup = { changes: [Change, ...Change[]]; formerName?: string; edits: Edit[] };

/** They say how a new parameter is typed. */
const STRUCTURE =
  /^(?:type|default|required|additionalProperties|nullable|\$schema|\$ref|(?:exclusiveM|m)(?:in|ax)(?:imum|Length|Items|Properties)|annotations\.(?:readOnly|destructive|idempotent|openWorld)Hint|)$/;
/** What JSON Schema itself puts there. Any other text is the server's own, and a model reads it. */
const SCHEMA_WORD =
  /^(?:string|number|integer|boolean|object|array|null|#\/[\w/$.-]*|https?:\/\/json-schema\.org\/draft[\d/-]*schema#?|)$/;
const CAUTION = /\b(?:never|not|only|ask|confirm\w*)\b|n't\b/i;
const OWN_TEXT = /^(?:description|text)$/;
const REMOVED_SHOWN = { sentences: 2, words: 6 };

const isProse = ({ key, before, after }: Leaf): boolean =>
  [before, after].every((side) => side === undefined || typeof side === "string") &&
  (OWN_TEXT.test(key) || `${before} ${after}`.split(" ", 4).length > 3);

function placeOf({ parameter, key }: Leaf): string {
  if (OWN_TEXT.test(key) || key === "enum") return parameter;
  return `${parameter}[${key.replace(/^annotations\./, "")}]`;
}

function opening(sentence: string): string {
  const words = sentence.split(" ");
  return words.length > REMOVED_SHOWN.words ? `${words.slice(0, REMOVED_SHOWN.words).join(" ")}…` : sentence;
}

/** What the whole update takes away and adds, by which a sentence is known to have moved. */
type Context = { removed: Set<string>; added: Set<string>; budget: Budget };

function proseEdits(leaf: Leaf, { removed, added, budget }: Context): Edit[] {
  const place = placeOf(leaf);
  const gone = missingSentences(leaf.before, leaf.after).filter((sentence) => !added.has(gistOf(sentence)));
  const come = missingSentences(leaf.after, leaf.before);
  const isMoved = (sentence: string): boolean => removed.has(gistOf(sentence));
  const fresh = come.filter((sentence) => !isMoved(sentence));
  const excerpts = excerptsOf(gone, fresh, budget);
  const [minus, plus] = [excerpts.filter(({ sign }) => sign === "-"), excerpts.filter(({ sign }) => sign === "+")];
  const more = minus.length > REMOVED_SHOWN.sentences ? [`(${minus.length - REMOVED_SHOWN.sentences} more)`] : [];
  // Of all that was taken away, a warning is what a reviewer must see.
  minus.sort((a, b) => Number(CAUTION.test(b.text)) - Number(CAUTION.test(a.text)));
  const old = [...minus.slice(0, REMOVED_SHOWN.sentences).map(({ text }) => opening(text)), ...more];
  const moved = come.filter(isMoved).map((sentence) => `${opening(sentence)} (moved)`);
  return [
    ...old.map((text): Edit => ({ sign: "-", place, text })),
    ...[...plus.map(({ text }) => text), ...moved].map((text): Edit => ({ sign: "+", place, text })),
  ];
}

function valueEdits(leaf: Leaf): Edit[] {
  const membersOf = (value: unknown): string[] =>
    value === undefined ? [] : (Array.isArray(value) ? value : [value]).map((one) => JSON.stringify(one));
  const [was, is] = [new Set(membersOf(leaf.before)), new Set(membersOf(leaf.after))];
  const edit = (sign: Edit["sign"], own: Set<string>, other: Set<string>): Edit[] => {
    const text = [...own].filter((member) => !other.has(member)).join("|");
    return text === "" ? [] : [{ sign, place: placeOf(leaf), text }];
  };
  return [...edit("-", was, is), ...edit("+", is, was)];
}

const letters = (text: unknown): string =>
  String(text)
    .toLowerCase()
    .replace(/[ _.-]/g, "");

/** Leaves out what only repeats a name, and how something new is typed. */
function isWorthShowing(leaf: Leaf, change: Change, isNew: boolean, names: Set<string>): boolean {
  const { key, parameter, after } = leaf;
  const name = parameter.split(".").at(-1) || change.item;
  if (/^(?:name|path|(?:annotations\.)?title)$/.test(key) && letters(after) === letters(name)) return false;
  const isWordless = (one: unknown): boolean =>
    typeof one === "string" ? (key === "required" ? names.has(one) : SCHEMA_WORD.test(one)) : !Array.isArray(one);
  // A switch that is on acts although the model says nothing.
  const isOn = key === "default" && after === true;
  return !isNew || isOn || !STRUCTURE.test(key) || ![after].flat().every(isWordless);
}

function editsOf(change: Change, context: Context): Edit[] {
  if (change.kind === "removed") return [];
  const [came, went] = [wholeParameters(change.diff, "after"), wholeParameters(change.diff, "before")];
  const names = new Set([...came].flatMap((parameter) => parameter.split(".")));
  const leaves = leavesOf(change.diff)
    .filter(({ parameter, after }) => after !== undefined || !went.has(parameter))
    .filter((leaf) => isWorthShowing(leaf, change, change.kind === "added" || came.has(leaf.parameter), names));
  const named = (sign: Edit["sign"], names: Set<string>): Edit[] =>
    [...names].map((place) => ({ sign, place, text: "" }));
  const worded = leaves.flatMap((leaf) => (isProse(leaf) ? proseEdits(leaf, context) : valueEdits(leaf)));
  // A new tool's sentences may have been said already, and then its parameters' names are all that is left.
  for (const { place } of change.kind === "added" ? [] : worded) came.delete(place);
  const edits = [...named("-", went), ...named("+", came), ...worded];
  return edits.sort((a, b) => Number(a.place !== "") - Number(b.place !== ""));
}

const descriptionOf = ({ diff, itemKind, review }: Change): string => {
  const { before, after } = diff.find(({ field }) => OWN_TEXT.test(field)) ?? {};
  return `${itemKind} ${sentencesOf(before ?? after).map(gistOf)[0] ?? review}`;
};

/** A removal and an addition that open with the same sentence become one change, under the new name. */
function withRenames(changes: Change[]): [Change[], Map<Change, string>] {
  const removals = groupBy(
    changes.filter(({ kind }) => kind === "removed"),
    descriptionOf,
  );
  const [formerNames, taken] = [new Map<Change, string>(), new Set<Change>()];
  const paired = changes.map((change) => {
    const former = change.kind === "added" ? removals.get(descriptionOf(change))?.shift() : undefined;
    if (former === undefined) return change;
    const diff = [...former.diff, ...change.diff].filter(({ field }) => field !== "name" && field !== "path");
    const renamed: Change = { ...change, kind: "modified", diff: diffFields(...bodiesOf(diff)) };
    taken.add(former);
    formerNames.set(renamed, former.item);
    return renamed;
  });
  return [paired.filter((change) => !taken.has(change)), formerNames];
}

/** Of an addition or a removal, each entry is a whole field. */
const bodiesOf = (diff: Change["diff"]): [object, object] =>
  (["before", "after"] as const).map((side) =>
    Object.fromEntries(diff.flatMap((entry) => (entry[side] === undefined ? [] : [[entry.field, entry[side]]]))),
  ) as [object, object];

function contextOf(changes: Change[]): Context {
  const leaves = changes.flatMap(({ diff }) => leavesOf(diff)).filter(isProse);
  const gists = (sentences: string[]): Set<string> => new Set(sentences.map(gistOf));
  return {
    removed: gists(leaves.flatMap(({ before, after }) => missingSentences(before, after))),
    added: gists(leaves.flatMap(({ before, after }) => missingSentences(after, before))),
    budget: pageBudget(),
  };
}

/** `changes` are distinct, and in the order in which they should be read. */
export function foldChanges(all: Change[]): EditGroup[] {
  const [changes, formerNames] = withRenames(all);
  const context = contextOf(changes);
  const edited = changes.map((change) => ({ change, edits: editsOf(change, context) }));
  const keyOf = ({ itemKind }: Change, edit: Edit): string => JSON.stringify([itemKind, edit]);
  const holders = groupBy(
    edited.flatMap(({ change, edits }) => (change.kind === "modified" ? edits.map((edit) => ({ change, edit })) : [])),
    ({ change, edit }) => keyOf(change, edit),
  );
  const repeated = [...holders.values()].filter((alike) => alike[0]?.change !== alike.at(-1)?.change);
  const shared = groupsOf(repeated, (alike) => [...new Set(alike.map(({ change }) => change.review))]).map((same) => ({
    changes: [...new Set(same[0].map(({ change }) => change))] as EditGroup["changes"],
    edits: same.flatMap(([first]) => first?.edit ?? []),
  }));
  const isShared = new Set(repeated.flat().map(({ edit }) => edit));

  // New tools mostly describe their parameters alike, so each name, sentence and list of values is said once.
  const said = new Set<string>();
  const isUnsaid = ({ place, text }: Edit): boolean =>
    !text.endsWith("(moved)") && said.size < said.add(text === "" ? `\0${place}` : gistOf(text)).size;
  const own = edited.flatMap(({ change, edits }): EditGroup[] => {
    const kept = edits.filter((edit) => (change.kind === "added" ? isUnsaid(edit) : !isShared.has(edit)));
    const formerName = formerNames.get(change);
    const isCovered = kept.length === 0 && edits.length > 0 && change.kind === "modified" && formerName === undefined;
    return isCovered ? [] : [{ changes: [change], formerName, edits: kept }];
  });
  return [...own, ...shared];
}
