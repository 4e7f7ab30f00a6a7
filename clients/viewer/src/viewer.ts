/** Puts the parts on the page, gives them their keys, and runs them on each frame. */
import { type Client, Role } from 'tileward';

import { Editor } from './editor/editor.js';
import { Overlays } from './overlays/overlays.js';
import { Combat } from './play/combat.js';
import { Keys } from './play/keys.js';
import { Orders } from './play/orders.js';
import { Pilot } from './play/pilot.js';
import { listenToPointer } from './pointer.js';
import { Scene } from './scene/index.js';
import { AbilityBar, KEYED_SLOTS } from './ui/ability_bar.js';
import { Banners } from './ui/banners.js';
import { Card } from './ui/card.js';
import { ChatPanel } from './ui/chat.js';
import { el } from './ui/dom.js';
import type { Door } from './ui/door.js';
import { createHint, showHelp } from './ui/help.js';
import type { IconName } from './ui/icons.js';
import { Marks } from './ui/marks.js';
import { Menu } from './ui/menu.js';
import { Minimap } from './ui/minimap.js';
import { Objectives } from './ui/objectives.js';
import { Roster } from './ui/roster.js';
import { type Tool, Toolbar } from './ui/toolbar.js';

/** The panels change no faster than a person reads them. */
const PANEL_MS = 80;
/** After a longer pause, such as in a hidden tab, the camera does not make up for it. */
const LONGEST_FRAME_MS = 200;

function panelTool(label: string, icon: IconName, letter: string, panel: HTMLElement): Tool {
  return { label, icon, letter, press: () => (panel.hidden = !panel.hidden), isOn: () => !panel.hidden };
}

/** Resolves once the first frame is drawn. */
export async function runViewer(client: Client, door: Door): Promise<void> {
  // These two listen from the start, or what is said while the renderer starts would be lost.
  const banners = new Banners(client);
  const chat = new ChatPanel(client);
  const stage = document.body.appendChild(el('main', 'stage'));
  const scene = await Scene.create(stage, client);
  Object.assign(window, { tileward: { client, scene } }); // For the browser's console.

  const keys = new Keys();
  const pilot = new Pilot(client, scene, keys, banners);
  const combat = new Combat(client, scene, banners);
  const orders = new Orders(client, scene, banners);
  const menu = new Menu(client, scene, orders);
  const roster = new Roster(client, scene, orders, ({ id }) => {
    if (pilot.free) scene.camera.follow(id);
  });
  const marks = new Marks(scene);
  const overlays = new Overlays(client, scene);
  const editor = new Editor(client, scene, banners);
  const [ownCard, targetCard] = [new Card(client, 'You'), new Card(client, 'Target')];
  const minimap = new Minimap(client, scene, pilot);
  const abilityBar = new AbilityBar(client, combat);
  const objectives = new Objectives(client, ({ place, target }) => {
    combat.choose(target);
    void pilot.go(place);
  });

  const toolbar = new Toolbar(keys);
  toolbar.add({
    label: 'Free camera', icon: 'eye', letter: 'F', press: () => pilot.toggleFree(), isOn: () => pilot.free,
    isOffered: () => pilot.hasBody && client.rights.cameraSpeed > 0,
  });
  if (client.role === Role.ADMIN) toolbar.add(panelTool('Edit tiles', 'pencil', 'E', editor.element));
  toolbar.add(panelTool('Show overlays', 'layers', 'O', overlays.element));
  toolbar.add({ label: 'Join as someone else', icon: 'person', letter: 'J', press: () => door.showRejoin() });
  toolbar.add({ label: 'Help', icon: 'question', letter: 'H', press: () => showHelp(client) });

  for (let slot = 0; slot < KEYED_SLOTS; slot++) {
    keys.bindRepeating(`Digit${slot + 1}`, (held) => {
      if (pilot.hasBody) void combat.use(slot, held);
      else if (!held) roster.press(slot);
    });
  }
  keys.bind('KeyT', () => combat.targetNext());
  keys.bind('Escape', () => {
    combat.choose(undefined);
    orders.choose(undefined);
    menu.close();
  });
  keys.bind('Enter', () => chat.focus());
  keys.bind('Equal', () => scene.camera.zoomBy(Math.SQRT2));
  keys.bind('Minus', () => scene.camera.zoomBy(Math.SQRT1_2));
  listenToPointer(stage, { client, scene, pilot, combat, editor, orders, menu });

  document.body.append(el('div', 'hud',
    el('div', 'left', ownCard.element, roster.element, targetCard.element, editor.element, overlays.element),
    el('div', 'top', createHint(client), ...banners.elements),
    el('div', 'right', minimap.element, objectives.element),
    chat.element, abilityBar.element, toolbar.element), menu.element);

  function updatePanels(): void {
    ownCard.show(client.self);
    targetCard.show(combat.target);
    minimap.update(pilot.focus, objectives.all);
    objectives.update(pilot.focus);
    marks.update(pilot.destination, objectives.all, menu.spot && client.world.grid.outline(menu.spot.cell));
    for (const part of [abilityBar, banners, roster, toolbar]) part.update();
  }

  let lastMs = performance.now();
  let panelsMs = -Infinity;
  function frame(nowMs: number): void {
    if (client.state !== 'closed') requestAnimationFrame(frame);
    client.frame();
    pilot.update(Math.min(nowMs - lastMs, LONGEST_FRAME_MS));
    lastMs = nowMs;
    overlays.update(nowMs);
    editor.update();
    scene.draw(nowMs);
    menu.update();
    if (nowMs - panelsMs < PANEL_MS && client.state !== 'closed') return;
    panelsMs = nowMs;
    updatePanels();
  }
  frame(lastMs);
}
