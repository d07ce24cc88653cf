import copy from "copy-to-clipboard";
import { t } from "@/components/i18n";

/** Works on plain HTTP too. If the browser refuses, the text is offered for copying by hand, and this is false. */
export async function copyText(text: string): Promise<boolean> {
  if (await copy(text)) return true;
  window.prompt(t("Copy this text by hand:"), text);
  return false;
}
