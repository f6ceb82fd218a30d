// Tells an element when it comes near the visible part of its pane, so that long lists make only what is looked at.

/** @type {WeakMap<Element, IntersectionObserver>} */
const observers = new WeakMap();

/** @type {WeakMap<Element, (isNear: boolean) => void>} */
const listeners = new WeakMap();

/** @param {Element} pane */
function observerOf(pane) {
  let observer = observers.get(pane);
  if (!observer) {
    observer = new IntersectionObserver(
      (entries) => entries.forEach((entry) => listeners.get(entry.target)?.(entry.isIntersecting)),
      { root: pane, rootMargin: '1500px 0px' },
    );
    observers.set(pane, observer);
  }
  return observer;
}

/**
 * The element has to be in a `.scroller` by the end of the present task.
 * @param {Element} element
 * @param {(isNear: boolean) => void} listener
 */
export function watchNearness(element, listener) {
  listeners.set(element, listener);
  queueMicrotask(() => {
    const pane = element.closest('.scroller');
    if (pane) observerOf(pane).observe(element);
  });
}
