import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Api } from "./api";

/** Reads what a pod refers to. Each function fails as a kubelet would if an object or a key is missing. */
export function podInputs({ call }: Api, pod, podIP: string) {
  const { name, namespace, uid } = pod.metadata;
  const base = `/api/v1/namespaces/${namespace}`;

  async function dataOf(kind: "secret" | "configmap", reference): Promise<Record<string, string>> {
    const wanted = reference.secretName ?? reference.name;
    const { data = {} } = await call("GET", `${base}/${kind}s/${wanted}`).catch((error) => {
      if (error.status === 404 && reference.optional) return {};
      throw error.status === 404 ? new Error(`${kind} "${wanted}" not found`) : error;
    });
    const decode = (value) => (kind === "secret" ? Buffer.from(value, "base64").toString() : value);
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, decode(value)]));
  }

  function field({ fieldPath }): string {
    return fieldPath === "status.podIP" ? podIP : fieldPath.split(".").reduce((value, key) => value[key], pod);
  }

  async function valueFrom({ fieldRef, secretKeyRef, configMapKeyRef }): Promise<string | undefined> {
    if (fieldRef) return field(fieldRef);
    const reference = secretKeyRef ?? configMapKeyRef;
    const value = (await dataOf(secretKeyRef ? "secret" : "configmap", reference))[reference.key];
    if (value !== undefined || reference.optional) return value;
    throw new Error(`couldn't find key ${reference.key} in ${namespace}/${reference.name}`);
  }

  async function filesOf({ secret, configMap, downwardAPI, serviceAccountToken }): Promise<string[][]> {
    if (downwardAPI) return downwardAPI.items.map(({ path, fieldRef }) => [path, field(fieldRef)]);
    if (serviceAccountToken) {
      const spec = { boundObjectRef: { apiVersion: "v1", kind: "Pod", name, uid } };
      const { status } = await call("POST", `${base}/serviceaccounts/${pod.spec.serviceAccountName}/token`, { spec });
      return [[serviceAccountToken.path, status.token]];
    }
    if (!secret && !configMap) return [];
    const data = await dataOf(secret ? "secret" : "configmap", secret ?? configMap);
    return (secret ?? configMap).items?.map(({ key, path }) => [path, data[key]]) ?? Object.entries(data);
  }

  return {
    async variables({ env = [], envFrom = [] }): Promise<Record<string, string>> {
      const variables = {};
      for (const { secretRef, configMapRef } of envFrom) {
        Object.assign(variables, await dataOf(secretRef ? "secret" : "configmap", secretRef ?? configMapRef));
      }
      for (const entry of env) {
        const value = entry.valueFrom ? await valueFrom(entry.valueFrom) : expand(entry.value ?? "", variables);
        if (value !== undefined) variables[entry.name] = value;
      }
      return variables;
    },

    /** Writes the files of a volume that is not a claim. */
    async fill(volume, folder: string): Promise<void> {
      mkdirSync(folder, { recursive: true });
      for (const source of volume.projected?.sources ?? [volume]) {
        for (const [path, text] of await filesOf(source)) {
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          writeFileSync(join(folder, path), text);
        }
      }
    },
  };
}

/** Kubernetes replaces `$(NAME)` in commands and variables, and `$$` with `$`. */
export function expand(text: string, variables: Record<string, string>): string {
  return text.replace(/\$\$|\$\((\w+)\)/g, (whole, name) => (name ? (variables[name] ?? whole) : "$"));
}
