const SHAPES = {
  question: 'M4 5h16v11h-9l-4 4v-4H4zM12 8v3M12 13.4v.1',
  timeline: 'M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M12 7v5l3 2',
  layers: 'M12 4l9 5-9 5-9-5zM3 14l9 5 9-5',
  settings: 'M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  cross: 'M6.5 6.5l11 11M17.5 6.5l-11 11',
  warning: 'M12 4l9 16H3zM12 10v4M12 17v.1',
  dot: 'M12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6M12 11.5v1',
  pencil: 'M5 19l1-4L16 5l3 3L9 18zM14 7l3 3',
  undo: 'M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3',
  redo: 'M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3',
  folder: 'M3 6h6l2 2.5h10V19H3z',
  back: 'M14.5 6l-6 6 6 6',
  next: 'M9.5 6l6 6-6 6',
  lock: 'M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13M15.5 15.5L20 20',
  bell: 'M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10.5 20h3',
  shield: 'M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6zM9 12l2.2 2.2L15 10',
};

const SVG = 'http://www.w3.org/2000/svg';

/** @typedef {keyof typeof SHAPES} IconName */

/** @param {IconName} name */
export function icon(name) {
  const picture = document.createElementNS(SVG, 'svg');
  const path = document.createElementNS(SVG, 'path');
  picture.setAttribute('viewBox', '0 0 24 24');
  picture.setAttribute('class', `icon icon-${name}`);
  picture.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', SHAPES[name]);
  picture.append(path);
  return picture;
}
