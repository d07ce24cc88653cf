import { PHASE_DEVELOPMENT_SERVER } from "next/constants.js";

export default function config(phase) {
  const shared = { agentRules: false, devIndicators: false, turbopack: { root: import.meta.dirname } };
  if (phase === PHASE_DEVELOPMENT_SERVER) return { ...shared, allowedDevOrigins: ["127.0.0.1"] };
  return {
    ...shared,
    output: "export",
    // Relative to the <base> that the server adds, so that one build works under any path.
    assetPrefix: ".",
    // `npm test` checks the types.
    typescript: { ignoreBuildErrors: true },
    experimental: { turbopackFileSystemCacheForBuild: true, cpus: 1 },
  };
}
