// Domains catch what their functions throw and their emitters report, but do not follow asynchronous work.

import { EventEmitter } from "./emitter";

type Task = (...args: Loose[]) => unknown;

class Domain extends EventEmitter {
  members: EventEmitter[] = [];
  readonly #report = (error: unknown): boolean => this.emit("error", error);

  add(emitter: EventEmitter): void {
    this.members.push(emitter.on("error", this.#report));
  }

  remove(emitter: EventEmitter): void {
    this.members = this.members.filter((member) => member !== emitter);
    emitter.off("error", this.#report);
  }

  run(task: Task, ...args: unknown[]): unknown {
    try {
      return task.apply(this, args);
    } catch (error) {
      return void this.#report(error);
    }
  }

  bind(task: Task): Task {
    return (...args) => this.run(task, ...args);
  }

  intercept(task: Task): Task {
    return (error, ...args) => (error ? this.#report(error) : this.run(task, ...args));
  }

  enter(): void {}
  exit(): void {}
}

const create = (): Domain => new Domain();

export default { Domain, create, createDomain: create, active: null };
