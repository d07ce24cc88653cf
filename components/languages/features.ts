import { api } from "@/components/api/client";
import { loadedMonaco } from "@/components/editor/monaco";
import { reportError } from "@/components/ui/toast";
import { registerCompletion } from "./completion";
import { registerMarkers } from "./markers";
import { registerNavigation } from "./navigation";
import { askQuietly, FILES, targetOf, toDocumentation, toEdit, toMarkdown, toRange } from "./protocol";

/** Connects Monaco to the language servers. The editor calls it once, after Monaco has loaded. */
export function registerLanguageFeatures(): void {
  const monaco = loadedMonaco();
  registerMarkers(monaco);
  registerCompletion(monaco);
  registerNavigation(monaco);

  monaco.languages.registerHoverProvider(FILES, {
    async provideHover(model, position) {
      const hover = await askQuietly(model, position, (target) => api.languages.hover.query(target));
      return hover && { contents: [hover.contents].flat().map(toMarkdown), range: hover.range && toRange(hover.range) };
    },
  });

  monaco.languages.registerSignatureHelpProvider(FILES, {
    signatureHelpTriggerCharacters: ["(", ","],
    signatureHelpRetriggerCharacters: [")"],
    async provideSignatureHelp(model, position) {
      const help = await askQuietly(model, position, (target) => api.languages.signatures.query(target));
      if (!help) return null;
      const signatures = help.signatures.map(({ label, documentation, activeParameter, parameters = [] }) => ({
        label,
        documentation: toDocumentation(documentation),
        activeParameter: activeParameter ?? undefined,
        parameters: parameters.map((parameter) => ({
          label: parameter.label,
          documentation: toDocumentation(parameter.documentation),
        })),
      }));
      return {
        value: { signatures, activeSignature: help.activeSignature ?? 0, activeParameter: help.activeParameter ?? 0 },
        dispose() {},
      };
    },
  });

  monaco.languages.registerDocumentFormattingEditProvider(FILES, {
    async provideDocumentFormattingEdits(model, { tabSize, insertSpaces }) {
      const target = await targetOf(model);
      const edits =
        target &&
        (await api.languages.format.query({ ...target, options: { tabSize, insertSpaces } }).catch(reportError));
      return edits ? edits.map(toEdit) : [];
    },
  });
}
