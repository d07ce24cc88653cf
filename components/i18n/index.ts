export type Language = "en" | "zh-CN";

let catalog: Record<string, string> = {};

export function language(): Language {
  return (localStorage.language ?? navigator.language).startsWith("zh") ? "zh-CN" : "en";
}

export function setLanguage(next: Language): void {
  localStorage.language = next;
  location.reload();
}

export async function loadCatalog(): Promise<void> {
  document.documentElement.lang = language();
  if (language() === "zh-CN") catalog = (await import("./zh")).zh;
}

/** Translates English text and fills its `{placeholders}`. */
export function t(text: string, values: Record<string, string | number> = {}): string {
  const template = Object.hasOwn(catalog, text) ? (catalog[text] ?? text) : text;
  return template.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole));
}
