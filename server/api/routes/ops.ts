import { Readable } from "node:stream";
import { z } from "zod";
import { auditFilterSchema } from "@/lib/audit";
import { dayOf } from "@/lib/days";
import { createRoutes, needs } from "../http";

const exportSchema = auditFilterSchema.extend({ format: z.enum(["csv", "jsonl"]).default("csv") });
const MEDIA_TYPES = { csv: "text/csv; charset=utf-8", jsonl: "application/jsonl; charset=utf-8" };

export const opsRoutes = createRoutes()
  .get("/metrics", needs("admin"), async (c) => {
    const { contentType, text } = await c.var.services.monitor.metrics();
    return c.body(text, 200, { "Content-Type": contentType, "Cache-Control": "no-store" });
  })
  .get("/api/audit/export", needs("admin"), async (c) => {
    const { format, ...filter } = exportSchema.parse(c.req.query());
    const { exportAudit } = await import("@/server/audit/export");
    const bytes = Readable.from(exportAudit(c.var.services.audit, filter, format), { objectMode: false });
    return c.body(Readable.toWeb(bytes) as ReadableStream, 200, {
      "Content-Type": MEDIA_TYPES[format],
      "Content-Disposition": `attachment; filename="wheelhouse-audit-${dayOf(Date.now())}.${format}"`,
      "Cache-Control": "no-store",
    });
  });
