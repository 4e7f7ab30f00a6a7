/** The mouse or fingers on the map: clicks, drags, pinches and the wheel, for whichever mode is on. */
import type { Client, Point } from 'tileward';

import type { Editor } from './editor/editor.js';
import { MARCH, type Target } from './play/actions.js';
import type { Combat } from './play/combat.js';
import { canMarch, type Orders } from './play/orders.js';
import type { Pilot } from './play/pilot.js';
import { distance } from './play/targets.js';
import type { Scene } from './scene/index.js';
import type { Menu } from './ui/menu.js';

/** A press that strays further than this is a drag. */
const CLICK_PIXELS = 5;
/** The wheel's travel that doubles the zoom. */
const DOUBLING_PIXELS = 400;
const LINE_PIXELS = 33;

interface Parts {
  client: Client;
  scene: Scene;
  pilot: Pilot;
  combat: Combat;
  editor: Editor;
  orders: Orders;
  menu: Menu;
}

/** `entity` may be known only as a landmark. */
function targetOf({ world }: Client, entity: number): (Target & { position: Point }) | undefined {
  return world.find(entity) ?? [...world.summaries()].flatMap(({ landmarks }) => landmarks).find(({ id }) => id === entity);
}

/** Any button but the first ignores entities, which is the way to walk or march into a crowd. */
function click({ client, scene, pilot, combat, orders, menu }: Parts, place: Point, button: number): void {
  const entity = button === 0 ? scene.entityAt(place) : undefined;
  const holding = client.world.holdings.get(entity ?? 0);
  const wasOpen = menu.spot !== undefined;
  menu.close();
  if (holding && canMarch(holding)) {
    orders.choose(holding === orders.chosen ? undefined : entity);
  } else if (orders.isCommanding) {
    const target = entity === undefined ? undefined : targetOf(client, entity);
    const spot = { target, cell: client.world.grid.cellAt(target?.position ?? scene.toWorld(place)) };
    combat.choose(entity);
    if (button !== 0) void orders.send(MARCH, spot);
    else if (target ?? !wasOpen) menu.open(spot);
  } else if (entity !== undefined) {
    combat.choose(entity);
    if (pilot.free) scene.camera.follow(entity);
  } else if (!pilot.free) {
    void pilot.go(scene.toWorld(place));
  }
}

export function listenToPointer(stage: HTMLElement, parts: Parts): void {
  const { scene, pilot, combat, editor } = parts;
  let press: { last: Point; dragging: boolean; painting: boolean } | undefined;
  /** Where each that is down was last. */
  const fingers = new Map<number, Point>();
  // The stage fills the window.
  const placeOf = (event: MouseEvent): Point => ({ x: event.clientX, y: event.clientY });

  function hover(place: Point | undefined): void {
    combat.pointer = editor.pointer = place;
    if (editor.open) stage.dataset.over = 'cell';
    else if (place && scene.entityAt(place) !== undefined) stage.dataset.over = 'entity';
    else stage.dataset.over = pilot.free ? 'view' : 'ground';
  }

  /** One finger has moved. With a free camera, what was between the two stays between them. */
  function pinch(from: Point, to: Point, other: Point): void {
    const middle = { x: (to.x + other.x) / 2, y: (to.y + other.y) / 2 };
    if (pilot.free) scene.camera.pan((from.x - to.x) / 2, (from.y - to.y) / 2);
    scene.camera.zoomBy(Math.max(distance(to, other), 1) / Math.max(distance(from, other), 1), middle);
  }

  stage.addEventListener('pointerdown', (event) => {
    stage.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, placeOf(event));
    // A second finger makes it a pinch, which is no click.
    press = fingers.size > 1 ? undefined : { last: placeOf(event), dragging: false, painting: editor.open && event.button === 0 };
    if (press?.painting) editor.begin(press.last, event.altKey);
  });
  stage.addEventListener('pointermove', (event) => {
    const place = placeOf(event);
    const from = fingers.get(event.pointerId);
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    if (from) fingers.set(event.pointerId, place);
    hover(place);
    if (from && other) {
      pinch(from, place, other);
    } else if (press?.painting) {
      editor.drag(place);
    } else if (press && pilot.free && (press.dragging || distance(place, press.last) > CLICK_PIXELS)) {
      scene.camera.pan(press.last.x - place.x, press.last.y - place.y);
      press = { ...press, last: place, dragging: true };
    }
  });
  for (const name of ['pointerup', 'pointercancel'] as const) {
    stage.addEventListener(name, (event) => {
      fingers.delete(event.pointerId);
      if (name === 'pointerup' && press && !press.dragging && !press.painting) click(parts, placeOf(event), event.button);
      press = undefined;
    });
  }
  stage.addEventListener('pointerleave', () => hover(undefined));
  stage.addEventListener('contextmenu', (event) => event.preventDefault());
  stage.addEventListener('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
    scene.camera.zoomBy(2 ** (-pixels / DOUBLING_PIXELS), placeOf(event));
  }, { passive: false });
}
