/** A chat completions message. */
export interface Message {
  role: string;
  content: string | { text?: string }[] | null;
}

export interface ScriptedReply {
  text: string;
  calls?: { name: string; input: object }[];
}

const FILE = "src/cart.js";
const BUG = "sum + item.price, 0";
const FIX = "sum + item.price * item.quantity, 0";
const ASKS_FOR_FIX = /\b(fix|repair|failing|bug)\b|修/i;
const ADDED_BY_THE_IDE = /<(attachment|wheelhouse-note|conversation_so_far|rules|skills)\b[\s\S]*?<\/\1>/g;
const PLAN = ["Read the cart and its tests", "Fix the subtotal", "Run the tests"];

const LABEL = "> **Scripted demo.** These replies are written in advance. The files, edits and commands are real.";
const OTHERWISE = `${LABEL}

I know one task. Send **Fix the failing test**, and I will read the code, propose an edit for you to approve, and run the tests.

To work on your own code with a real model, run \`npm start -- <folder>\` and paste a key, name a local model server or install an agent.`;

export function reply(messages: Message[]): ScriptedReply {
  const system = textOf(messages[0]);
  const start = messages.findLastIndex(({ role }) => role === "user");
  const asksForFix = ASKS_FOR_FIX.test(textOf(messages[start]).replace(ADDED_BY_THE_IDE, ""));
  if (system.startsWith("You write titles")) return { text: asksForFix ? "Fix the cart subtotal" : "Scripted demo" };
  if (system.startsWith("You summarize")) return { text: "This is a scripted demo about a bug in src/cart.js." };
  if (!asksForFix) return { text: OTHERWISE };

  const turn = messages.slice(start + 1);
  const results = turn.slice(turn.findLastIndex(({ role }) => role === "assistant") + 1).map(textOf);
  return nextStep(results);
}

/** Each step is chosen by what the last one really returned. Its main call comes last. */
function nextStep(results: string[]): ScriptedReply {
  const last = results.at(-1);
  if (last === undefined) {
    const reads = ["test/cart.test.js", FILE].map((path) => ({ name: "read_file", input: { path } }));
    return { text: `${LABEL}\n\nI'll start with the cart and its tests.`, calls: [plan(0), ...reads] };
  }
  if (last.startsWith("Denied")) return { text: "That was not allowed, so I stopped there. Ask again to retry." };

  const passed = /\bpass (\d+)[\s\S]*\bfail 0\b/.exec(last)?.[1];
  if (passed) {
    const text = `All ${passed} tests pass. \`subtotal\` in \`${FILE}:10\` multiplies each price by its quantity.`;
    return { text, calls: [plan(PLAN.length)] };
  }
  if (last === `${PLAN.length} of ${PLAN.length} done.`) {
    return { text: "You can review the change, or undo this turn to put the file back." };
  }

  const runTests = [plan(2), { name: "bash", input: { command: "npm test" } }];
  if (last.startsWith("Changed")) return { text: "Now the tests.", calls: runTests };
  if (last.includes(FIX)) return { text: "The fix is already in place. I'll confirm it.", calls: runTests };
  if (last.includes(BUG)) {
    return {
      text: "`subtotal` adds each price once and ignores the quantity, so three teas cost the same as one.",
      calls: [plan(1), { name: "edit_file", input: { path: FILE, old_string: BUG, new_string: FIX } }],
    };
  }
  return { text: "That result is not in my script, so I have to stop here. A real model would look into it." };
}

function plan(done: number): { name: string; input: object } {
  const statusAt = (at: number): string => (at < done ? "completed" : at === done ? "in_progress" : "pending");
  return { name: "todos", input: { todos: PLAN.map((content, at) => ({ content, status: statusAt(at) })) } };
}

function textOf(message: Message | undefined): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}
