export function LanguagesSettings() {
  return null;
}
