import { MessageCircleQuestion } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { create } from "zustand";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { Form } from "@/components/ui/form";
import type { Answer } from "@/lib/session/inputs";
import type { Question, QuestionPart, Resolution } from "@/lib/session/types";
import { answerRequest } from "../turn-actions";
import { otherName } from "./message";

interface Draft {
  chosen: string[];
  typed: string;
}

const BLANK: Draft = { chosen: [], typed: "" };

/** Kept outside the card, which unmounts when the person scrolls away to look something up. */
const useDrafts = create<Record<string, Draft>>(() => ({}));

export function QuestionCard({ rowKey, request }: { rowKey: string; request: QuestionPart }): ReactNode {
  return (
    <div className="py-1.5">
      {request.resolution ? (
        <Settled questions={request.questions} resolution={request.resolution} />
      ) : (
        <Open rowKey={rowKey} request={request} />
      )}
    </div>
  );
}

function Open({ rowKey, request }: { rowKey: string; request: QuestionPart }): ReactNode {
  const drafts = useDrafts();
  const [sending, setSending] = useState(false);
  const fields = request.questions.map((question, index) => {
    const key = `${rowKey}/${index}`;
    return { key, question, draft: drafts[key] ?? BLANK };
  });
  const answers = fields.map(({ draft }) => [...draft.chosen, draft.typed.trim()].filter(Boolean));
  const send = async (answer: Answer): Promise<void> => {
    setSending(true);
    await answerRequest(request.id, answer);
    setSending(false);
  };
  return (
    <Form
      aria-label={t("Question from the agent")}
      className="grid grid-cols-1 gap-3 rounded-xl border border-accent/50 bg-raised p-3"
      onSubmit={() => send({ kind: "reply", answers })}
    >
      {fields.map(({ key, question, draft }) => (
        <QuestionField
          key={key}
          question={question}
          draft={draft}
          onChange={(next) => useDrafts.setState({ [key]: next })}
        />
      ))}
      <div className="flex gap-1.5">
        <Button
          needs="talk"
          type="submit"
          variant="primary"
          disabled={sending || answers.some(({ length }) => length === 0)}
        >
          {t("Answer")}
        </Button>
        <Button needs="talk" variant="ghost" disabled={sending} onClick={() => send({ kind: "reject" })}>
          {t("Skip")}
        </Button>
      </div>
    </Form>
  );
}

interface QuestionFieldProps {
  question: Question;
  draft: Draft;
  onChange(draft: Draft): void;
}

function QuestionField({ question: { prompt, options, multiple }, draft, onChange }: QuestionFieldProps): ReactNode {
  const name = useId();
  const choose = (option: string, on: boolean): void => {
    const others = draft.chosen.filter((chosen) => chosen !== option);
    onChange(multiple ? { ...draft, chosen: on ? [...others, option] : others } : { chosen: [option], typed: "" });
  };
  const ownAnswer = options.length > 0 ? t("Something else") : t("Your answer");
  return (
    <fieldset className="grid min-w-0 gap-1.5">
      <legend className="wrap-anywhere mb-2 flex gap-2 whitespace-pre-wrap font-medium">
        <MessageCircleQuestion className="mt-px size-4 shrink-0 text-accent" aria-hidden />
        {prompt}
      </legend>
      {[...new Set(options)].map((option) => (
        <label
          key={option}
          className="wrap-anywhere flex cursor-pointer gap-2 rounded-md border px-2.5 py-1.5 hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft"
        >
          <input
            type={multiple ? "checkbox" : "radio"}
            name={name}
            checked={draft.chosen.includes(option)}
            onChange={(event) => choose(option, event.target.checked)}
            className="mt-0.5 size-3.5 shrink-0 accent-accent"
          />
          {option}
        </label>
      ))}
      <Input
        aria-label={ownAnswer}
        placeholder={ownAnswer}
        value={draft.typed}
        onChange={(event) => onChange({ chosen: multiple ? draft.chosen : [], typed: event.target.value })}
      />
    </fieldset>
  );
}

function Settled({ questions, resolution }: { questions: Question[]; resolution: Resolution }): ReactNode {
  const answers = resolution !== "cancelled" && resolution.answer.kind === "reply" ? resolution.answer.answers : null;
  const name = resolution === "cancelled" ? null : (otherName(resolution.by) ?? t("you"));
  const settledBy = (who: string) =>
    answers ? t("Answered by {name}", { name: who }) : t("Skipped by {name}", { name: who });
  return (
    <div className="wrap-anywhere grid gap-1.5 rounded-lg border px-3 py-2">
      {questions.map(({ prompt }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: answers belong to questions by position
        <div key={index}>
          <p className="whitespace-pre-wrap text-muted">{prompt}</p>
          {answers && <p className="font-medium">{answers[index]?.join(", ")}</p>}
        </div>
      ))}
      <p className="text-faint text-xs">{name === null ? t("Request cancelled") : settledBy(name)}</p>
    </div>
  );
}
