// The client's entry point. index.d.ts has its types, and docs/client.md its manual.
export { diff, undo } from './history.js';
export { StileError } from './program.js';
export { run } from './run.js';
