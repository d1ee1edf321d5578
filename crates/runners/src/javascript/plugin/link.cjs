// The connection to firstfail: one JSON value a line, each way.
"use strict";

const net = require("node:net");
const readline = require("node:readline");

class Link {
  /** Whether firstfail has said to start no more tests. */
  isStopped = false;
  /** @type {((answer: unknown) => void)[]} */
  #waiting = [];
  /** @type {Promise<unknown>} */
  #lastAnswer = Promise.resolve();
  #socket;

  /** @param {string} address */
  constructor(address) {
    // It keeps the runner alive only while an answer is due.
    this.#socket = net.connect(address).unref();
    // Without firstfail every answer is null, and the runner goes on alone.
    this.#socket.on("close", () => this.#waiting.splice(0).forEach((resolve) => resolve(null)));
    const ignore = () => {};
    this.#socket.on("error", ignore);
    readline
      .createInterface({ input: this.#socket })
      .on("error", ignore)
      .on("line", (line) => this.#hear(JSON.parse(line)));
  }

  /** @param {object} message */
  tell(message) {
    this.#socket.write(JSON.stringify(message) + "\n");
  }

  /**
   * @param {object} message
   * @returns {Promise<unknown>}
   */
  async ask(message) {
    if (this.#socket.destroyed) return null;
    this.#socket.ref();
    this.tell(message);
    this.#lastAnswer = new Promise((resolve) => this.#waiting.push(resolve));
    return this.#lastAnswer;
  }

  /** Waits for the answers that are due, and so for any stop that comes with them. */
  async settle() {
    await this.#lastAnswer;
  }

  /** @param {unknown} answer */
  #hear(answer) {
    if (answer === "stop") this.isStopped = true;
    else this.#waiting.shift()?.(answer);
    if (this.#waiting.length === 0) this.#socket.unref();
  }
}

exports.Link = Link;
