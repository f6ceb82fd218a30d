// The language and the theme. They are cookies, which unlike other storage hold for any port, and are no secret.

const YEAR_SECONDS = 365 * 86400;

/** @param {'language' | 'theme'} name */
export function preference(name) {
  return new RegExp(`(?:^|; )stile-${name}=([a-z]+)`).exec(document.cookie)?.[1];
}

/**
 * @param {'language' | 'theme'} name
 * @param {string} value
 */
export function prefer(name, value) {
  document.cookie = `stile-${name}=${value}; Max-Age=${YEAR_SECONDS}; Path=/; SameSite=Strict`;
}
