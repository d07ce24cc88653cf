import { z } from "zod";
import {
  nameSchema,
  type SectionEdit,
  sectionEditSchema,
  type Template,
  templateEditSchema,
} from "@/lib/agent-types/templates";
import { AppError } from "@/lib/errors";
import type { Services } from "@/server/services";
import { editing, nothing, reading, rename } from "./catalogue";
import type { Operation } from "./operation";

function templateOf({ agentTypes }: Services, name: string): Template {
  const template = agentTypes.catalogue().templates[name];
  if (!template) throw new AppError("not_found", `There is no template "${name}".`);
  return template;
}

function withSectionChanged({ sections }: Template, name: string, change: Partial<SectionEdit> | null): SectionEdit[] {
  if (!sections.some((section) => section.name === name))
    throw new AppError("not_found", `There is no section "${name}".`);
  return sections.flatMap((section) => (section.name !== name ? section : change ? { ...section, ...change } : []));
}

const TEMPLATES = "Prompt templates";
const templatePath = "/api/prompt-templates/{name}";
const templateName = z.strictObject({ name: nameSchema });

const wholeOperations = [
  reading(
    TEMPLATES,
    { path: "/api/prompt-templates", summary: "List the templates", input: nothing },
    z.object({ templates: z.array(z.string()) }),
    (_, { agentTypes }) => ({
      templates: Object.keys(agentTypes.catalogue().templates),
    }),
  ),
  reading(
    TEMPLATES,
    { path: templatePath, summary: "One template", input: templateName },
    templateEditSchema,
    ({ name }, services) => templateOf(services, name),
  ),
  editing(
    TEMPLATES,
    {
      method: "PUT",
      path: templatePath,
      summary: "Change the fields given, creating the template if need be. sections is the whole list.",
      input: templateEditSchema.extend({ ...templateName.shape, rename }),
    },
    ({ name, rename, ...edit }, editor) => editor.saveTemplate(name, edit, { rename }),
  ),
  editing(
    TEMPLATES,
    { method: "DELETE", path: templatePath, summary: "Delete a template that nothing uses", input: templateName },
    ({ name }, editor) => editor.deleteTemplate(name),
  ),
];

const sectionsPath = "/api/prompt-sections";
const sectionPath = `${sectionsPath}/{name}`;
const inTemplate = z.strictObject({ prompt_type: nameSchema.default("main").describe("The template.") });
const oneSection = inTemplate.extend({ name: nameSchema });
const editedSection = inTemplate.extend(sectionEditSchema.shape);
const { sections: sectionList, template_variables: variableList } = templateEditSchema.required().shape;

/** Those with a fixed path come before the ones that take a name. */
const sectionOperations = [
  reading(
    TEMPLATES,
    { path: sectionsPath, summary: "A template's own sections", input: inTemplate },
    z.object({ sections: sectionList }),
    ({ prompt_type }, services) => ({ sections: templateOf(services, prompt_type).sections }),
  ),
  reading(
    TEMPLATES,
    { path: `${sectionsPath}/config`, summary: "The whole template", input: inTemplate },
    z.object({ config: templateEditSchema }),
    ({ prompt_type }, services) => ({ config: templateOf(services, prompt_type) }),
  ),
  editing(
    TEMPLATES,
    { method: "POST", path: `${sectionsPath}/reload`, summary: "Read the config files again", input: inTemplate },
    (_, __, { agentTypes }) => agentTypes.reload(),
  ),
  editing(
    TEMPLATES,
    {
      method: "PUT",
      path: sectionsPath,
      summary: "Replace the sections",
      input: inTemplate.extend({ sections: sectionList }),
    },
    ({ prompt_type, ...edit }, editor) => editor.changeTemplate(prompt_type, () => edit),
  ),
  editing(
    TEMPLATES,
    {
      method: "PUT",
      path: `${sectionsPath}/template-variables`,
      summary: "Replace the variables",
      input: inTemplate.extend({ template_variables: variableList }),
    },
    ({ prompt_type, ...edit }, editor) => editor.changeTemplate(prompt_type, () => edit),
  ),
  editing(
    TEMPLATES,
    { method: "POST", path: sectionsPath, summary: "Add a section, keeping the others", input: editedSection },
    ({ prompt_type, ...section }, editor) =>
      editor.changeTemplate(prompt_type, ({ sections }) => ({ sections: [...sections, section] })),
  ),
  editing(
    TEMPLATES,
    { method: "PUT", path: sectionPath, summary: "Change the fields given", input: editedSection },
    ({ prompt_type, name, ...change }, editor) =>
      editor.changeTemplate(prompt_type, (template) => ({ sections: withSectionChanged(template, name, change) })),
  ),
  editing(
    TEMPLATES,
    {
      method: "POST",
      path: `${sectionPath}/rename`,
      summary: "Rename a section",
      input: oneSection.extend({ new_name: nameSchema }),
    },
    ({ prompt_type, name, new_name }, editor) =>
      editor.changeTemplate(prompt_type, (template) => ({
        sections: withSectionChanged(template, name, { name: new_name }),
      })),
  ),
  editing(
    TEMPLATES,
    {
      method: "DELETE",
      path: sectionPath,
      summary: "Delete a section. A shipped one is switched off.",
      input: oneSection,
    },
    ({ prompt_type, name }, editor) =>
      editor.changeTemplate(prompt_type, (template) => ({ sections: withSectionChanged(template, name, null) })),
  ),
];

export const templateOperations: Operation[] = [...wholeOperations, ...sectionOperations];
