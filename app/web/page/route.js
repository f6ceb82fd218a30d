// The address's fragment says what is shown, so that Back and a reload work.
import { query } from './api.js';

/** @typedef {Record<string, string | number | undefined>} Params */

/**
 * @param {string} view
 * @param {Params} params
 */
export function link(view, params = {}) {
  const rest = query(params);
  return rest ? `#/${view}?${rest}` : `#/${view}`;
}

export function currentRoute() {
  const [, view = '', rest = ''] = /^#\/([a-z]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, params: new URLSearchParams(rest) };
}

/** The code in the address, which is taken out of it. */
export function takeCode() {
  const [, code] = /^#code=(\w*)$/.exec(location.hash) ?? [];
  if (code !== undefined) history.replaceState(null, '', '/');
  return code;
}
