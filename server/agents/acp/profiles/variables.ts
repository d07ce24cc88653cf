/** Leaves out the variables that have no value. */
export function defined(variables: Record<string, string | null | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).filter((entry): entry is [string, string] => entry[1] != null));
}
