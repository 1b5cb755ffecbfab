import { expect, test } from "vitest";
import { isConfidential, isLoopback } from "../../shared/http/loopback.ts";

test("every way of writing a loopback address is known for one", () => {
  const hosts = [
    "localhost",
    "LOCALHOST",
    "127.0.0.1",
    "127.9.8.7",
    "127.1",
    "::1",
    "[::1]",
    "0:0:0:0:0:0:0:1",
    "::ffff:127.0.0.1",
  ];
  expect(hosts.filter((host) => !isLoopback(host))).toEqual([]);
});

test("a host that only looks like loopback, or that a resolver could send elsewhere, is not trusted as it", () => {
  const names = [
    "",
    "localhost.",
    "a.localhost",
    "localhost.example",
    "127.0.0.1.example",
    "localhost/x",
    "a@localhost",
  ];
  const addresses = ["0.0.0.0", "128.0.0.1", "127.0.0.256", "::", "::2", "::ffff:7f:1", "::ffff:10.0.0.1", "::7f00:1"];
  expect([...names, ...addresses].filter(isLoopback)).toEqual([]);
});

test("a secret may travel over HTTPS, or over plain HTTP that stays on the machine, and no other way", () => {
  const urls = [
    "https://a.example",
    "http://[::1]:80",
    "http://a.example",
    "http://localhost@a.example",
    "ftp://localhost",
  ];
  expect(urls.map((url) => isConfidential(new URL(url)))).toEqual([true, true, false, false, false]);
});
