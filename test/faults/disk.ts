import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmdirSync, rmSync, statfsSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const DISK_BYTES = 256 * 2 ** 20;
const DISK_VARIABLE = "FAULTS_DISK";

/**
 * Runs this script again with a small disk in memory, loopback as its only network and a process table of its own,
 * all of which go when it ends. Returns the disk's folder, in that second run only.
 */
export function enterNamespaces(): string {
  if (process.env[DISK_VARIABLE]) return process.env[DISK_VARIABLE];
  const disk = mkdtempSync(join(tmpdir(), "wheelhouse-disk-"));
  const args = [
    // PostgreSQL does not run as root.
    ["--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-pid", "--unshare-net", "--die-with-parent"],
    ["--bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ["--size", String(DISK_BYTES), "--tmpfs", disk, "--setenv", DISK_VARIABLE, disk],
    [process.execPath, ...process.execArgv, ...process.argv.slice(1)],
  ];
  const { status, error } = spawnSync("bwrap", args.flat(), { stdio: "inherit" });
  rmdirSync(disk);
  if (error) throw new Error("The fault run needs Linux and bubblewrap.", { cause: error });
  process.exit(status ?? 1);
}

/** Takes every free byte, and whatever comes free later, until the function returned is called. */
export function fillDisk(disk: string): () => void {
  const { blocks, bsize } = statfsSync(disk);
  if (blocks * bsize !== DISK_BYTES) throw new Error(`${disk} is not the run's own disk.`);
  const ballast = join(disk, "ballast");
  const file = openSync(ballast, "w");
  const block = Buffer.alloc(2 ** 20);
  function fill(): void {
    try {
      for (;;) writeSync(file, block);
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    }
  }
  fill();
  const refilling = setInterval(fill, 10);
  return () => {
    clearInterval(refilling);
    closeSync(file);
    rmSync(ballast);
  };
}
