import type { ServerMessage } from './generated/tileward_pb.js';
import { same } from './predictor.js';
import type { Lens, Point } from './types.js';

/** A free camera. With no place, it is with the body. */
export class Camera {
  /** Where it is wanted, */
  at: Point | undefined;
  span = 0;
  zoomedOut = false;
  /** whether the server has yet to be told that, */
  isNews = false;
  /** and what the server says of it. */
  view: Point | undefined;
  isZoomedOut = false;

  aim(at: Point | undefined, { span = 0, zoomedOut = false }: Lens): void {
    this.isNews ||= at && this.at ? !same(at, this.at) : at !== this.at;
    this.isNews ||= span !== this.span || zoomedOut !== this.zoomedOut;
    Object.assign(this, { at, span, zoomedOut });
  }

  take({ reset, view }: ServerMessage, resumes: boolean): void {
    if (reset ?? view) {
      this.view = view?.at && { x: view.at.x, y: view.at.y };
      this.isZoomedOut = view?.zoomedOut ?? false;
    }
    if (view?.put) {
      // An aim that crossed this message will have moved it again.
      this.isNews = this.at !== undefined && this.view !== undefined;
      Object.assign(this, { at: this.view, zoomedOut: false });
    }
    // What was sent as the connection broke may be lost; and a place on another map means nothing.
    if (resumes) this.isNews ||= this.at !== undefined;
    else if (reset && !this.isNews)
      Object.assign(this, { at: this.view, span: view?.span ?? 0, zoomedOut: this.isZoomedOut });
  }
}
