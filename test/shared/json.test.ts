import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, isNestedDeeperThan } from "../../shared/data/json.ts";

const reversed = (value) => {
  if (Array.isArray(value)) return value.map(reversed);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, child]) => [key, reversed(child)]),
  );
};

test("canonical JSON keeps the value and ignores the order of keys", () => {
  fc.assert(
    fc.property(fc.json(), (text) => {
      const value = JSON.parse(text);
      expect(JSON.parse(canonicalJson(value))).toEqual(JSON.parse(JSON.stringify(value)));
      expect(canonicalJson(reversed(value))).toBe(canonicalJson(value));
    }),
    { seed: 1 },
  );
});

test("keys sort by UTF-16 code unit, numeric and prototype-named ones too, and numbers take their shortest form", () => {
  const value = JSON.parse('{"\\ufb33":1E21,"😀":4.50,"__proto__":2e-3,"9":-0,"10":1.0}');
  expect(canonicalJson(value)).toBe('{"10":1,"9":0,"__proto__":0.002,"😀":4.5,"\ufb33":1e+21}');
});

test("nesting far beyond the stack is measured without overflowing it", () => {
  expect(isNestedDeeperThan(JSON.parse("[".repeat(100_000) + "]".repeat(100_000)), 64)).toBe(true);
  expect(isNestedDeeperThan({ a: [1] }, 2)).toBe(false);
});
