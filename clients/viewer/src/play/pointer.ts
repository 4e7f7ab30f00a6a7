/** The mouse or a finger on the map: clicks, drags and the wheel, for whichever mode is on. */
import type { Point } from 'tileward';

import type { Editor } from '../editor/editor.js';
import type { Scene } from '../scene/index.js';
import type { Combat } from './combat.js';
import type { Pilot } from './pilot.js';
import { distance } from './targets.js';

/** A press that strays further than this is a drag. */
const CLICK_PIXELS = 5;
/** The wheel's travel that doubles the zoom. */
const DOUBLING_PIXELS = 400;
const LINE_PIXELS = 33;

interface Parts {
  scene: Scene;
  pilot: Pilot;
  combat: Combat;
  editor: Editor;
}

export function listenToPointer(stage: HTMLElement, { scene, pilot, combat, editor }: Parts): void {
  let press: { last: Point; dragging: boolean; painting: boolean } | undefined;
  // The stage fills the window.
  const placeOf = (event: MouseEvent): Point => ({ x: event.clientX, y: event.clientY });

  function hover(place: Point | undefined): void {
    combat.pointer = editor.pointer = place;
    if (editor.open) stage.dataset.over = 'cell';
    else if (place && scene.entityAt(place) !== undefined) stage.dataset.over = 'entity';
    else stage.dataset.over = pilot.free ? 'view' : 'ground';
  }

  /** Any button but the first ignores entities, which is the way to walk into a crowd. */
  function click(place: Point, button: number): void {
    const entity = button === 0 ? scene.entityAt(place) : undefined;
    if (entity !== undefined) {
      combat.choose(entity);
      if (pilot.free) scene.camera.follow(entity);
    } else if (!pilot.free) {
      void pilot.go(scene.toWorld(place));
    }
  }

  stage.addEventListener('pointerdown', (event) => {
    if (!event.isPrimary) return;
    stage.setPointerCapture(event.pointerId);
    press = { last: placeOf(event), dragging: false, painting: editor.open && event.button === 0 };
    if (press.painting) editor.begin(press.last, event.altKey);
  });
  stage.addEventListener('pointermove', (event) => {
    if (!event.isPrimary) return;
    const place = placeOf(event);
    hover(place);
    if (press?.painting) {
      editor.drag(place);
    } else if (press && pilot.free && (press.dragging || distance(place, press.last) > CLICK_PIXELS)) {
      scene.camera.pan(press.last.x - place.x, press.last.y - place.y);
      press = { ...press, last: place, dragging: true };
    }
  });
  stage.addEventListener('pointerup', (event) => {
    if (!event.isPrimary) return;
    if (press && !press.dragging && !press.painting) click(placeOf(event), event.button);
    press = undefined;
  });
  stage.addEventListener('pointercancel', () => (press = undefined));
  stage.addEventListener('pointerleave', () => hover(undefined));
  stage.addEventListener('contextmenu', (event) => event.preventDefault());
  stage.addEventListener('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
    scene.camera.zoomBy(2 ** (-pixels / DOUBLING_PIXELS), placeOf(event));
  }, { passive: false });
}
