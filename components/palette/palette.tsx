import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEvent, type ReactNode, type Ref, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { usePrefetchedFile } from "@/components/editor/prefetch";
import { t } from "@/components/i18n";
import { isComposing } from "@/components/ui/keys";
import { reportError } from "@/components/ui/toast";
import { closePalette, openPalette, usePaletteText } from "./open";
import { type Option, OptionList, optionId, useHighlight } from "./option-list";
import { useResults } from "./results";

/** It is part of the first page load, so that no key typed right after the shortcut is lost. */
export function Palette(): ReactNode {
  return usePaletteText((text) => text !== null) && <PaletteDialog />;
}

function PaletteDialog(): ReactNode {
  const [opener] = useState(() => document.activeElement);
  const box = useRef<HTMLInputElement>(null);

  function close(picked?: Option): void {
    // A file takes the focus as it shows. A command may act on what had the focus, so that goes back first.
    const opensFile = picked?.file !== undefined;
    flushSync(() => {
      closePalette();
      if (opensFile) picked.pick();
    });
    if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
    if (!opensFile) picked?.pick();
  }

  return (
    // A modal dialog restyles the whole page as it opens and closes. The backdrop and the focus rule do its job.
    <Dialog.Root open modal={false} onOpenChange={() => close()}>
      <Dialog.Portal>
        <div className="fixed inset-0 z-40 bg-black/15" />
        <Dialog.Content
          aria-modal
          aria-describedby={undefined}
          onFocusOutside={(event) => {
            event.preventDefault();
            box.current?.focus();
          }}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          className="-translate-x-1/2 fixed top-2 left-1/2 z-50 flex max-h-[min(28rem,70dvh)] w-[calc(100vw-1rem)] max-w-xl flex-col overflow-hidden rounded-xl border bg-raised shadow-popup outline-none sm:top-14"
        >
          <Finder box={box} close={close} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Finder({ box, close }: { box: Ref<HTMLInputElement>; close(picked: Option): void }): ReactNode {
  const text = usePaletteText() ?? "";
  const { label, options, note, catchUp } = useResults(text);
  const highlight = useHighlight(text, options.length);
  const listId = useId();
  usePrefetchedFile(text && !catchUp ? options[highlight.index]?.file : undefined, options.length === 1);

  async function accept(): Promise<void> {
    const option = catchUp ? (await catchUp())[0] : options[highlight.index];
    if (option && usePaletteText.getState() === text) close(option);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event) || highlight.onKeyDown(event) || event.key !== "Enter") return;
    event.preventDefault();
    accept().catch(reportError);
  }

  const commands = text.startsWith(">");
  const listed = options.length > 0;
  return (
    <>
      <Dialog.Title className="sr-only">{commands ? t("Command palette") : t("Quick open")}</Dialog.Title>
      <div className="flex shrink-0 items-center gap-2 border-b px-3">
        {!commands && <Search className="size-4 shrink-0 text-faint" aria-hidden />}
        <input
          ref={box}
          // biome-ignore lint/a11y/noAutofocus: typing here is all the dialog is for
          autoFocus
          role="combobox"
          aria-label={commands ? t("Command") : t("File name")}
          aria-autocomplete="list"
          aria-expanded={listed}
          aria-controls={listed ? listId : undefined}
          aria-activedescendant={listed ? optionId(listId, highlight.index) : undefined}
          placeholder={t("Go to a file. Add :line, or start with > for commands")}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={text}
          onChange={(event) => openPalette(event.target.value)}
          onKeyDown={onKeyDown}
          className="h-11 min-w-0 flex-1 bg-transparent pointer-coarse:text-[16px] text-base outline-none"
        />
      </div>
      {listed ? (
        <OptionList
          id={listId}
          label={label}
          options={options.map((option) => ({ ...option, pick: () => close(option) }))}
          highlight={highlight}
        />
      ) : (
        <p role="status" className="px-3 py-6 text-center text-muted">
          {note}
        </p>
      )}
    </>
  );
}
