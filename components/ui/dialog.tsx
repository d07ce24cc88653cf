import clsx from "clsx";
import { X } from "lucide-react";
import { nanoid } from "nanoid";
import { Dialog as Radix } from "radix-ui";
import { Fragment, type ReactNode, useState } from "react";
import { create } from "zustand";
import { t } from "@/components/i18n";
import { Button, IconButton } from "./button";
import { Field, Input } from "./fields";
import { isComposing } from "./keys";

const SIZES = { sm: "max-w-md", md: "max-w-2xl", lg: "h-[44rem] max-w-4xl", xl: "h-[52rem] max-w-7xl" };

export interface DialogProps {
  title: string;
  description?: string;
  size?: keyof typeof SIZES;
  onClose(): void;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  /** The children fill the dialog, and do their own padding and scrolling. */
  bare?: boolean;
  children?: ReactNode;
}

/** Open for as long as it is mounted. */
export function Dialog({ title, description, size = "sm", onClose, footer, bare, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-black/40" />
        <Radix.Content
          {...(description ? {} : { "aria-describedby": undefined })}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={() => {
            if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
          }}
          className={clsx(
            "-translate-1/2 fixed top-1/2 left-1/2 z-40 flex max-h-[92dvh] w-[calc(100vw-1rem)] flex-col overflow-hidden rounded-xl border bg-canvas shadow-popup outline-none",
            SIZES[size],
          )}
        >
          <div className={clsx("py-4 pr-12 pl-5", bare && "border-b")}>
            <Radix.Title className="wrap-anywhere font-semibold text-base">{title}</Radix.Title>
            {description && (
              <Radix.Description className="wrap-anywhere mt-1 text-muted">{description}</Radix.Description>
            )}
          </div>
          {children && (
            <div className={clsx("min-h-0 flex-1", !bare && "overflow-y-auto px-5 pt-0.5 pb-5")}>{children}</div>
          )}
          {footer && <div className="flex flex-wrap justify-end gap-2 border-t bg-panel px-5 py-3">{footer}</div>}
          <IconButton icon={X} label={t("Close")} onClick={onClose} className="absolute top-3 right-3" />
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

const useDialogs = create<{ id: string; node: ReactNode }[]>(() => []);

export function DialogHost(): ReactNode {
  return useDialogs().map(({ id, node }) => <Fragment key={id}>{node}</Fragment>);
}

/** Mounts a dialog from plain code, and resolves with whatever it is closed with. */
export function showDialog<T>(render: (close: (result: T) => void) => ReactNode): Promise<T> {
  return new Promise((resolve) => {
    const id = nanoid();
    const node = render((result) => {
      useDialogs.setState((open) => open.filter((dialog) => dialog.id !== id), true);
      resolve(result);
    });
    useDialogs.setState((open) => [...open, { id, node }], true);
  });
}

export function confirm(options: {
  title: string;
  description?: string;
  action: string;
  danger?: boolean;
}): Promise<boolean> {
  return showDialog((close) => (
    <Dialog
      title={options.title}
      description={options.description}
      onClose={() => close(false)}
      footer={
        <>
          <Button onClick={() => close(false)}>{t("Cancel")}</Button>
          <Button variant={options.danger ? "danger" : "primary"} autoFocus onClick={() => close(true)}>
            {options.action}
          </Button>
        </>
      }
    />
  ));
}

export function confirmDiscarding(): Promise<boolean> {
  return confirm({ title: t("Discard your changes?"), action: t("Discard"), danger: true });
}

interface PromptOptions {
  title: string;
  label: string;
  action: string;
  initial?: string;
  placeholder?: string;
}

/** Asks for one line of text. Null if the person backs out. */
export function promptText(options: PromptOptions): Promise<string | null> {
  return showDialog((close) => <TextPrompt {...options} close={close} />);
}

function TextPrompt({
  title,
  label,
  action,
  initial = "",
  placeholder,
  close,
}: PromptOptions & { close(text: string | null): void }): ReactNode {
  const [text, setText] = useState(initial);
  const value = text.trim();
  return (
    <Dialog
      title={title}
      onClose={() => close(null)}
      footer={
        <>
          <Button onClick={() => close(null)}>{t("Cancel")}</Button>
          <Button variant="primary" disabled={!value} onClick={() => close(value)}>
            {action}
          </Button>
        </>
      }
    >
      <Field label={label}>
        <Input
          value={text}
          placeholder={placeholder}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || isComposing(event) || !value) return;
            event.preventDefault();
            close(value);
          }}
        />
      </Field>
    </Dialog>
  );
}
