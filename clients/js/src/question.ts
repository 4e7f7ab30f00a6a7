/** Something to ask the server, no more often than it allows, until it answers. */
export class Question<Answer> {
  readonly #waiting: ((answer: Answer | undefined) => void)[] = [];

  get isOpen(): boolean {
    return this.#waiting.length > 0;
  }

  ask(): Promise<Answer | undefined> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  answer(answer: Answer | undefined): void {
    for (const resolve of this.#waiting.splice(0)) resolve(answer);
  }
}
