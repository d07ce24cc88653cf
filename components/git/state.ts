import { create } from "zustand";
import { persist } from "zustand/middleware";
import { storageScope } from "@/components/api/boot";

export type GitTask = "commit" | "pull" | "push" | "fetch" | "other";

/** What this page is waiting for, and the last failure, which stays until the next action. */
export const useGitWork = create<{ task: GitTask | null; error: string | null }>(() => ({ task: null, error: null }));

export const useCommitMessage = create<{ text: string }>()(
  persist(() => ({ text: "" }), { name: `commit-message:${storageScope}` }),
);

/** True while the message box is asked to take the focus, which it may not be mounted for yet. */
export const useWantsMessageFocus = create<boolean>(() => false);
