import { CaseSensitive, ChevronDown, ChevronRight, Regex, ReplaceAll, WholeWord } from "lucide-react";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { can } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { isComposing, isMac } from "@/components/ui/keys";
import { useSearchFocusWanted, useSearchForm } from "./form";
import { replaceAll, useCanReplace } from "./replace";
import { search, useResults } from "./results";

/** On a Mac, Option with a letter types a character, which someone may be searching for. */
const ALT_TOGGLES = !isMac();

const TOGGLES = [
  { field: "caseSensitive", icon: CaseSensitive, label: t("Match case"), code: "KeyC" },
  { field: "wholeWord", icon: WholeWord, label: t("Match whole word"), code: "KeyW" },
  { field: "regex", icon: Regex, label: t("Use regular expression"), code: "KeyR" },
] as const;

export function SearchFields({ onLeaveDown }: { onLeaveDown(): void }): ReactNode {
  const form = useSearchForm();
  const canReplace = useCanReplace();
  const invalid = useResults(({ error }) => error !== null);
  const box = useRef<HTMLInputElement>(null);

  const focusWanted = useSearchFocusWanted();
  useLayoutEffect(() => {
    if (!focusWanted) return;
    useSearchFocusWanted.setState(false, true);
    box.current?.focus();
    box.current?.select();
  }, [focusWanted]);

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    const toggle = ALT_TOGGLES && event.altKey && !event.ctrlKey && TOGGLES.find(({ code }) => code === event.code);
    if (toggle) useSearchForm.setState({ [toggle.field]: !form[toggle.field] });
    else if (event.key === "ArrowDown") onLeaveDown();
    else if (event.key !== "Enter") return;
    else if (!event.altKey) search();
    else if (canReplace) void replaceAll();
    event.preventDefault();
  }

  const bind = (field: "pattern" | "replacement" | "include" | "exclude", label: string): ComponentProps<"input"> => ({
    "aria-label": label,
    placeholder: label,
    autoCapitalize: "off",
    value: form[field],
    onChange: (event) => useSearchForm.setState({ [field]: event.target.value }),
    onKeyDown,
  });

  return (
    <search className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-0.5 gap-y-1.5 pr-2.5 pb-2 pl-1">
      <IconButton
        size="sm"
        icon={form.replacing ? ChevronDown : ChevronRight}
        disabled={!can("edit")}
        label={t("Toggle replace")}
        aria-expanded={form.replacing}
        onClick={() => useSearchForm.setState({ replacing: !form.replacing })}
      />
      <div className="relative">
        <Input
          ref={box}
          {...bind("pattern", t("Search"))}
          autoFocus={form.pattern === ""}
          aria-invalid={invalid}
          className="pr-20 aria-invalid:border-danger aria-invalid:outline-danger"
        />
        <div className="absolute top-1 right-1 flex">
          {TOGGLES.map(({ field, icon, label, code }) => (
            <IconButton
              key={field}
              size="sm"
              icon={icon}
              label={label}
              keys={ALT_TOGGLES ? `Alt+${code}` : undefined}
              pressed={form[field]}
              onClick={() => useSearchForm.setState({ [field]: !form[field] })}
            />
          ))}
        </div>
      </div>
      {form.replacing && (
        <div className="relative col-start-2">
          <Input {...bind("replacement", t("Replace"))} className="pr-8" />
          <IconButton
            size="sm"
            icon={ReplaceAll}
            label={t("Replace all")}
            keys="$mod+Alt+Enter"
            disabled={!canReplace}
            onClick={replaceAll}
            className="absolute top-1 right-1"
          />
        </div>
      )}
      {form.filtering && (
        <>
          <Input
            {...bind("include", t("Files to include"))}
            placeholder={t("Include: src, *.ts")}
            className="col-start-2"
          />
          <Input
            {...bind("exclude", t("Files to exclude"))}
            placeholder={t("Exclude: docs, *.test.ts")}
            className="col-start-2"
          />
        </>
      )}
    </search>
  );
}
