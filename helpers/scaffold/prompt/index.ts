export { type Customization, readCustomization } from "./customization.ts";
export { readPrompt } from "./read.ts";
export { renderDocuments } from "./render.ts";
export { METHODS, type Method, type PromptSettings } from "./settings.ts";
export { promptProblems, unfilledPlaceholders } from "./verify.ts";
