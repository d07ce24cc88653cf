import { lazyComponent } from "@/components/ui/lazy";

/** Shown in the chat while no backend is ready. Most page loads never need its code. */
export const FirstRun = lazyComponent(async () => (await import("./first-run-choices")).FirstRunChoices);
