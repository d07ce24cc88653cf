import { mediaKind } from "./file-kinds";

/** Fetches the text of a file that is about to be opened, and keeps it until the returned function is called. */
export function prefetchFile(path: string): () => void {
  if (mediaKind(path)) return () => {};
  const held = import("./documents").then(({ holdDocument }) => holdDocument(path));
  // Opening the file tries again, and shows the failure.
  held.catch(() => {});
  // Released a moment later, by when a tab may have taken the document over.
  return () => void held.then(({ release }) => release()).catch(() => {});
}
