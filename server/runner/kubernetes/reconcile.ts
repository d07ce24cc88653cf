import type { Logger } from "pino";
import type { Cluster } from "./cluster";
import { INSTALLATION_LABEL, UNFINISHED } from "./manifests";

/**
 * Clears away what an earlier server of this installation left. Its pods all go, since their keys went with it.
 * `named` holds the volumes that workspaces name.
 */
export async function reconcile(cluster: Cluster, installation: string, named: string[], log: Logger): Promise<void> {
  const own = `${INSTALLATION_LABEL}=${installation}`;
  const [pods, claims] = await Promise.all([cluster.pods(own), cluster.claims(own)]);
  const namesOf = (objects: { metadata?: { name?: string } }[]): string[] =>
    objects.flatMap(({ metadata }) => metadata?.name ?? []);
  // Secrets cannot be listed without the right to read them. Each has the name of its pod and volume.
  for (const name of new Set(namesOf([...pods, ...claims]))) await cluster.deleteSecret(name);
  for (const name of namesOf(pods)) await cluster.deletePod(name);

  for (const { metadata: { name = "", annotations = {}, deletionTimestamp } = {} } of claims) {
    const isUnfinished = UNFINISHED in annotations;
    if (named.includes(name)) {
      if (isUnfinished) await cluster.removeClaimAnnotation(name, UNFINISHED);
    } else if (isUnfinished) await cluster.deleteClaim(name);
    // The database may have been restored from before its workspace was made.
    else if (!deletionTimestamp) log.warn({ volume: name, annotations }, "No workspace names this volume. It is kept.");
  }
}
