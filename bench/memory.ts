import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { EPISODE_TYPES, type EpisodeQuery } from "@/lib/memory";
import { indexTerms } from "@/server/memory/terms";
import { connect } from "@/test/support/client";
import { wheelhouse } from "./products/wheelhouse";
import type { Run } from "./run";
import { startProduct } from "./server";
import { median, now } from "./stats";

const EPISODES = 100_000;
const VOCABULARY = 50_000;

/** Made-up words by rank, the commonest first. */
const LANGUAGES = {
  English: { gap: " ", word: (rank: number) => `w${rank.toString(36)}x` },
  Chinese: {
    gap: "",
    word: (rank: number) => String.fromCharCode(0x4e00 + (rank % 2999), 0x4e00 + ((rank * 7) % 3001)),
  },
};
type Language = (typeof LANGUAGES)["English"];

/** Words fall as they do in prose: the nth commonest about 1/n as often as the first. */
function prose({ gap, word }: Language, words: number, seed: number): string {
  let state = Math.imul(seed + 1, 2_654_435_761) >>> 0;
  return Array.from({ length: words }, () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return word(Math.floor(VOCABULARY ** (state / 2 ** 32)));
  }).join(gap);
}

/** With the server stopped. Half the episodes are in each language. */
function fill(dataDir: string): string {
  const db = new Sqlite(join(dataDir, "wheelhouse.db"));
  const scope = db.prepare<[], string>("select id from workspaces").pluck().get() ?? "";
  const add = db.prepare(
    "insert into episodes (scope, group_id, type, content, source, created_at) values (?, ?, ?, ?, '', 0)",
  );
  const index = db.prepare("insert into episode_terms (rowid, terms) values (?, ?)");
  db.transaction(() => {
    for (let n = 0; n < EPISODES; n++) {
      const content = prose(n % 2 ? LANGUAGES.English : LANGUAGES.Chinese, 25, n);
      const type = EPISODE_TYPES[n % EPISODE_TYPES.length] as string;
      const group_id = n < 20 ? "small" : "default";
      const { lastInsertRowid } = add.run(scope, group_id, type, content);
      index.run(BigInt(lastInsertRowid), indexTerms(scope, { content, type, group_id }));
    }
  })();
  db.close();
  return scope;
}

function queries(): [string, Partial<EpisodeQuery>][] {
  return [
    ["newest", {}],
    ["newest of a small group", { group_id: "small" }],
    ["newest preferences", { types: ["user_preference", "team_convention"], limit: 50 }],
    ...Object.entries(LANGUAGES).flatMap(([name, language]): [string, Partial<EpisodeQuery>][] => {
      const words = (...ranks: number[]): string => ranks.map(language.word).join(" ");
      return [
        [`${name}, rare words`, { query: words(9000, 20_000) }],
        [`${name}, common words`, { query: words(1, 5, 40) }],
        [`${name}, mixed words`, { query: words(1, 5, 130, 150, 200, 300, 900, 9000) }],
        [`${name}, common words in a small group`, { query: words(1, 5, 40), group_id: "small" }],
        [`${name}, a 1,000-word message`, { query: prose(language, 1000, EPISODES) }],
      ];
    }),
  ];
}

/** Memory search as a client sees it, in a data folder of its own. */
export async function memorySearch({ product, site: usual, record }: Omit<Run, "browser">): Promise<void> {
  if (product !== wheelhouse) return;
  const site = { ...usual, dataDir: `${usual.dataDir}-memory` };
  await (await startProduct(product, site)).stop();
  const workspaceId = fill(site.dataDir);
  const server = await startProduct(product, site);
  const client = connect(site.url);
  try {
    for (const [name, query] of queries()) {
      const ms = await median(15, async () => {
        const asked = now();
        const { episodes } = await client.api.memory.search.query({ workspaceId, ...query });
        if (episodes.length === 0) throw new Error(`Nothing was found for ${name}.`);
        return now() - asked;
      });
      record(`Search 100,000 memories: ${name}`, ms);
    }
  } finally {
    client.disconnect();
    await server.stop();
  }
}
