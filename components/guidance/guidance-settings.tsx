export function GuidanceSettings() {
  return null;
}
