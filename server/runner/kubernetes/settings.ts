import { z } from "zod";
import { AppError, describeIssues } from "@/lib/errors";

const PREFIX = "WHEELHOUSE_KUBERNETES_";
const REQUESTS = { cpu: "250m", memory: "1Gi", "ephemeral-storage": "256Mi" };
const LIMITS = { cpu: "2", memory: "4Gi", "ephemeral-storage": "4Gi" };
/** Below what a timer can hold. */
const MAX_SECONDS = 14 * 24 * 60 * 60;

const texts = z.record(z.string(), z.string());
const quantity = z.coerce.string().regex(/^\d+(\.\d+)?([mkMGTPE]|[KMGTPE]i)?$/, "must be a quantity, such as 2 or 4Gi");
const quantities = z.record(z.string(), quantity);
const seconds = z.coerce.number().positive().max(MAX_SECONDS);

function json<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((text = "{}", context) => {
    try {
      return JSON.parse(String(text));
    } catch {
      context.addIssue("must be JSON");
    }
  }, schema);
}

/** Nothing here can loosen a pod's security settings or give it another volume. */
const podSchema = z
  .strictObject({
    labels: texts,
    annotations: texts,
    nodeSelector: texts,
    tolerations: z.array(z.looseObject({})),
    affinity: z.looseObject({}),
    imagePullSecrets: z.array(z.strictObject({ name: z.string() })),
    imagePullPolicy: z.enum(["Always", "IfNotPresent", "Never"]),
    runtimeClassName: z.string(),
    priorityClassName: z.string(),
    serviceAccountName: z.string(),
  })
  .partial();

const schema = z.strictObject({
  IMAGE: z.string(),
  NAMESPACE: z.string().optional(),
  CONFIG: z.string().optional(),
  RESOURCES: json(z.strictObject({ requests: quantities, limits: quantities }).partial()).transform(
    ({ requests, limits }) => ({ requests: { ...REQUESTS, ...requests }, limits: { ...LIMITS, ...limits } }),
  ),
  STORAGE: quantity.default("10Gi"),
  STORAGE_CLASS: z.string().optional(),
  IDLE_SECONDS: seconds.default(600),
  START_SECONDS: seconds.default(300),
  POD: json(podSchema),
});

/** By the variables' names, without their prefix. */
export type KubernetesSettings = z.infer<typeof schema>;

export function kubernetesSettings(env: Record<string, string | undefined>): KubernetesSettings {
  const given = Object.keys(schema.shape).map((name) => [name, env[PREFIX + name]?.trim() || undefined]);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (data) return data;
  throw new AppError("bad_request", PREFIX + describeIssues(error));
}
