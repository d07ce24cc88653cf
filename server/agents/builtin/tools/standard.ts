import { askUser, skill, todos } from "./conversation";
import { editFile, writeFile } from "./edit";
import { fetchPage } from "./fetch";
import { definition, diagnostics, references } from "./language";
import { readFile, readOutput } from "./read";
import { glob, grep, listFiles } from "./search";
import { bash, jobKill, jobOutput } from "./shell";
import type { Tool } from "./types";

export const standardTools: Tool[] = [
  readFile,
  writeFile,
  editFile,
  listFiles,
  glob,
  grep,
  bash,
  jobOutput,
  jobKill,
  readOutput,
  fetchPage,
  diagnostics,
  definition,
  references,
  todos,
  askUser,
  skill,
];
