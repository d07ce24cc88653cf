import { isAbsolute } from "node:path";
import { z } from "zod";
import { AppError } from "@/lib/errors";
import { userEnvironment } from "../environment";
import { realOrNull } from "./programs";
import { privateRanges } from "./ranges";
import { SANDBOX_HOME } from "./system";

type Variables = Record<string, string | undefined>;

const ALWAYS_PASSED = /^(PATH|SHELL|LANG|LANGUAGE|LC_\w+|TZ)$/;

function list(value = "", separator = ","): string[] {
  return value
    .split(separator)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

/** All that a sandboxed process inherits. Our own settings and provider keys stay out even if they are named. */
export function sandboxEnvironment(env: Variables, packageRoot: string): Record<string, string> {
  const named = list(env.WHEELHOUSE_SANDBOX_ENV);
  const passed = Object.entries(userEnvironment(env, packageRoot)).filter(
    ([name]) => ALWAYS_PASSED.test(name) || named.includes(name),
  );
  return { ...Object.fromEntries(passed), HOME: SANDBOX_HOME, USER: "sandbox", LOGNAME: "sandbox" };
}

export function sharedPaths(env: Variables): string[] {
  return list(env.WHEELHOUSE_SANDBOX_PATHS, ":").map((path) => {
    const real = isAbsolute(path) && realOrNull(path);
    if (real && real !== "/") return real;
    throw new AppError("bad_request", `WHEELHOUSE_SANDBOX_PATHS: "${path}" is not the full path of a folder below /.`);
  });
}

function ranges(env: Variables, name: string): string[] {
  return list(env[name]).map((range) => {
    if (z.ipv4().or(z.cidrv4()).safeParse(range).success && !range.endsWith("/0")) return range;
    throw new AppError("bad_request", `${name}: "${range}" is not an IPv4 address or a range of /1 to /32.`);
  });
}

export function blockedRanges(env: Variables): string[] {
  return [...privateRanges(ranges(env, "WHEELHOUSE_SANDBOX_ALLOW")), ...ranges(env, "WHEELHOUSE_SANDBOX_BLOCK")];
}

export function sharedPorts(env: Variables): number[] {
  return list(env.WHEELHOUSE_SANDBOX_PORTS).map((text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
    throw new AppError("bad_request", `WHEELHOUSE_SANDBOX_PORTS: "${text}" is not a port from 1 to 65535.`);
  });
}
