/** Local networks, and the range that carriers and overlay networks such as Tailscale use. */
const PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"];
/** The sandbox's own link, with its gateway and name server. */
const OWN_LINK = "10.0.2.0/24";

interface Range {
  start: number;
  size: number;
}

function parse(text: string): Range {
  const [address = "", prefix = "32"] = text.split("/");
  const size = 2 ** (32 - Number(prefix));
  const number = address.split(".").reduce((sum, part) => sum * 256 + Number(part), 0);
  return { start: number - (number % size), size };
}

function format({ start, size }: Range): string {
  return `${[24, 16, 8, 0].map((shift) => (start >>> shift) & 255).join(".")}/${32 - Math.log2(size)}`;
}

function subtract(range: Range, holes: Range[]): Range[] {
  const inside = holes.filter(({ start, size }) => start < range.start + range.size && range.start < start + size);
  if (inside.length === 0) return [range];
  if (inside.some(({ size }) => size >= range.size)) return [];
  const size = range.size / 2;
  return [range.start, range.start + size].flatMap((start) => subtract({ start, size }, inside));
}

/** The private IPv4 ranges, less the `allowed` addresses and ranges. */
export function privateRanges(allowed: string[]): string[] {
  const holes = allowed.length > 0 ? [...allowed, OWN_LINK].map(parse) : [];
  return PRIVATE.flatMap((range) => subtract(parse(range), holes)).map(format);
}
