export function addWorkflow(_: unknown): void {}
