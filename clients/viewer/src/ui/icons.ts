/** Line drawings on a square of 24. */

const PATHS = {
  sword: 'M20 4v4L10 17l-3-3 9-10zM5 12l7 7M8 16l-4 4',
  arrow: 'M4 20 20 4M14 4h6v6M4 16h4v4M7 13h4v4',
  bomb: 'M16 14a6 6 0 1 1-12 0 6 6 0 0 1 12 0M14.5 9.5 17 7M19 2.5v1M21.5 5h-1M21 8l-.5-.5M16 3l.5.5',
  burst: 'M15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0M12 2v4M12 18v4M2 12h4M18 12h4M5 5l2.5 2.5M16.5 16.5 19 19M19 5l-2.5 2.5M7.5 16.5 5 19',
  pointer: 'M4 12h16M13 5l7 7-7 7',
  eye: 'M2 12q10-14 20 0-10 14-20 0M15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0',
  layers: 'M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5',
  pencil: 'M4 20l1-5L16 4l4 4L9 19zM14 6l4 4',
  person: 'M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21q1-6 8-6t8 6',
  question: 'M8 8a4 4 0 1 1 6 3.5q-2 1-2 3.5M12 19.5v.5',
};

export type IconName = keyof typeof PATHS;

const SVG = 'http://www.w3.org/2000/svg';

export function icon(name: IconName): SVGElement {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', PATHS[name]);
  return svg;
}
