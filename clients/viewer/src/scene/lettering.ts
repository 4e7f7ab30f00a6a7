import { TextStyle } from 'pixi.js';

/** For words over the map. They are white, to be tinted. */
export const LETTERING = new TextStyle({
  fontFamily: ['system-ui', 'sans-serif'],
  fontSize: 12,
  fontWeight: '600',
  fill: 0xffffff,
  stroke: { color: 0x101018, width: 3, join: 'round' },
});
