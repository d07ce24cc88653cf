import { names, requireKnown } from "./options";
import type { Call, Validator } from "./types";

function always(programs: string, level: "deny" | "risky", reason: string): Validator {
  return { programs: names(programs), check: (call) => call.report(level, reason.replace("%", call.program)) };
}

function kill(call: Call): void {
  const args = call.args.map(({ text }) => text);
  if (args[0] === "-l" || (args[0] === "-0" && args.length === 2)) return;
  const signal = args[0] === "-s" || args[0] === "-n" ? 2 : args[0]?.startsWith("-") && args.length > 1 ? 1 : 0;
  const targets = call.args.slice(signal).filter(({ text }) => text !== "--");
  const vital = [-1, 0, 1, process.pid, -process.pid, process.ppid];
  if (targets.some(({ text }) => vital.includes(Number(text)) || text === "$PPID")) {
    call.report("deny", "This would end Wheelhouse or every process of the user.");
  } else if (targets.every(({ text }) => /^(%\d*|"?\$!"?)$/.test(text))) {
    call.report("run", "This ends a job that the same shell started.");
  } else if (requireKnown(call, targets)) {
    call.report("risky", "The process may not be one that the agent started.", "none");
  }
}

function killByName(call: Call): void {
  const patterns = call.args.map(({ text }) => text).filter((text) => !text.startsWith("-"));
  if (
    patterns.length === 0 ||
    patterns.some((text) => /^(\.?\*?|node(js)?|(ba|z)?sh|sshd|systemd|init)$|wheelhouse/i.test(text))
  ) {
    call.report("deny", "This would end Wheelhouse or the user's own processes.");
  } else {
    call.report("risky", `${call.program} ends every process with a matching name, whoever started it.`);
  }
}

async function transferOverNetwork(call: Call): Promise<void> {
  call.report("risky", `${call.program} uses the network, and can send files away.`);
  await call.touch(
    "use",
    call.args.flatMap((arg) => (/^(\w+=)?@/.test(arg.text) ? { ...arg, text: arg.text.replace(/^.*?@/, "") } : [])),
  );
}

export const systemValidators: Validator[] = [
  always("sudo sudoedit doas su pkexec runuser chroot nsenter", "deny", "Agents may not gain other rights with %."),
  always(
    "mkfs mke2fs mkswap fdisk sfdisk parted wipefs blkdiscard mount umount swapoff",
    "deny",
    "Agents may not change disks with %.",
  ),
  always(
    "shutdown reboot halt poweroff init telinit killall5 insmod rmmod modprobe iptables nft useradd userdel usermod passwd chpasswd visudo",
    "deny",
    "Agents may not administer the machine with %.",
  ),
  always("crontab at systemctl launchctl service", "risky", "% affects programs that outlive the session."),
  always("alias enable hash shopt", "risky", "% changes what other commands mean."),
  always(
    "claude gemini qwen codex opencode wheelhouse",
    "risky",
    "% would start an agent that this guard does not see.",
  ),
  { programs: ["kill"], check: kill },
  { programs: ["pkill", "killall"], check: killByName },
  { programs: names("curl wget ssh scp sftp rsync nc ncat netcat socat telnet ftp"), check: transferOverNetwork },
];
