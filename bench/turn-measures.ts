import { openChat } from "@/test/support/chat";
import { connect } from "@/test/support/client";
import { type Reply, startModel } from "@/test/support/model";
import { wheelhouse } from "./products/wheelhouse";
import { type Run, withServer } from "./run";
import { median } from "./stats";

const ROUNDS = 20;

/** The server's own time in turns of the built-in agent, by the turns' recorded starts and ends. */
export async function turns(run: Run): Promise<void> {
  const model = await startModel();
  const launch: typeof wheelhouse.launch = (site) => ({ ...wheelhouse.launch(site), env: model.env });
  await withServer({ ...run, product: { ...wheelhouse, launch } }, async () => {
    const client = connect(run.site.url);
    const { workspaceId }: { workspaceId: string } = await (await client.fetch("/api/me")).json();
    let count = 0;
    /** Each turn is the first of a session, and is undone. */
    async function time(...steps: Reply[]): Promise<number> {
      const message = `turn ${++count}.`;
      model.reply(message, ...steps, "Done");
      const chat = openChat({ ...client, workspaceId }, { mode: "autonomous" });
      const turn = await chat.say(message);
      await chat.undo(turn);
      return (turn.endedAt ?? Number.NaN) - turn.startedAt;
    }
    const write = { tools: [{ name: "write_file", input: { path: "benchmark.txt", content: "Written\n" } }] };
    const commands = (length: number): Reply[] =>
      Array.from({ length }, (_, n) => ({ tools: [{ name: "bash", input: { command: `echo ${n}` } }] }));
    // The first capture stores the whole workspace.
    await time(...commands(1));
    await time(write);
    run.record("A turn that only answers", await median(3, () => time()));
    run.record("A turn that writes one file, with its checkpoint", await median(3, () => time(write)));
    const one = await median(3, () => time(...commands(1)));
    run.record("A turn that runs one command, with its checkpoint", one);
    run.record(
      "Each further round of the shell tool",
      ((await median(3, () => time(...commands(ROUNDS + 1)))) - one) / ROUNDS,
    );
    client.disconnect();
  }).finally(() => model.stop());
}
