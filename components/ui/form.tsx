import type { ComponentProps, ReactNode } from "react";
import { isComposing } from "./keys";

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit" | "onKeyDown"> {
  onSubmit(form: FormData): void;
}

/** Stays on the page, and is not submitted by the Enter that commits an input method's text. */
export function Form({ onSubmit, ...props }: FormProps): ReactNode {
  return (
    <form
      {...props}
      onKeyDown={(event) => event.key === "Enter" && isComposing(event) && event.preventDefault()}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    />
  );
}

export function textOf(form: FormData, name: string): string {
  return String(form.get(name) ?? "").trim();
}

/** A field's lines, trimmed, without the blank ones. */
export function linesOf(form: FormData, name: string): string[] {
  return textOf(form, name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
