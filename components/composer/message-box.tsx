import clsx from "clsx";
import {
  type ChangeEvent,
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { t } from "@/components/i18n";
import { OptionList, optionId, useHighlight } from "@/components/palette/option-list";
import { noteTyping } from "@/components/presence/store";
import { warmSession } from "@/components/session/store";
import { isComposing, isSubmitKey } from "@/components/ui/keys";
import { POPUP } from "@/components/ui/menu";
import { draftConfig } from "./config";
import { cancelRetry, getDraft, updateDraft, useDraft, useFocusWanted } from "./draft";
import { recallInput } from "./history";
import { sendDraft } from "./send";
import { type Trigger, triggerAt, useSuggestions } from "./suggestions";
import { uploadFiles } from "./uploads";

/** Shared by the box and its sizer, so that both wrap alike. iOS zooms in on text under 16 px. */
const TEXT =
  "wrap-anywhere col-start-1 row-start-1 whitespace-pre-wrap px-3 pt-2.5 pb-1 pointer-coarse:text-[16px] text-base leading-normal [scrollbar-gutter:stable]";
/** Enough to fill the box at its tallest. */
const SIZER_CHARS = 2500;

export function MessageBox({ draftKey, placeholder }: { draftKey: string; placeholder: string }): ReactNode {
  const text = useDraft(draftKey, (draft) => draft.text);
  const box = useRef<HTMLTextAreaElement>(null);
  const sizer = useRef<HTMLDivElement>(null);
  const listId = useId();
  // It holds only while the text is what it was found in. A send, a recall or another session ends it.
  const [typed, setTyped] = useState<{ trigger: Trigger; text: string } | null>(null);
  const trigger = typed?.text === text ? typed.trigger : null;
  const { options, catchUp, completeKey } = useSuggestions(draftKey, trigger, insert);
  const highlight = useHighlight(trigger?.query, options.length);

  const focusWanted = useFocusWanted();
  useLayoutEffect(() => {
    if (!focusWanted) return;
    useFocusWanted.setState(false, true);
    const wasFocused = document.activeElement === box.current;
    box.current?.focus();
    if (!wasFocused) moveCaret(box.current);
  }, [focusWanted]);

  function insert(inserted: string): void {
    if (!trigger) return;
    const rest = text.slice(trigger.end).replace(/^ /, "");
    flushSync(() => updateDraft(draftKey, { text: text.slice(0, trigger.start) + inserted + rest }));
    moveCaret(box.current, trigger.start + inserted.length);
  }

  function onChange({ currentTarget: { value, selectionStart }, nativeEvent }: ChangeEvent<HTMLTextAreaElement>): void {
    updateDraft(draftKey, { text: value });
    noteTyping(value);
    const found = trigger || isKeystroke(nativeEvent) ? triggerAt(value, selectionStart) : null;
    setTyped(found && { trigger: found, text: value });
    if (value) warmSession(draftConfig());
  }

  /** Picks the highlighted suggestion. Typing can be ahead of the list, which must then catch up first. */
  async function complete(orSend: boolean): Promise<void> {
    const option = catchUp ? (await catchUp().catch(() => []))[0] : options[highlight.index];
    if (getDraft(draftKey).text !== text) return;
    setTyped(null);
    if (orSend && (!option || option.key === completeKey)) await sendDraft();
    else option?.pick();
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (isComposing(event) || event.shiftKey || event.altKey || highlight.onKeyDown(event)) return;
    if (isSubmitKey(event)) {
      event.preventDefault();
      void complete(true);
    } else if ((event.key === "Tab" || event.key === "Enter") && options.length > 0) {
      event.preventDefault();
      void complete(false);
    } else if (event.key === "Escape") {
      if (options.length === 0) cancelRetry(draftKey);
      setTyped(null);
    } else if ((event.key === "ArrowUp" || event.key === "ArrowDown") && !event.ctrlKey && !event.metaKey) {
      const up = event.key === "ArrowUp";
      if (!isOnEdgeLine(event.currentTarget, sizer.current, up)) return;
      if (!flushSync(() => recallInput(draftKey, up ? 1 : -1))) return;
      event.preventDefault();
      moveCaret(box.current);
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const files = [...event.clipboardData.files];
    if (files.length === 0 || isTextWithPicture(event.clipboardData)) return;
    event.preventDefault();
    uploadFiles(draftKey, files);
  }

  const open = options.length > 0;
  return (
    <>
      {open && (
        <OptionList
          id={listId}
          label={trigger?.kind === "command" ? t("Commands") : t("Files and folders")}
          options={options}
          highlight={highlight}
          className={clsx(POPUP, "absolute inset-x-0 bottom-full mb-1.5 max-h-[min(16rem,35dvh)]")}
        />
      )}
      <div className="grid min-h-14 grid-cols-1">
        {/* Gives the box its height. */}
        <div
          ref={sizer}
          aria-hidden
          className={clsx(TEXT, "invisible max-h-[min(20rem,35dvh)] overflow-hidden")}
        >{`${text.slice(0, SIZER_CHARS)} `}</div>
        <textarea
          ref={box}
          rows={1}
          value={text}
          placeholder={placeholder}
          aria-label={t("Message")}
          aria-autocomplete="list"
          aria-controls={open ? listId : undefined}
          aria-activedescendant={open ? optionId(listId, highlight.index) : undefined}
          onChange={onChange}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          onSelect={({ currentTarget: { value, selectionEnd } }) =>
            setTyped((was) => (was?.text === value && was.trigger.end !== selectionEnd ? null : was))
          }
          onBlur={() => setTyped(null)}
          className={clsx(TEXT, "resize-none bg-transparent outline-none")}
        />
      </div>
    </>
  );
}

function moveCaret(box: HTMLTextAreaElement | null, position = box?.value.length ?? 0): void {
  box?.setSelectionRange(position, position);
}

/** Pasted text such as `npm i @types/node` opens no list, so Enter sends it as it is. */
function isKeystroke(event: Event): boolean {
  if (!(event instanceof InputEvent)) return false;
  return (
    event.isComposing ||
    event.inputType === "deleteContentBackward" ||
    (event.inputType === "insertText" && event.data?.length === 1)
  );
}

/** Spreadsheets and word processors copy a picture of the text along with the text. */
function isTextWithPicture(clipboard: DataTransfer): boolean {
  const text = clipboard.getData("text/plain").trim();
  const namesFile = [...clipboard.files].some(({ name }) => text.includes(name));
  return text !== "" && !namesFile && !/^(https?|file):\S+$/.test(text);
}

/** Whether the caret is on the first or last line as the person sees them, wrapped. */
function isOnEdgeLine(box: HTMLTextAreaElement, sizer: HTMLElement | null, first: boolean): boolean {
  const { selectionStart: caret, selectionEnd, value } = box;
  const [before, after] = [value.slice(0, caret), value.slice(caret)];
  if (!sizer || caret !== selectionEnd || (first ? before : after).includes("\n")) return false;

  // A textarea does not say where it wraps, so the caret's paragraph is laid out again beside it.
  const lead = before.slice(before.lastIndexOf("\n") + 1);
  const paragraph = new Text(`${lead}${after.split("\n", 1)[0]} `);
  const copy = sizer.cloneNode() as HTMLElement;
  copy.append(paragraph);
  sizer.after(copy);
  const topOf = (offset: number): number => {
    const range = new Range();
    range.setStart(paragraph, offset);
    range.setEnd(paragraph, offset + 1);
    return range.getBoundingClientRect().top;
  };
  const distance = Math.abs(topOf(lead.length) - topOf(first ? 0 : paragraph.length - 1));
  copy.remove();
  // Characters from another font sit a few pixels higher or lower on the same line.
  return distance < 8;
}
