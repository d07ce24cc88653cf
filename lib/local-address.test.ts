import { expect, test } from "vitest";
import { parseLocalAddress } from "./local-address";

test.for([
  [" 5173 ", { port: 5173, path: "/" }],
  [":3000/about?x=1#top", { port: 3000, path: "/about?x=1#top" }],
  ["127.0.0.1:8000", { port: 8000, path: "/" }],
  ["http://[::]:8000/docs", { port: 8000, path: "/docs" }],
  ["http://localhost.example.test:3000", null],
  ["https://localhost:3000", null],
  ["70000", null],
  ["", null],
] as const)("reads %j", ([text, address]) => {
  expect(parseLocalAddress(text)).toEqual(address);
});
