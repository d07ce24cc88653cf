/** Connects Monaco to the language servers. The editor calls it once, after Monaco has loaded. */
export function registerLanguageFeatures(): void {}
