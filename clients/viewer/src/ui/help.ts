/** The list of controls, and the line that gets a newcomer started. */
import { type Client, Gait, Role } from 'tileward';

import { el } from './dom.js';

const HINT_MS = 20_000;

type Control = [keys: string, does: string];

function controlsOf({ role, world, player, rights }: Client): Control[] {
  const controls: Control[] = [];
  if (role === Role.WATCHER) {
    controls.push(['W A S D', 'Move the camera; so do the arrows, or a drag'], ['Click', 'Follow someone']);
  } else if (player.commander) {
    controls.push(
      ['W A S D', 'Move the camera; so do the arrows, or a drag'],
      ['Click', 'List the orders for a place or a target, or choose one of yours'],
      ['Right-click', 'March there'], ['1–9', 'Choose one of yours; again, to look at it'],
      ['Esc', 'Choose nothing'], ['Enter', 'Chat']);
  } else {
    controls.push(['W A S D', 'Walk; so do the arrows']);
    if (world.map.physics?.gait === Gait.SIDE) controls.push(['Space', 'Jump']);
    controls.push(
      ['Click', 'Go to a place or an objective, or choose a target'],
      ['1–9', 'Use an ability on the target, or else on the nearest foe'],
      ['T', 'Target the next foe'], ['Esc', 'Drop the target'], ['Enter', 'Chat']);
  }
  if (role !== Role.WATCHER && !player.commander && rights.cameraSpeed) controls.push(['F', 'Free the camera']);
  if (role === Role.ADMIN) controls.push(['E', 'Edit tiles']);
  return [...controls, ['+ −', 'Zoom; so does the wheel, or a pinch'], ['O', 'Overlays'], ['J', 'Join as someone else']];
}

function keycaps(keys: string): (Node | string)[] {
  return keys.split(' ').flatMap((key) => [el('kbd', '', key), ' ']);
}

export function showHelp(client: Client): void {
  const rows = controlsOf(client).flatMap(([keys, does]) => [el('dt', '', ...keycaps(keys)), el('dd', '', does)]);
  const form = Object.assign(el('form', '', el('button', 'primary', 'Close')), { method: 'dialog' });
  const dialog = document.body.appendChild(el('dialog', 'panel', el('h1', '', 'Controls'), el('dl', '', ...rows), form));
  dialog.addEventListener('close', () => dialog.remove());
  dialog.showModal();
}

/** It goes away by itself. */
export function createHint({ role, player }: Client): HTMLElement {
  const hint = el('p', 'panel hint');
  if (player.commander) hint.append('Drag to look around · click to give orders · zoom out for the whole map');
  else hint.append(...keycaps('W A S D'), role === Role.WATCHER ? 'or drag to look around' : 'or click to walk');
  if (role !== Role.WATCHER && !player.commander && player.abilities.length > 0) hint.append(' · ', ...keycaps('1–9'), 'to fight');
  hint.append(' · ', ...keycaps('H'), 'for help');
  setTimeout(() => hint.remove(), HINT_MS);
  return hint;
}
