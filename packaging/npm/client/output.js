// Reads one of a command's output streams: passes its text on, and keeps the end of it.
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A turn of the event loop reads up to 2 MiB of a stream, which is ten times what a socket holds by default. */
const MAX_DRAINING_TURNS = 8;

export class Output {
  #socket;
  #limit;
  #onText;
  #decoder = new StringDecoder();
  #firstPiece = '';
  #kept = '';
  #length = 0;

  /**
   * @param {import('node:net').Socket} socket
   * @param {number} limit how many characters to keep
   * @param {(text: string) => void} onText
   */
  constructor(socket, limit, onText) {
    this.#socket = socket;
    this.#limit = limit;
    this.#onText = onText;
    socket.on('data', (bytes) => this.#add(this.#decoder.write(bytes)));
  }

  /** @param {string} text */
  #add(text) {
    if (!text) return;
    this.#firstPiece ||= text;
    this.#length += text.length;
    this.#kept += text;
    if (this.#kept.length > 2 * this.#limit) this.#trim();
    this.#onText(text);
  }

  #trim() {
    const start = Math.max(0, this.#kept.length - this.#limit);

    this.#kept = this.#kept.slice(start).replace(/^[\udc00-\udfff]/, '');
  }

  /**
   * Call it once stile has exited. The command's output is in the socket by then, so it takes that and does not wait for
   * the stream's end, which a background job can put off for ever.
   */
  async finish() {
    await nextTurn();
    for (let turn = 0; turn < MAX_DRAINING_TURNS; turn++) {
      const before = this.#socket.bytesRead;

      await nextTurn();
      if (this.#socket.bytesRead === before) break;
    }
    // What such a job writes later is dropped. Closing the socket would kill the job with SIGPIPE.
    this.#socket.removeAllListeners('data').resume().unref();
    this.#add(this.#decoder.end());
    this.#trim();
    return { text: this.#kept, isTruncated: this.#kept.length < this.#length, firstPiece: this.#firstPiece };
  }
}
