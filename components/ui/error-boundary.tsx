import { CircleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { t } from "@/components/i18n";
import { messageOf } from "@/lib/errors";
import { Button } from "./button";
import { EmptyState, Loading } from "./states";

/** Keeps a pane's loading and crashes to that pane. */
export class Boundary extends Component<{ children: ReactNode }, { error: string | null }> {
  override state: { error: string | null } = { error: null };

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.error === null) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <EmptyState icon={CircleAlert} title={t("This panel failed")} description={this.state.error}>
        <Button onClick={() => location.reload()}>{t("Reload")}</Button>
      </EmptyState>
    );
  }
}
