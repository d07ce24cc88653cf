import type { ReactNode } from "react";
import { can } from "@/components/api/boot";
import { ProfileSection } from "./profile-section";
import { RulesSection } from "./rules-section";
import { StacksSection } from "./stacks-section";
import { TryCommand } from "./try-command";

export function PolicySettings(): ReactNode {
  return (
    <>
      <TryCommand />
      <RulesSection />
      <StacksSection />
      {can("admin") && <ProfileSection />}
    </>
  );
}
