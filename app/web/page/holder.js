/**
 * Holds one thing at a time, and makes it anew when what it is about changes.
 * @template About, Thing
 * @param {(about: About, signal: AbortSignal) => Thing} make
 * @param {AbortSignal} signal
 */
export function holder(make, signal) {
  let key = '';
  let controller = new AbortController();
  const held = {
    /** @type {Thing | undefined} */
    thing: undefined,
    /** @param {About} about */
    take(about) {
      if (JSON.stringify(about) === key) return undefined;
      key = JSON.stringify(about);
      controller.abort();
      controller = new AbortController();
      held.thing = make(about, controller.signal);
      return held.thing;
    },
  };
  signal.addEventListener('abort', () => controller.abort());
  return held;
}
