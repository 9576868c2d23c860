// Stands in for node:module, so that a script cannot put its own hooks ahead of the sandbox's.
export * from "node:module";
export { default } from "node:module";
export const registerHooks = undefined;
