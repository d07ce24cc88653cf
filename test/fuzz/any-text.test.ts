import fc from "fast-check";
import { expect, test } from "vitest";
import { AppError } from "@/lib/errors";
import { PARSERS, textFor } from "./parsers";

test.each(Object.entries(PARSERS))("%s: any text is read, or refused with a reason", async (_name, parser) => {
  const property = fc.asyncProperty(textFor(parser), async (text) => {
    try {
      await parser.read(text);
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      expect(error.message).not.toMatch(/^$|undefined|\[object/);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
