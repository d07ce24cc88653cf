const MIB = 1024 * 1024;

export interface Limits {
  /** A larger file is left out. */
  fileBytes: number;
  /** In one snapshot. The folders that would pass it are left out. */
  files: number;
  /** What one capture may add. The folders that would pass it are left out. */
  newBytes: number;
  /** The stored versions of all turns of a workspace. The oldest turns lose theirs first. */
  historyBytes: number;
  /** What a running turn remembers of people's saves. Files saved beyond it count as unclear. */
  journalBytes: number;
  /** How long a turn waits for its first capture before it starts without one. */
  beginMs: number;
  endMs: number;
  /** The quiet time after which storage is tidied. */
  tidyAfterMs: number;
}

export const LIMITS: Limits = {
  fileBytes: 8 * MIB,
  files: 120_000,
  newBytes: 1024 * MIB,
  historyBytes: 1024 * MIB,
  journalBytes: 64 * MIB,
  beginMs: 8_000,
  endMs: 20_000,
  tidyAfterMs: 30_000,
};
