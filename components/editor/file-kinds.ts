/** Files that the browser shows itself, and that are never opened as text. */
export function mediaKind(path: string): "image" | "pdf" | null {
  if (/\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(path)) return "image";
  return /\.pdf$/i.test(path) ? "pdf" : null;
}

/** Text files that can also be shown rendered. */
export function previewKind(path: string): "markdown" | "svg" | null {
  if (/\.(md|markdown|mdx)$/i.test(path)) return "markdown";
  return /\.svg$/i.test(path) ? "svg" : null;
}
