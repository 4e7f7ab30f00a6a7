/** Making elements. A string always becomes a text node: nothing in the viewer parses markup. */

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag, className = '', ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function button(className: string, onClick: () => void, ...children: (Node | string)[]): HTMLButtonElement {
  const element = el('button', className, ...children);
  element.type = 'button';
  element.addEventListener('click', onClick);
  // Were a click to leave the focus here, the next Space or Enter would press it again.
  element.addEventListener('mousedown', (event) => event.preventDefault());
  return element;
}

export function textInput(label: string, value = ''): HTMLInputElement {
  return labelled(Object.assign(el('input'), { type: 'text', value, autocomplete: 'off' }), label);
}

export function labelled<Made extends HTMLElement>(element: Made, label: string): Made {
  element.setAttribute('aria-label', label);
  return element;
}

export function setPressed(element: HTMLElement, pressed: boolean): void {
  element.setAttribute('aria-pressed', String(pressed));
}

/** For what is set on every frame: the same text again would still have the page laid out. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function cssColor(rgb: number): string {
  return `#${rgb.toString(16).padStart(6, '0')}`;
}

export function contextOf(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const context = Object.assign(canvas, { width, height }).getContext('2d');
  if (!context) throw new Error('The browser has no canvas to spare.');
  return context;
}
