import agentTypes from "../agent-types/zh.json";
import agents from "../agents/zh.json";
import audit from "../audit/zh.json";
import automation from "../automation/zh.json";
import chat from "../chat/zh.json";
import compare from "../compare/zh.json";
import composer from "../composer/zh.json";
import editor from "../editor/zh.json";
import files from "../files/zh.json";
import git from "../git/zh.json";
import guidance from "../guidance/zh.json";
import languages from "../languages/zh.json";
import mcp from "../mcp/zh.json";
import memory from "../memory/zh.json";
import palette from "../palette/zh.json";
import plugins from "../plugins/zh.json";
import policy from "../policy/zh.json";
import presence from "../presence/zh.json";
import preview from "../preview/zh.json";
import providers from "../providers/zh.json";
import review from "../review/zh.json";
import search from "../search/zh.json";
import session from "../session/zh.json";
import sessions from "../sessions/zh.json";
import settings from "../settings/zh.json";
import shell from "../shell/zh.json";
import store from "../store/zh.json";
import subAgents from "../sub-agents/zh.json";
import team from "../team/zh.json";
import terminal from "../terminal/zh.json";
import ui from "../ui/zh.json";
import usage from "../usage/zh.json";
import workspaces from "../workspaces/zh.json";

export const zh: Record<string, string> = {
  ...automation,
  ...memory,
  ...plugins,
  ...agentTypes,
  ...agents,
  ...audit,
  ...chat,
  ...compare,
  ...composer,
  ...editor,
  ...files,
  ...git,
  ...guidance,
  ...languages,
  ...mcp,
  ...palette,
  ...policy,
  ...presence,
  ...preview,
  ...providers,
  ...review,
  ...search,
  ...session,
  ...sessions,
  ...settings,
  ...shell,
  ...store,
  ...subAgents,
  ...team,
  ...terminal,
  ...ui,
  ...usage,
  ...workspaces,
};
