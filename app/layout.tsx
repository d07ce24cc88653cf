import type { Metadata, Viewport } from "next";
import type { ReactNode } from "react";
import "./globals.css";

export const metadata: Metadata = { title: "Wheelhouse" };
export const viewport: Viewport = { width: "device-width", initialScale: 1, interactiveWidget: "resizes-content" };

/** Runs before the first paint, so that a dark page never flashes white. */
const APPLY_THEME = `document.documentElement.classList.toggle("dark",localStorage.theme?localStorage.theme==="dark":matchMedia("(prefers-color-scheme: dark)").matches)`;

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <link rel="icon" href="icon.svg" type="image/svg+xml" />
        <script>{APPLY_THEME}</script>
      </head>
      <body>{children}</body>
    </html>
  );
}
