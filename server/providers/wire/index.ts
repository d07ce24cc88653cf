import type { Wire, WireFormat } from "../types";

const WIRES: Record<WireFormat, () => Promise<{ wire: Wire }>> = {
  anthropic: () => import("./anthropic"),
  openai: () => import("./openai"),
  "openai-compatible": () => import("./openai-compatible"),
  google: () => import("./google"),
};

/** Each format's SDK is loaded on first use. */
export async function loadWire(format: WireFormat): Promise<Wire> {
  return (await WIRES[format]()).wire;
}
