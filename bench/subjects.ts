import { join } from "node:path";
import { createScratch } from "@/test/support/workspace";
import type { Product, Site } from "./products/types";
import { startProduct } from "./server";
import { generateWorkspace } from "./workspace";

const FIRST_PORT = 47_310;

/** A column of the results: a product on a workspace of some size. */
export interface Subject {
  name: string;
  product: Product;
  files: number;
}

/** Makes each subject's site when it is first wanted. Subjects with as many files share one workspace. */
export class Sites {
  readonly #scratches = new Map<number, ReturnType<typeof createScratch>>();
  readonly #sites = new Map<Subject, Promise<Site>>();

  constructor(private readonly modelUrl: string) {}

  of(subject: Subject): Promise<Site> {
    const site = this.#sites.get(subject) ?? this.#create(subject, FIRST_PORT + this.#sites.size);
    this.#sites.set(subject, site);
    return site;
  }

  remove(): void {
    for (const scratch of this.#scratches.values()) scratch.remove();
  }

  async #create({ product, files }: Subject, port: number): Promise<Site> {
    let scratch = this.#scratches.get(files);
    if (!scratch) {
      scratch = createScratch();
      this.#scratches.set(files, scratch);
      generateWorkspace(scratch.folder, files, scratch.env);
    }
    const { base, folder, env } = scratch;
    const url = `http://127.0.0.1:${port}/`;
    const site = { folder, dataDir: join(base, `data-${port}`), env, port, url, modelUrl: this.modelUrl, headers: {} };
    // This start also creates the product's data, which no measure then pays for.
    const server = await startProduct(product, site);
    try {
      return { ...site, headers: (await product.signIn?.(site)) ?? {} };
    } finally {
      await server.stop();
    }
  }
}
