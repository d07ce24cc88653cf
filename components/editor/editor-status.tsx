import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Menu } from "@/components/ui/menu";
import { StatusItem } from "@/components/ui/sections";
import { ENCODINGS } from "@/lib/text/encodings";
import { EncodingMenu } from "./encoding-menu";
import { loadedMonaco } from "./monaco";
import { runEditorAction } from "./open";
import { useActiveEditor, useDocument } from "./state";

const TRIGGER = "h-full whitespace-nowrap px-2 hover:bg-hover hover:text-fg";

export function EditorStatus(): ReactNode {
  const active = useActiveEditor();
  const status = useDocument(active?.path ?? null)?.status;
  if (!active || !status) return null;
  const { editor, path, line, column, selected, language, tabSize, insertSpaces } = active;
  const indent = (label: string, spaces: boolean, size: number) => ({
    label,
    checked: spaces === insertSpaces && size === tabSize,
    run: () => editor.getModel()?.updateOptions({ insertSpaces: spaces, tabSize: size, indentSize: size }),
  });
  return (
    <>
      <StatusItem label={t("Go to Line")} onClick={() => runEditorAction("editor.action.gotoLine")}>
        {t("Ln {line}, Col {column}", { line, column })}
        {selected > 0 && ` ${t("({count} selected)", { count: selected })}`}
      </StatusItem>
      <Menu
        align="end"
        items={() => [
          { heading: t("Indent new lines with") },
          ...[2, 4, 8].map((size) => indent(t("Spaces: {size}", { size }), true, size)),
          ...[2, 4, 8].map((size) => indent(t("Tab size: {size}", { size }), false, size)),
        ]}
      >
        <button type="button" className={TRIGGER}>
          {insertSpaces ? t("Spaces: {size}", { size: tabSize }) : t("Tab size: {size}", { size: tabSize })}
        </button>
      </Menu>
      <EncodingMenu path={path}>
        <button type="button" title={t("Reopen with encoding")} className={TRIGGER}>
          {status.bom ? t("{encoding} with BOM", { encoding: ENCODINGS[status.encoding] }) : ENCODINGS[status.encoding]}
        </button>
      </EncodingMenu>
      <span title={t("Each line keeps its ending when the file is saved")} className="whitespace-nowrap px-2">
        {status.endings === "mixed" ? t("Mixed endings") : status.endings}
      </span>
      <Menu
        align="end"
        items={() =>
          loadedMonaco()
            .languages.getLanguages()
            .map(({ id, aliases }) => ({ id, label: aliases?.[0] ?? id }))
            .sort((a, b) => a.label.localeCompare(b.label))
            .map(({ id, label }) => ({
              label,
              checked: label === language,
              run() {
                const model = editor.getModel();
                if (model) loadedMonaco().editor.setModelLanguage(model, id);
              },
            }))
        }
      >
        <button type="button" title={t("Change language")} className={TRIGGER}>
          {language}
        </button>
      </Menu>
    </>
  );
}
