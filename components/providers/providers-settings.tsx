export function ProvidersSettings() {
  return null;
}
