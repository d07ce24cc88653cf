import { databaseValidators } from "./databases";
import { dockerValidator } from "./docker";
import { fileValidators } from "./files";
import { gitValidator } from "./git";
import { launcherValidators } from "./launchers";
import { nodePackageValidators } from "./node-packages";
import { readerValidators } from "./readers";
import { systemValidators } from "./system";
import { toolchainValidators } from "./toolchains";
import type { Validator } from "./types";

export const shippedValidators: Validator[] = [
  ...launcherValidators,
  ...readerValidators,
  ...fileValidators,
  ...systemValidators,
  ...databaseValidators,
  ...nodePackageValidators,
  ...toolchainValidators,
  dockerValidator,
  gitValidator,
];
